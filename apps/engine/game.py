"""A match's state, and the few ways in which every rule changes it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from datetime import date
from typing import Any

import msgspec

from apps.engine.agenda import Agenda
from apps.engine.costs import MILLION
from apps.engine.history import Integers
from apps.engine.market import CLOSE, VOLUME, MarketData
from apps.engine.money import purchase_cents
from apps.engine.paydays import Paydays
from apps.engine.records import (
    Activity,
    Changes,
    Counters,
    DayClose,
    Entry,
    EntryKind,
    Order,
    OrderStatus,
    PlainNotice,
    Portfolio,
    Refusal,
    Side,
)
from apps.engine.rules import Setup
from apps.engine.valuation import Valuation

# A bar changes no order while it stays between these two prices, up to that day.
type Band = tuple[float, float, date]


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
        self.valuation = Valuation(market, self.rules)
        self.agenda = Agenda(self.valuation.rows)
        self.paydays = Paydays()
        self._saved: dict[int, tuple[bytes, list[tuple[Order, Order]]]] | None = None
        self.portfolios: dict[int, Portfolio] = {}
        self.open_orders: dict[int, Order] = {}
        self.orders_of: dict[int, dict[int, Order]] = defaultdict(dict)
        self.orders_in: dict[str, dict[int, Order]] = {}  # By symbol.
        self.bands: dict[str, Band] = {}  # Whoever moves an order's prices drops its symbol's.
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
        self.agenda.add_row()
        for owed in portfolio.receivables:
            self.paydays.add([self.valuation.rows[portfolio.number]], [owed])

    def wake(self, portfolio: Portfolio, day: date) -> None:
        self.agenda.bring_forward(portfolio, day)

    def awake(self) -> list[Portfolio]:
        return self.valuation.at(self.agenda.due(self.today))

    def bars(self) -> Integers:
        """Today's row of the market, as a shared market's players have moved it."""
        bars = self.market.bars[self.day]
        if self.counters.displacement:
            bars = bars.copy()
            for symbol in self.counters.displacement:
                bars[self.market.column[symbol]] = self.bar(symbol)
        return bars

    def closes(self) -> Integers:
        return self.bars()[:, CLOSE] if self.counters.displacement else self.market.close[self.day]

    def bar(self, symbol: str) -> list[int]:
        bar = self.market.bar(symbol, self.day)
        if shift := self.counters.displacement.get(symbol):
            bar[:VOLUME] = [max(1, price * (MILLION + shift) // MILLION) for price in bar[:VOLUME]]
        return bar

    def close_micros(self, symbol: str) -> int:
        if symbol in self.counters.displacement:
            return self.bar(symbol)[CLOSE]
        return self.market.close.item(self.day, self.market.column[symbol])

    def touch(self, portfolio: Portfolio) -> None:
        """Whoever changes a portfolio says so, to have it revalued and stored."""
        self.changes.portfolios.add(portfolio.number)
        self.changes.holdings.add(portfolio.number)
        self.valuation.stale[portfolio.number] = portfolio

    def touch_balances(self, portfolio: Portfolio) -> None:
        """A cheaper `touch`, for when no position, deposit or bond changed."""
        self.changes.portfolios.add(portfolio.number)
        self.valuation.stale_balances[portfolio.number] = portfolio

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
        *,
        is_valued: bool = False,
    ) -> None:
        """The only way that cash moves. A change of holdings needs `touch` as well.

        An amount `is_valued` if the valuation already holds it, as it does a receivable.
        """
        portfolio.cash_cents += amount_cents
        if is_valued:
            self.changes.portfolios.add(portfolio.number)
        else:
            self.touch_balances(portfolio)
        self.counters.entries += 1
        self.changes.entries.append(
            Entry(
                self.counters.entries,
                portfolio.number,
                self.today,
                kind,
                amount_cents,
                symbol,
                quantity,
                price_micros,
                order,
                spread_cents,
            )
        )

    def charge(self, portfolio: Portfolio, kind: EntryKind, cents: int, symbol: str = "") -> None:
        """A tax or a fee, which is taken whether or not the cash is there."""
        if cents:
            self.post(portfolio, kind, -cents, symbol)
            if self.is_overdrawn(portfolio):
                self.wake(portfolio, self.today)

    def settle_later(self, portfolio: Portfolio, day: date, cents: int) -> None:
        waiting = dict(portfolio.unsettled)
        waiting[day] = waiting.get(day, 0) + cents
        portfolio.unsettled = [each for each in waiting.items() if each[0] > self.today]

    def tell(self, portfolio: int, code: str, **facts: Any) -> None:
        self.counters.notices += 1
        self.changes.notices.append(
            PlainNotice(self.counters.notices, portfolio, self.today, code, facts)
        )

    def rest(self, order: Order) -> None:
        self.open_orders[order.id] = self.orders_of[order.portfolio][order.id] = order
        self.orders_in.setdefault(order.symbol, {})[order.id] = order
        self.bands.pop(order.symbol, None)

    def _withdraw(self, order: Order) -> None:
        del self.open_orders[order.id], self.orders_of[order.portfolio][order.id]
        del self.orders_in[order.symbol][order.id]
        if not self.orders_in[order.symbol]:
            del self.orders_in[order.symbol]

    def close_order(self, order: Order, cancelled_because: str = "") -> None:
        order.status = OrderStatus.CANCELLED if cancelled_because else OrderStatus.FILLED
        order.cancelled_because = cancelled_because
        order.closed_on = self.today
        order.reserved_cents = 0
        if order.id in self.open_orders:
            self._withdraw(order)
        self.changes.orders[order.id] = order

    def activity(self, portfolio: Portfolio) -> Activity:
        """To change. Reading uses the next two, since a refusal must leave no trace."""
        if portfolio.activity.day != self.today:
            portfolio.activity = Activity(self.today)
        return portfolio.activity

    def traded(self, portfolio: Portfolio, symbol: str) -> int:
        activity = portfolio.activity
        return activity.traded.get(symbol, 0) if activity.day == self.today else 0

    def orders_today(self, portfolio: Portfolio) -> int:
        return portfolio.activity.orders if portfolio.activity.day == self.today else 0

    def reserved_cents(self, portfolio: Portfolio) -> int:
        cents = sum([order.reserved_cents for order in self.orders_of[portfolio.number].values()])
        if portfolio.bond_orders:
            cents += sum(order.cents for order in portfolio.bond_orders)
        return cents

    def short_cents(self, portfolio: Portfolio) -> int:
        return sum(
            purchase_cents(-position.quantity, self.close_micros(symbol))
            for symbol, position in portfolio.positions.items()
            if position.quantity < 0
        )

    def free_cents(self, portfolio: Portfolio) -> int:
        """A short position locks its proceeds, and as much again."""
        locked = 2 * self.short_cents(portfolio) if self.rules.short_selling else 0
        return portfolio.cash_cents - self.reserved_cents(portfolio) - locked

    def settled_cents(self, portfolio: Portfolio) -> int:
        """The free cash that fixed income can take: none that a sale has yet to deliver."""
        coming = awaited = 0
        for day, cents in sorted(portfolio.unsettled, reverse=True):
            coming += cents * (day > self.today)
            awaited = max(awaited, coming)
        return self.free_cents(portfolio) - awaited

    def is_overdrawn(self, portfolio: Portfolio) -> bool:
        return portfolio.cash_cents < self.reserved_cents(portfolio)

    def held(self, portfolio: Portfolio, symbol: str) -> int:
        position = portfolio.positions.get(symbol)
        return position.quantity if position else 0

    def on_order(self, portfolio: Portfolio, symbol: str, side: Side) -> int:
        orders = self.orders_of[portfolio.number].values()
        return sum(
            [each.remaining for each in orders if each.symbol == symbol and each.side is side]
        )

    def closable(self, portfolio: Portfolio, symbol: str, side: Side) -> int:
        """How many shares of a position one more order on that side would close."""
        held = self.held(portfolio, symbol) * (-1 if side is Side.BUY else 1)
        return max(0, held - self.on_order(portfolio, symbol, side)) if held > 0 else 0

    def worth_cents(self, portfolio: Portfolio) -> int:
        return self.valuation.worth(portfolio, self.day, self.closes())

    def standings(self) -> DayClose:
        worths = self.valuation.worths(self.day, self.closes())
        return DayClose(self.today, worths.tobytes(), self.valuation.growths(worths).tobytes())

    def take_changes(self) -> Changes:
        changes, self.changes = self.changes, Changes()
        return changes

    @contextmanager
    def all_or_nothing(self, portfolio: Portfolio) -> Iterator[None]:
        """A refusal inside undoes all that was done there to the portfolios it remembers."""
        self._saved = {}
        self.remember(portfolio)
        counters, outer, self.changes = copy(self.counters), self.changes, Changes()
        try:
            yield
        except Refusal:
            for number, saved in self._saved.items():
                self._restore(self.portfolios[number], *saved)
            self.counters, self.changes = counters, Changes()
            raise
        finally:
            inner, self.changes, self._saved = self.changes, outer, None
            outer.portfolios |= inner.portfolios
            outer.holdings |= inner.holdings
            outer.orders |= inner.orders
            outer.entries += inner.entries
            outer.notices += inner.notices

    def remember(self, portfolio: Portfolio) -> None:
        """Call it before a basket changes another player's portfolio."""
        if self._saved is not None and portfolio.number not in self._saved:
            resting = [(order, copy(order)) for order in self.orders_of[portfolio.number].values()]
            self._saved[portfolio.number] = (msgspec.msgpack.encode(portfolio), resting)

    def _restore(
        self, portfolio: Portfolio, encoded: bytes, resting: list[tuple[Order, Order]]
    ) -> None:
        saved = msgspec.msgpack.decode(encoded, type=Portfolio)
        for order in list(self.orders_of[portfolio.number].values()):
            self._withdraw(order)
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
