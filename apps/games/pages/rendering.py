"""What every page of a match has around it."""

from typing import Any

import msgspec
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext, pgettext_lazy

from apps.accounts import formats
from apps.games.access import Viewer
from apps.games.models import Match
from apps.games.pages.slots import NAV, add_nav, seated
from apps.games.snapshot import snapshot

DAYS_PER_SECOND = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 250, 1000)


def is_open(viewer: Viewer) -> bool:
    return viewer.match.status in (Match.Status.PAUSED, Match.Status.RUNNING)


add_nav("match_trade", pgettext_lazy("page", "Trade"), when=is_open, order=10)
add_nav("match_results", gettext_lazy("Results"), when=lambda each: each.match.has_ended, order=10)
add_nav("match_statement", gettext_lazy("Statement"), when=seated, order=70)
add_nav("match_results", gettext_lazy("Ranking"), when=is_open, order=75)
add_nav("match_lobby", gettext_lazy("Lobby"), order=80)
add_nav("match_seat", gettext_lazy("My seat"), when=seated, order=90)


def read_state(request: HttpRequest, viewer: Viewer) -> dict[str, Any]:
    """As scripts get it, so that one path names a value in a template and in a frame."""
    return msgspec.json.decode(msgspec.json.encode(snapshot(request, viewer)))


def render_match(
    request: HttpRequest,
    viewer: Viewer,
    template: str,
    context: dict[str, Any] | None = None,
    status: int = 200,
) -> HttpResponse:
    """For a template that extends games/match_base.html."""
    context = context or {}
    state = context.get("state") or read_state(request, viewer)
    around = {
        "viewer": viewer,
        "state": state,
        "match_nav": nav_links(request, viewer),
        "statuses": Match.Status.choices,
        "speeds": speed_choices(viewer.match.speed) if viewer.is_host else (),
    }
    return render(request, template, around | context, status=status)


def nav_links(request: HttpRequest, viewer: Viewer) -> list[dict[str, Any]]:
    urls = [
        (reverse(each.url_name, args=[viewer.match.pk]), each) for each in NAV if each.when(viewer)
    ]
    return [
        {"url": url, "label": entry.label, "current": request.path.startswith(url)}
        for url, entry in urls
    ]


def speed_choices(chosen: float) -> list[tuple[str, str, bool]]:
    speeds = sorted({*DAYS_PER_SECOND, chosen})
    return [(f"{speed:g}", speed_label(speed), speed == chosen) for speed in speeds]


def speed_label(speed: float) -> str:
    if speed < 1:
        return _("1 day in %(seconds)s s") % {"seconds": formats.number(1 / speed)}
    label = ngettext("%(days)s day/s", "%(days)s days/s", round(speed))
    return label % {"days": formats.number(speed)}
