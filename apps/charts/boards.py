"""What a page must know to show a chart with its tools, and their places in a match's screen."""

from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext_lazy

from apps.charts.access import person_in_match
from apps.charts.places import DeskPlace, MatchPlace, Person, Place
from apps.games.access import Viewer
from apps.games.pages.slots import add_slot


def board_context(place: Place, person: Person, in_team: bool = False) -> dict[str, Any]:
    """For charts/tools.html, and through it for static/charts/board.js."""
    at_desk = isinstance(place, DeskPlace)
    path = f"{'desks' if at_desk else 'matches'}/{next(iter(place.where.values()))}/"
    board = {
        "api": f"/api/v1/{path}",
        "at_desk": at_desk,
        "is_live": place.is_live,
        "cluster_percent": place.cluster_percent,
        "own_keys": person.own_keys,
        "is_host": bool(person.host_key),
        "in_team": in_team,
        "can_order": person.key.startswith("seat:"),
        "can_pause": bool(person.host_key) and not place.is_live,
    }
    return {"board": board}


def match_board(request: HttpRequest, viewer: Viewer) -> dict[str, Any]:
    mates = viewer.match.seats.filter(removed=False)
    in_team = bool(viewer.seat) and mates.filter(portfolio=viewer.own_seat.portfolio).count() > 1
    return board_context(MatchPlace(viewer.public_scene), person_in_match(viewer), in_team)


add_slot("chart_tools", "charts/in_match.html", context=match_board)
add_slot("panel", "charts/marks.html", label=gettext_lazy("Alerts"), order=30)
