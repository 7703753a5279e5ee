"""What a match stored, read as arrays. A day is counted from the match's first."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

import msgspec
import numpy as np
from django.db.models import BinaryField, Func, Min, QuerySet, StringAgg, Sum, TextField, Value
from django.db.models.functions import Cast, Substr
from numpy.typing import NDArray

from apps.engine.game import Game
from apps.engine.history import Integers
from apps.engine.records import DayClose, EntryKind, Order
from apps.engine.statistics import Floats
from apps.games.models import Entry, Match

# A sale's quantity is negative, and a purchase's amount.
TRADE = np.dtype(
    [
        (name, np.int64)
        for name in ("portfolio", "day", "column", "quantity", "amount", "price", "order")
    ]
)

type Trades = NDArray[np.void]


class Total(NamedTuple):
    """Of one portfolio's entries of one kind."""

    kind: str
    amount_cents: int
    spread_cents: int
    since: date


class Curves(NamedTuple):
    """A row a day and a column a portfolio. Before a portfolio opened, both are zero."""

    worths: Integers
    growths: Floats


def curves(closes: list[DayClose], portfolios: int) -> Curves:
    def matrix(rows: Iterable[bytes], kind: type) -> np.ndarray:
        packed = b"".join(row.ljust(8 * portfolios, b"\0") for row in rows)
        return np.frombuffer(packed, kind).reshape(len(closes), portfolios)

    worths, growths = (each.worths for each in closes), (each.growths for each in closes)
    return Curves(matrix(worths, np.int64), matrix(growths, np.float64))


def curve_of(match: Match, portfolio: int) -> tuple[Integers, Floats]:
    """One portfolio's worths and growths since it opened. The database cuts them out."""
    at = 8 * portfolio
    cuts = (Substr(name, at + 1, 8, output_field=BinaryField()) for name in ("worths", "growths"))
    rows = list(match.closes.order_by("date").values_list(*cuts))
    if not match.has_ended:
        rows.append((match.worths[at : at + 8], match.growths[at : at + 8]))
    worths, growths = (b"".join(filter(None, column)) for column in zip(*rows, strict=True))
    return np.frombuffer(worths, np.int64), np.frombuffer(growths)


def totals(entries: QuerySet[Entry]) -> dict[int, list[Total]]:
    sums = Sum("amount_cents"), Sum("spread_cents"), Min("date")
    found = defaultdict(list)
    for portfolio, *total in entries.values_list("portfolio", "kind").annotate(*sums):
        found[portfolio].append(Total(*total))
    return found


def contributions(game: Game, entries: QuerySet[Entry]) -> Integers:
    """The centavos that arrived on each day up to today: the same for every open portfolio."""
    paid = np.zeros(game.day - game.first_day + 1, np.int64)
    rows = entries.filter(kind=EntryKind.CONTRIBUTION.value).values_list("date", "amount_cents")
    for day, cents in rows.distinct():
        paid[day_in(game, day)] = cents
    return paid


def trades(game: Game, match: Match) -> Trades:
    """By portfolio, and then in the order in which they happened."""
    signs = {EntryKind.BUY.value: 1, EntryKind.SELL.value: -1}
    played = game.market.days[game.first_day : game.day + 1]
    days, column = {day.isoformat(): at for at, day in enumerate(played)}, game.market.column
    fields = ("portfolio", "date", "symbol", "kind", "quantity", "amount_cents", "price_micros")
    texts = (Cast(name, TextField()) for name in (*fields, "order", "number"))
    row = Func(*texts, template="(%(expressions)s)", arg_joiner=" || ',' || ")
    cells = (line.split(",") for line in _lines(match.entries.filter(kind__in=signs), row))
    found = np.fromiter(
        (
            (int(portfolio), days[day], column[symbol], signs[kind] * int(shares), *map(int, rest))
            for portfolio, day, symbol, kind, shares, *rest in cells
        ),
        [*TRADE.descr, ("number", np.int64)],
    )
    return found[np.lexsort((found["number"], found["portfolio"]))][list(TRADE.names or ())]


def orders(match: Match) -> dict[int, Order]:
    decoded = map(msgspec.json.Decoder(Order).decode, _lines(match.orders.all(), "state"))
    return {each.id: each for each in decoded}


def _lines(rows: QuerySet, text: Func | str) -> list[str]:
    """Fetched as one value. SQLite gives up the GIL for each row, and beside a busy match it
    takes a millisecond to get it back."""
    joined = rows.aggregate(lines=StringAgg(text, Value("\n", TextField())))["lines"]
    return joined.split("\n") if joined else []


def trades_of(everyones: Trades, portfolio: int) -> Trades:
    return everyones[slice(*np.searchsorted(everyones["portfolio"], [portfolio, portfolio + 1]))]


def day_in(game: Game, day: date) -> int:
    return game.market.day_of(day) - game.first_day
