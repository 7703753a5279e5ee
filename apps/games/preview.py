"""Trying a command on a copy of a portfolio: the code that charges a cost also shows it."""

from collections.abc import Callable
from typing import Any

from apps.accounts.api import Problem
from apps.engine.commands import Command
from apps.engine.money import to_reais
from apps.engine.records import EntryKind, Refusal
from apps.games import present, shapes, words
from apps.games.access import Viewer
from apps.games.database import consistent_read
from apps.games.instructions import PlaceOrders
from apps.games.models import Match
from apps.games.scene import Scene


def rehearse(viewer: Viewer, command_for: Callable[[Scene], Command]) -> tuple[Scene, Any]:
    """The scene after it, and its result. Raises a Problem if the rules refuse."""
    with consistent_read():
        match = Match.objects.get(pk=viewer.match.pk)
        after = Scene.read(match, viewer.own_seat.portfolio)
    try:
        if match.has_ended:
            raise Refusal("match_ended")
        return after, command_for(after).apply(after.game)
    except Refusal as refusal:
        facts = after.translator.facts(refusal.facts)
        raise Problem(refusal.code, words.refusal(refusal.code, facts)) from None


def preview(viewer: Viewer, request: PlaceOrders) -> shapes.Preview:
    after, orders = rehearse(viewer, request.command)
    entries = after.game.changes.entries
    trades = [each for each in entries if each.kind in (EntryKind.BUY, EntryKind.SELL)]
    return shapes.Preview(
        orders=[present.order(after, each) for each in orders],
        value=to_reais(sum(each.amount_cents for each in trades)),
        spread=to_reais(sum(each.spread_cents for each in trades)),
        fee=to_reais(sum(each.fee_cents for each in orders)),
        cash_change=to_reais(sum(each.amount_cents for each in entries)),
        reserved=to_reais(sum(each.reserved_cents for each in orders)),
        free_cash_after=to_reais(after.game.free_cents(after.game.portfolios[request.portfolio])),
    )
