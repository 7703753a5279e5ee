"""One symbol's bars in memory. History comes in one piece, and then bars only grow at the end."""

from collections.abc import Sequence

import numpy as np

from apps.charts.indicators import Floats, Sma
from apps.market.feeds.base import (
    CLOSE,
    DAY_S,
    HIGH,
    LOW,
    MINUTE_S,
    OPEN,
    TIME,
    VOLUME,
    Past,
    Quote,
    trading_day,
)

MINUTE, DAY, WEEK = INTERVALS = ("1m", "1d", "1w")
SPARE_ROWS = 64
A_MONDAY = 4 * DAY_S
NEAR_A_SPLIT = 0.05


class Candles:
    def __init__(self, table: Floats) -> None:
        self.count = len(table)
        self.store = np.concatenate([table, np.empty((SPARE_ROWS, 6))])

    @property
    def table(self) -> Floats:
        return self.store[: self.count]

    @property
    def last(self) -> list[float]:
        return self.store[self.count - 1].tolist() if self.count else [-1, 0, 0, 0, 0, 0]

    def add(self, time: float, bar: Sequence[float]) -> None:
        """Open, high, low, close and volume. They join the last bar if it has that time."""
        last = self.last
        if time == last[TIME]:
            _, high, low, close, volume = bar
            joined = max(high, last[HIGH]), min(low, last[LOW]), close, volume + last[VOLUME]
            self.store[self.count - 1, HIGH:] = joined
        elif time > last[TIME]:
            if self.count == len(self.store):
                self.store = np.concatenate([self.store, np.empty((self.count // 2, 6))])
            self.store[self.count] = (time, *bar)
            self.count += 1

    def row_of(self, time: float) -> int:
        """The first bar from that time on."""
        return int(self.table[:, TIME].searchsorted(time))


class RunningAverage:
    def __init__(self, period: int) -> None:
        self.sma, self.count, self.value = Sma(period), 0, np.nan

    def up_to(self, days: Candles, count: int) -> float:
        if count > self.count:
            fresh = days.store[max(self.count, count - self.sma.period) : count, CLOSE]
            self.count, self.value = count, self.sma(fresh).item(-1)
        return self.value


class Track:
    def __init__(self, past: Past, epoch: str) -> None:
        self.name, self.at, self.actions = past.name, past.at, past.actions
        self.epoch = epoch  # A page that holds bars of another epoch must load them all again.
        self.revision = 0
        self.days, self.minutes = Candles(past.days), Candles(past.minutes)
        self.candles = {MINUTE: self.minutes, DAY: self.days, WEEK: Candles(weeks_of(past.days))}
        self.closed = 0  # How many days are over.
        self.averages: dict[int, RunningAverage] = {}

    @property
    def price(self) -> int:
        return int(self.days.last[CLOSE])

    @property
    def opened_like_a_split(self) -> bool:
        """In a history that is adjusted, no split shows."""
        item, last = self.days.store.item, self.days.count - 1
        return last > 0 and is_like_a_split(item(last - 1, CLOSE), item(last, OPEN))

    def average(self, period: int) -> float:
        """Of the days that are over, so that a level holds still for a whole day."""
        if period not in self.averages:
            self.averages[period] = RunningAverage(period)
        return self.averages[period].up_to(self.days, self.closed)

    def turn_to(self, day: float) -> None:
        """Every earlier day is over."""
        if self.closed < self.days.count and self.days.store[self.closed, TIME] < day:
            self.closed = self.days.row_of(day)

    def add_quote(self, quote: Quote) -> None:
        day, last = trading_day(quote.at), self.days.last
        if quote.at < self.at or day < last[TIME]:
            return
        traded = max(0, quote.day_volume - (last[VOLUME] if day == last[TIME] else 0))
        bar = (quote.price, quote.price, quote.price, quote.price, traded)
        self.at = quote.at
        self.minutes.add(quote.at // MINUTE_S * MINUTE_S, bar)
        self.add_to_day(day, bar)

    def add_to_day(self, day: float, bar: Sequence[float]) -> None:
        self.days.add(day, bar)
        self.candles[WEEK].add(monday_of(day), bar)
        self.turn_to(day)
        self.revision += 1


def monday_of[T: (float, Floats)](day: T) -> T:
    return day - (day - A_MONDAY) % (7 * DAY_S)


def weeks_of(days: Floats) -> Floats:
    if not len(days):
        return days
    mondays, firsts = np.unique(monday_of(days[:, TIME]), return_index=True)
    lasts = np.append(firsts[1:], len(days)) - 1
    high = np.maximum.reduceat(days[:, HIGH], firsts)
    low = np.minimum.reduceat(days[:, LOW], firsts)
    volume = np.add.reduceat(days[:, VOLUME], firsts)
    return np.column_stack([mondays, days[firsts, OPEN], high, low, days[lasts, CLOSE], volume])


def is_like_a_split(before: float, after: float) -> bool:
    """Near a whole multiple or fraction. Any other gap, however large, is taken for a move."""
    ratio = max(before, after) / max(1, min(before, after))
    return round(ratio) > 1 and abs(ratio / round(ratio) - 1) < NEAR_A_SPLIT
