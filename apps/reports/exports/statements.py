"""Every movement of cash, with the balance after it and the reason that the player wrote."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from django.utils.translation import gettext as _

from apps.engine.money import to_reais
from apps.engine.records import Order
from apps.games import store
from apps.games.models import Match
from apps.games.present import price_or_none
from apps.games.ranking import Ranking
from apps.games.scene import Scene
from apps.games.words import ENTRY_KINDS
from apps.reports.exports.sheets import Style, Table

FIELDS = ("date", "kind", "symbol", "quantity", "price_micros", "amount_cents", "order")


def statements(match: Match, only: int | None = None) -> Table:
    """Its rows are read as they are written out, one portfolio at a time."""
    columns = [
        (_("Player"), Style.TEXT),
        (_("Date"), Style.DATE),
        (_("Movement"), Style.TEXT),
        (_("Asset"), Style.TEXT),
        (_("Quantity"), Style.WHOLE),
        (_("Price"), Style.PRICE),
        (_("Amount"), Style.MONEY),
        (_("Balance"), Style.MONEY),
        (_("Order"), Style.WHOLE),
        (_("Reason"), Style.TEXT),
    ]
    return Table(_("Statement"), columns, _rows(match, only))


def _rows(match: Match, only: int | None) -> Iterator[tuple[Any, ...]]:
    translator = Scene.read(match).translator
    kinds = {kind: str(name) for kind, name in ENTRY_KINDS.items()}
    shown_date, shown_symbol = cache(translator.date), cache(translator.symbol)
    for standing in Ranking(match, match.seats.all()).leaders(None):
        if only not in (None, standing.portfolio):
            continue
        orders = store.states(match.orders.filter(portfolio=standing.portfolio), Order)
        reasons, balance = {each.id: each.reason for each in orders}, 0
        entries = match.entries.filter(portfolio=standing.portfolio).order_by("number")
        for day, kind, symbol, quantity, price, cents, order in entries.values_list(*FIELDS):
            balance += cents
            yield (
                standing.nickname,
                shown_date(day),
                kinds[kind],
                symbol and shown_symbol(symbol),
                quantity or None,
                price_or_none(price),
                to_reais(cents),
                to_reais(balance),
                order or None,
                reasons.get(order, "") if quantity else "",
            )
