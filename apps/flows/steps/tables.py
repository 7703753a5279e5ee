"""What a flow's SQL may read of a match. The rows come from the presenters that pages and the API
use, so they hold no future, nothing that a blind match hides, and no rival's portfolio.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from apps.engine import records
from apps.flows import limits
from apps.flows.values import Invalid
from apps.games import present, prices, store, words
from apps.games.access import Viewer
from apps.games.ranking import Ranking
from apps.games.scene import Scene

type Rows = Iterable[dict[str, Any]]


@dataclass
class Sight:
    viewer: Viewer
    symbols: list[str]

    @property
    def scene(self) -> Scene:
        return self.viewer.public_scene

    def own(self, rows: QuerySet) -> QuerySet:
        """A seat's own rows. The host sees everyone's."""
        seat = self.viewer.seat
        rows = rows.filter(portfolio=seat.portfolio) if seat else rows
        if rows.count() > limits.SQL_TABLE_ROWS:
            raise Invalid(_("A table has over %d rows.") % limits.SQL_TABLE_ROWS, "too_large")
        return rows.order_by("number")

    def portfolios(self) -> Iterator[tuple[int, Any]]:
        match = self.viewer.match
        scene = self.viewer.scene if self.viewer.seat else Scene.of(match, store.load_game(match))
        return ((number, present.portfolio(scene, number)) for number in scene.game.portfolios)


class Table(NamedTuple):
    columns: list[str]
    rows: Callable[[Sight], Rows]


def row(shape: msgspec.Struct, **more: Any) -> dict[str, Any]:
    return msgspec.structs.asdict(shape) | more


def bars(sight: Sight) -> Rows:
    for symbol in dict.fromkeys(each.strip().upper() for each in sight.symbols):
        if (history := prices.history_of(sight.scene, symbol)) is None:
            raise Invalid(f"{symbol}: {words.refusal('unknown_symbol', {})}", "unknown_symbol")
        yield from map(row, prices.bars(sight.scene, history, limits.SQL_TABLE_ROWS))


def ranking(sight: Sight) -> Rows:
    match = sight.viewer.match
    leaders = Ranking(match, match.seats.all()).leaders(None)
    return (row(each) | {"return": each.gain} for each in leaders)


def positions(sight: Sight) -> Rows:
    for number, portfolio in sight.portfolios():
        yield from (row(each, portfolio=number) for each in portfolio.positions)


def orders(sight: Sight) -> Rows:
    for each in store.states(sight.own(sight.viewer.match.orders.all()), records.Order):
        yield row(present.order(sight.scene, each), portfolio=each.portfolio)


def ledger(sight: Sight) -> Rows:
    for each in store.entries(sight.own(sight.viewer.match.entries.all())):
        shown = present.entry(sight.scene, each)
        yield row(shown, portfolio=each.portfolio, order_id=shown.order)


def table(columns: str, rows: Callable[[Sight], Rows]) -> Table:
    return Table(columns.split(), rows)


TABLES = {
    "game": table(
        "id name status today start end", lambda sight: [row(present.match(sight.scene))]
    ),
    "quotes": table(
        "symbol date open high low close volume change name kind sector",
        lambda sight: map(row, prices.quotes(sight.scene)),
    ),
    "bars": table("symbol date open high low close volume", bars),
    "ranking": table("rank portfolio nickname net_worth return score late bot", ranking),
    "portfolios": table(
        "portfolio cash reserved free_cash contributed net_worth",
        lambda sight: (row(each, portfolio=number) for number, each in sight.portfolios()),
    ),
    "positions": table("portfolio symbol quantity cost average_price price value gain", positions),
    "orders": table(
        "portfolio id symbol side type status quantity filled_quantity average_price limit_price"
        " stop_price fee placed_on closed_on reason",
        orders,
    ),
    "ledger": table("portfolio id date kind amount symbol quantity price order_id", ledger),
}
