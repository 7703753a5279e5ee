"""The templates that a new flow starts from. Their files are ordinary flows."""

import re
import secrets
from pathlib import Path
from typing import NamedTuple

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from apps.flows.models import Flow, Owner
from apps.games.models import Match

FOLDER = Path(__file__).parents[1] / "examples"


class Example(NamedTuple):
    title: Promise
    about: Promise
    icon: str
    needs_seat: bool = False


EXAMPLES = {
    "order-webhook": Example(
        _("A webhook that places an order"),
        _("Another program sends a symbol and a quantity, and your seat trades."),
        "swap",
        needs_seat=True,
    ),
    "class-ranking": Example(
        _("A ranking for the class website"),
        _("An open address that gives the leaders, as JSON or CSV."),
        "trophy",
    ),
    "nightly-summary": Example(
        _("A nightly summary sent to a chat"),
        _("On weekdays at 22:00 it posts the ranking to a Discord channel."),
        "chat",
    ),
}


def source_for(owner: Owner, name: str) -> str:
    """With a free slug, a name in the reader's language, and the owner's latest match."""
    example = EXAMPLES.get(name)
    source = (FOLDER / f"{name if example else 'blank'}.yaml").read_text(encoding="utf-8")
    slug = source.split()[1]
    if Flow.objects.filter(slug=slug).exists():
        slug += f"-{secrets.token_hex(2)}"
    latest = Match.objects.filter(host=owner.host_id or 0, listed=True).order_by("id").last()
    lines = {
        "slug": f"slug: {slug}\n",
        "name": f"name: {example.title}\n" if example else "",
        "match": f"match: {latest.pk}\n" if latest else "",
    }
    return re.sub(r"(?m)^(slug|name|match): .*\n", lambda found: lines[found[1]], source)
