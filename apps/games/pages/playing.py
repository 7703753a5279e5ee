"""The lobby, the trading screen and the ranking."""

from typing import Any
from urllib.parse import urlsplit

import msgspec
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import get_language

from apps.engine.history import AssetKind
from apps.games.access import Viewer, match_page
from apps.games.models import Match
from apps.games.pages.labels import ORDER_TYPES
from apps.games.pages.rendering import is_open, read_state, render_match
from apps.games.ranking import Ranking
from apps.market.sectors import sector_label
from apps.realtime.presence import presence

# The first paint has what fits on a screen, and the script adds the rest.
FIRST_QUOTES, FIRST_STANDINGS, FIRST_POSITIONS, FIRST_SEATS = 14, 8, 6, 40
STANDINGS_PER_PAGE = 50
ONLY_THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")


@match_page()
def front_door(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """Leads to the page for the moment that the match is in."""
    ending = "match_reveal" if viewer.match.setup.rules.blind else "match_results"
    pages = {Match.Status.LOBBY: "match_lobby", Match.Status.ENDED: ending}
    return redirect(pages.get(Match.Status(viewer.match.status), "match_trade"), viewer.match.pk)


@match_page()
def lobby(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    state = read_state(request, viewer)
    present = set(presence.members(viewer.match.topic))
    roster = [seat | {"present": f"seat:{seat['id']}" in present} for seat in state["seats"]]
    context = {
        "state": state,
        "roster": roster[:FIRST_SEATS],
        "counts": {"seats": len(roster), "present": sum(seat["present"] for seat in roster)},
        "is_unshared": urlsplit(state["match"].get("invite_url", "")).hostname
        in ONLY_THIS_COMPUTER,
    }
    return render_match(request, viewer, "games/lobby.html", context)


@match_page()
def trade(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    if not is_open(viewer):
        return redirect("match", viewer.match.pk)
    state = read_state(request, viewer)
    mine, allowed = state["mine"] or {}, state["match"]["rules"].get("order_types")
    quote = first_quote(state, request.GET.get("symbol"))
    context = {
        "state": state,
        "quote": quote and named(quote),
        "quotes": [named(each) for each in state["quotes"][:FIRST_QUOTES]],
        "standings": state["ranking"][:FIRST_STANDINGS],
        "positions": mine["portfolio"]["positions"][:FIRST_POSITIONS] if mine else [],
        "notice_text": f"text.{get_language()}",
        "sectors": {
            code: sector_label(code) for code in {each["sector"] for each in state["quotes"]}
        },
        "order_types": ORDER_TYPES,
        "ticket_types": {
            each: label for each, label in ORDER_TYPES.items() if each in (allowed or [each])
        },
    }
    return render_match(request, viewer, "games/trade.html", context)


def named(quote: dict[str, Any]) -> dict[str, Any]:
    """A blind match has no names, so the sector stands in."""
    if quote["name"] or not quote["sector"]:
        return quote
    return quote | {"name": sector_label(quote["sector"])}


def first_quote(state: dict[str, Any], asked: str | None) -> dict[str, Any] | None:
    """The one asked for; else one that the player holds, or could buy; for others, the index."""
    quotes = {quote["symbol"]: quote for quote in state["quotes"]}
    if mine := state["mine"]:
        held = [position["symbol"] for position in mine["portfolio"]["positions"]]
        usual = held + [symbol for symbol in quotes if quotes[symbol]["kind"] != AssetKind.INDEX]
    else:
        usual = [state["match"]["benchmark"]]
    return next((quotes[each] for each in (asked, *usual, *quotes) if each in quotes), None)


@match_page()
def results(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    state = read_state(request, viewer)
    page = Paginator(range(state["players"]), STANDINGS_PER_PAGE).get_page(request.GET.get("page"))
    standings = state["ranking"]
    if page.number > 1:
        ranking = Ranking(viewer.match, viewer.match.seats.all())
        standings = msgspec.to_builtins(ranking.leaders(page.end_index())[page.start_index() - 1 :])
    context = {"state": state, "page": page, "standings": standings}
    return render_match(request, viewer, "games/results.html", context)
