"""A match's state, and the few ways in which every rule changes it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from datetime import date
from typing import Any

import msgspec

from apps.engine.market import MarketData
from apps.engine.records import (
    Activity,
    Changes,
    Counters,
    DayClose,
    Entry,
    EntryKind,
    Notice,
    Order,
    OrderStatus,
    Portfolio,
    Refusal,
    Side,
)
from apps.engine.rules import Setup
from apps.engine.valuation import Valuation


class Game:
    """Built from all the portfolios to play, or from one to show it or to try an order on it."""

    def __init__(
        self,
        market: MarketData,
        setup: Setup,
        today: date | None = None,
        portfolios: Iterable[Portfolio] = (),
        open_orders: Iterable[Order] = (),
        counters: Counters | None = None,
    ) -> None:
        self.market = market
        self.setup = setup
        self.rules = setup.rules
        self.first_day = market.day_of(setup.start)
        self.day = market.day_of(today or setup.start)
        self.today = market.days[self.day]
        self.counters = counters or Counters()
        self.changes = Changes()
        self.valuation = Valuation(market)
        self.portfolios: dict[int, Portfolio] = {}
        self.open_orders: dict[int, Order] = {}
        self.orders_of: dict[int, dict[int, Order]] = defaultdict(dict)
        for portfolio in portfolios:
            self.add_portfolio(portfolio)
        for order in open_orders:
            self.rest(order)

    @property
    def last_day(self) -> int:
        return self.market.day_of(self.setup.end)

    def add_portfolio(self, portfolio: Portfolio) -> None:
        self.portfolios[portfolio.number] = portfolio
        self.valuation.add(portfolio)

    def touch(self, portfolio: Portfolio) -> None:
        """Whoever changes a portfolio says so, to have it revalued and stored."""
        self.changes.portfolios.add(portfolio.number)
        self.valuation.stale[portfolio.number] = portfolio

    def post(
        self,
        portfolio: Portfolio,
        kind: EntryKind,
        amount_cents: int,
        symbol: str = "",
        quantity: int = 0,
        price_micros: int = 0,
        order: int = 0,
        spread_cents: int = 0,
    ) -> None:
        """The only way that cash moves."""
        portfolio.cash_cents += amount_cents
        self.touch(portfolio)
        self.counters.entries += 1
        about = (symbol, quantity, price_micros, order, spread_cents)
        self.changes.entries.append(
            Entry(self.counters.entries, portfolio.number, self.today, kind, amount_cents, *about)
        )

    def tell(self, portfolio: int, code: str, **facts: Any) -> None:
        self.counters.notices += 1
        self.changes.notices.append(
            Notice(self.counters.notices, portfolio, self.today, code, facts)
        )

    def rest(self, order: Order) -> None:
        self.open_orders[order.id] = self.orders_of[order.portfolio][order.id] = order

    def close_order(self, order: Order, cancelled_because: str = "") -> None:
        order.status = OrderStatus.CANCELLED if cancelled_because else OrderStatus.FILLED
        order.cancelled_because = cancelled_because
        order.closed_on = self.today
        order.reserved_cents = 0
        self.open_orders.pop(order.id, None)
        self.orders_of[order.portfolio].pop(order.id, None)
        self.changes.orders[order.id] = order

    def activity(self, portfolio: Portfolio) -> Activity:
        if portfolio.activity.day != self.today:
            portfolio.activity = Activity(self.today)
        return portfolio.activity

    def reserved_cents(self, portfolio: Portfolio) -> int:
        return sum(order.reserved_cents for order in self.orders_of[portfolio.number].values())

    def free_cents(self, portfolio: Portfolio) -> int:
        return portfolio.cash_cents - self.reserved_cents(portfolio)

    def held(self, portfolio: Portfolio, symbol: str) -> int:
        position = portfolio.positions.get(symbol)
        return position.quantity if position else 0

    def on_order(self, portfolio: Portfolio, symbol: str, side: Side) -> int:
        orders = self.orders_of[portfolio.number].values()
        return sum(each.remaining for each in orders if each.symbol == symbol and each.side is side)

    def worth_cents(self, portfolio: Portfolio) -> int:
        return self.valuation.worth(portfolio, self.day)

    def standings(self) -> DayClose:
        worths = self.valuation.worths(self.day)
        return DayClose(self.today, worths.tobytes(), self.valuation.growths(worths).tobytes())

    def take_changes(self) -> Changes:
        changes, self.changes = self.changes, Changes()
        return changes

    @contextmanager
    def all_or_nothing(self, portfolio: Portfolio) -> Iterator[None]:
        """A refusal inside undoes all that was done there to this portfolio and its orders."""
        saved = msgspec.msgpack.encode(portfolio)
        resting = [(order, copy(order)) for order in self.orders_of[portfolio.number].values()]
        counters, outer, self.changes = copy(self.counters), self.changes, Changes()
        try:
            yield
        except Refusal:
            self._restore(portfolio, msgspec.msgpack.decode(saved, type=Portfolio), resting)
            self.counters, self.changes = counters, Changes()
            raise
        finally:
            inner, self.changes = self.changes, outer
            outer.portfolios |= inner.portfolios
            outer.orders |= inner.orders
            outer.entries += inner.entries
            outer.notices += inner.notices

    def _restore(
        self, portfolio: Portfolio, saved: Portfolio, resting: list[tuple[Order, Order]]
    ) -> None:
        for order_id in self.orders_of.pop(portfolio.number, ()):
            del self.open_orders[order_id]
        for target, source in [(portfolio, saved), *resting]:
            for name in source.__struct_fields__:
                setattr(target, name, getattr(source, name))
        for order, _ in resting:
            self.rest(order)
        self.valuation.stale[portfolio.number] = portfolio

    def digest(self) -> str:
        orders = [self.open_orders[order_id] for order_id in sorted(self.open_orders)]
        state = (self.today, self.counters, list(self.portfolios.values()), orders)
        return hashlib.sha256(msgspec.json.encode(state, order="deterministic")).hexdigest()
