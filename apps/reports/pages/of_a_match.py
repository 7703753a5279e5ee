"""Performance, the debrief and time travel."""

from collections.abc import Callable
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from apps.games.access import Role, Viewer, match_page, viewer_of
from apps.games.models import Match
from apps.games.pages.rendering import is_open, render_match
from apps.games.pages.slots import add_nav, add_slot
from apps.games.ranking import Ranking
from apps.reports import access, words
from apps.reports import performance as one_portfolio
from apps.reports.background import with_debriefs
from apps.reports.debrief import Debrief
from apps.reports.pages import sections
from apps.reports.pages.waiting import prepare_to_wait
from apps.reports.present import Reading
from apps.reports.time_travel import TimeTravel

PLAYERS_PER_PAGE = 50


def is_playing(viewer: Viewer) -> bool:
    return viewer.seat is not None and is_open(viewer)


def has_debrief(viewer: Viewer) -> bool:
    """A league's host follows the class while the match goes on."""
    if viewer.is_host:
        return viewer.match.status != Match.Status.LOBBY
    return viewer.seat is not None and viewer.match.has_ended


def can_travel(viewer: Viewer) -> bool:
    return viewer.is_host and viewer.match.has_ended


add_nav("performance", _("Performance"), when=is_playing, order=25)
add_nav("debrief", _("Debrief"), when=has_debrief, order=16)
add_nav("time_travel", _("Time travel"), when=can_travel, order=17)
add_slot(
    "results", "reports/invitation.html", when=lambda it: it.match.has_ended and has_debrief(it)
)


@match_page()
def performance(request: HttpRequest, viewer: Viewer, portfolio: int | None = None) -> HttpResponse:
    if portfolio is None and not viewer.seat:
        return redirect("debrief", viewer.match.pk)
    match, number = viewer.match, access.portfolio_for(viewer, portfolio)
    report = one_portfolio.performance(match, number)
    context = sections.performance(report, words.line_names(viewer.public_scene))
    context["standing"] = Ranking(match, match.seats.filter(portfolio=number)).of(number)
    return render_match(request, viewer, "reports/performance.html", context)


@match_page()
def debrief(request: HttpRequest, viewer: Viewer, portfolio: int | None = None) -> HttpResponseBase:
    def of_the_class(made: Debrief) -> dict[str, Any]:
        overview = sections.class_overview(Reading(made))
        return overview | {"page": _page(request, overview["grades"])}

    def of_a_player(made: Debrief) -> dict[str, Any]:
        reading = Reading(made)
        names = words.line_names(reading.scene) | {"band": str(_("9 in 10 random portfolios"))}
        chart = sections.chart_data(reading.chart_of(number), names)
        for name in ("inflation", "contributed"):  # The performance page has these.
            chart["lines"].pop(name, None)
        return sections.debrief(reading, number) | {"chart": chart}

    if portfolio is None and viewer.is_host:
        return _when_ready(request, viewer, "reports/class.html", of_the_class)
    number = access.portfolio_for(viewer, portfolio)
    return _when_ready(request, viewer, "reports/debrief.html", of_a_player)


@match_page(Role.HOST)
def handouts(request: HttpRequest, viewer: Viewer) -> HttpResponseBase:
    def context(made: Debrief) -> dict[str, Any]:
        reading = Reading(made)
        page = _page(request, reading.ranking.leaders(None))
        return {
            "page": page,
            "sheets": [sections.debrief(reading, each.portfolio) for each in page],
        }

    return _when_ready(request, viewer, "reports/handouts.html", context)


@match_page(Role.HOST)
def time_travel(request: HttpRequest, viewer: Viewer) -> HttpResponseBase:
    def context(made: Debrief) -> dict[str, Any]:
        travel = TimeTravel(made)
        index = words.line_names(travel.scene)["index"] if made.game.market.benchmark else None
        return {
            "symbols": travel.traded_symbols(),
            "last_day": len(made.curves.worths) - 1,
            "whole_market": index or _("The players' average"),
        }

    if not viewer.match.has_ended:
        return redirect("match", viewer.match.pk)
    return _when_ready(request, viewer, "reports/time_travel.html", context)


def _page(request: HttpRequest, rows: list[Any]) -> Any:
    return Paginator(rows, PLAYERS_PER_PAGE).get_page(request.GET.get("page"))


def _when_ready(
    request: HttpRequest,
    viewer: Viewer,
    template: str,
    context: Callable[[Debrief], dict[str, Any]],
) -> HttpResponseBase:
    def respond(made: Debrief) -> HttpResponse:
        now = viewer_of(request, viewer.match.pk)  # The match may have moved on meanwhile.
        return render_match(request, now, template, context(made))

    prepare_to_wait(request)
    return with_debriefs([viewer.match], respond)
