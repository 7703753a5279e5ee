"""Trying a command on a copy of a portfolio: the code that charges a cost also shows it."""

from collections.abc import Callable
from typing import Any, Protocol

from apps.accounts.api import Problem
from apps.engine.commands import Command
from apps.engine.money import to_reais
from apps.engine.records import EntryKind, Refusal
from apps.games import present, shapes, words
from apps.games.access import Viewer
from apps.games.database import consistent_read
from apps.games.models import Match
from apps.games.scene import Scene


class OrderRequest(Protocol):
    def command(self, scene: Scene) -> Command: ...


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


def preview(viewer: Viewer, request: OrderRequest) -> shapes.Preview:
    number, owed_before = viewer.own_seat.portfolio, 0

    def command(before: Scene) -> Command:
        nonlocal owed_before
        owed_before = before.game.portfolios[number].tax.owed_cents
        return request.command(before)

    after, orders = rehearse(viewer, command)
    portfolio = after.game.portfolios[number]
    entries = after.game.changes.entries
    trades = [each for each in entries if each.kind in (EntryKind.BUY, EntryKind.SELL)]

    def total(*kinds: EntryKind) -> int:
        return sum(each.amount_cents for each in entries if each.kind in kinds)

    return shapes.Preview(
        orders=[present.order(after, each) for each in orders],
        value=to_reais(sum(each.amount_cents for each in trades)),
        spread=to_reais(sum(each.spread_cents for each in trades)),
        fee=to_reais(-total(EntryKind.FEE, EntryKind.FEE_REBATE)),
        tax=to_reais(portfolio.tax.owed_cents - owed_before - total(EntryKind.WITHHOLDING)),
        cash_change=to_reais(sum(each.amount_cents for each in entries)),
        reserved=to_reais(sum(each.reserved_cents for each in orders)),
        free_cash_after=to_reais(after.game.free_cents(portfolio)),
    )
