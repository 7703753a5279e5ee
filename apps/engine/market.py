"""Histories laid side by side on B3's calendar: a row for each day, a column for each symbol."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from functools import cached_property

import numpy as np

from apps.engine.calendar import Days, trading_days
from apps.engine.fixed_income.desk import Desk
from apps.engine.history import (
    PAYOUTS,
    Action,
    ActionKind,
    Asset,
    AssetKind,
    BondHistory,
    History,
    Rates,
)
from apps.engine.money import to_micros

OPEN, HIGH, LOW, CLOSE, VOLUME = range(5)


class MarketData:
    """Read-only, so threads and matches share it. It holds the future: never hand it to a seat.

    Before a symbol's first bar its row is zeros. On a later day without a bar, the volume is zero
    and all four prices are the last close.
    """

    def __init__(
        self,
        histories: Sequence[History],
        first: date,
        last: date,
        rates: Rates | None = None,
        bonds: Sequence[BondHistory] = (),
    ) -> None:
        self.calendar: Days = trading_days(first, last)
        self.days: list[date] = self.calendar.tolist()
        self.histories = sorted(histories, key=lambda history: history.asset.symbol)
        self.assets = [history.asset for history in self.histories]
        self.column = {asset.symbol: column for column, asset in enumerate(self.assets)}
        self.rates = rates or Rates()
        self.bonds = tuple(bonds)
        self.bars = np.zeros((len(self.days), len(self.assets), 5), np.int64)
        self.actions: dict[int, list[tuple[str, Action]]] = defaultdict(list)  # By ex-day.
        self.delisted_on = np.full(len(self.assets), len(self.days))
        for column, history in enumerate(self.histories):
            self._lay_out(column, history)
        self.actions = dict(self.actions)
        self.bars.flags.writeable = False
        self.close = self.bars[:, :, CLOSE]

    def day_of(self, day: date) -> int:
        """The row of the last trading day up to `day`, or -1."""
        return bisect_right(self.days, day) - 1

    @cached_property
    def desk(self) -> Desk:
        return Desk(self.days, self.rates, self.bonds)

    def asset(self, symbol: str) -> Asset:
        return self.assets[self.column[symbol]]

    def is_listed(self, symbol: str, day: int) -> bool:
        column = self.column.get(symbol)
        if column is None:
            return False
        return self.close.item(day, column) > 0 and day < self.delisted_on.item(column)

    def listed(self, day: int) -> list[int]:
        """The columns of what exists on that day."""
        return np.flatnonzero((self.close[day] > 0) & (day < self.delisted_on)).tolist()

    def bar(self, symbol: str, day: int) -> list[int]:
        return self.bars[day, self.column[symbol]].tolist()

    @property
    def benchmark(self) -> str | None:
        """The index that results are compared with."""
        return next((each.symbol for each in self.assets if each.kind is AssetKind.INDEX), None)

    def _lay_out(self, column: int, history: History) -> None:
        if not len(history.days):
            return
        latest = history.days.view(np.int64).searchsorted(self.calendar.view(np.int64), "right") - 1
        bars = np.stack([history.open, history.high, history.low, history.close, history.volume], 1)
        laid = bars.take(latest, axis=0)
        idle = history.days[latest] != self.calendar
        idle_rows = np.flatnonzero(idle)
        laid[idle_rows, :CLOSE] = laid[idle_rows, CLOSE, None]
        laid[idle_rows, VOLUME] = 0
        laid[: latest.searchsorted(0)] = 0
        for action in sorted(history.actions, key=lambda action: action.ex_date):
            day = bisect_left(self.days, action.ex_date)
            if day == len(self.days):
                break
            self.actions[day].append((history.asset.symbol, action))
            if action.kind is ActionKind.DELISTING:
                self.delisted_on[column] = day
            elif idle[day] and latest[day] >= 0:
                # A price carried over a halt must follow the action, or wealth would jump.
                halt = slice(day, int(np.searchsorted(latest, latest[day], side="right")))
                laid[halt, :VOLUME] = price_after(action, int(laid[day, CLOSE]))
        self.bars[:, column] = laid


def price_after(action: Action, price_micros: int) -> int:
    """The price that leaves a holder's wealth unchanged by the action."""
    if action.kind in PAYOUTS:
        return max(1, price_micros - to_micros(action.per_share))
    after, before = action.share_ratio
    return max(1, price_micros * before // after)
