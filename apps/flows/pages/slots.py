"""What flows add to the pages of a match."""

from apps.flows.options import FlowOptions
from apps.games.pages.slots import add_slot, hosting, seated

add_slot("seat", "flows/seat_slot.html", when=seated, order=70)
add_slot(
    "console",
    "flows/console_slot.html",
    when=hosting,
    context=lambda request, viewer: {"flow_options": FlowOptions.of(viewer.match)},
    order=80,
)
