"""The series that a strategy declares, computed a block of days at a time.

They run over prices in the shares of the market's first day, which only past splits change, and
each day's value is then put in that day's shares. So no value depends on a later day.
"""

from collections.abc import Callable
from typing import Annotated, Literal

import msgspec
import numpy as np

from apps.charts.indicators import Bollinger, Ema, Floats, Macd, Rsi, Sma, Window
from apps.engine.market import VOLUME, MarketData
from apps.engine.money import PRICE_SCALE
from apps.games.prices import CHANGE_THE_SHARES

MAX_NEEDS = 20
MAX_PERIOD = 1000
FIELDS = ("open", "high", "low", "close", "volume")
PLACES = 9  # Or two averages of a flat price would differ in their last bit, and cross.

type Stream = Callable[[Floats], Floats]


class Need(msgspec.Struct, frozen=True, array_like=True):
    kind: Literal[
        "price", "history", "sma", "ema", "rsi", "bollinger", "macd", "change", "highest", "lowest"
    ]
    field: Literal["open", "high", "low", "close", "volume"]
    periods: tuple[Annotated[int, msgspec.Meta(ge=1, le=MAX_PERIOD)], ...]
    width: Annotated[float, msgspec.Meta(ge=0, le=100)]
    line: Literal[0, 1, 2]

    def __post_init__(self) -> None:
        if len(self.periods) != {"price": 0, "macd": 3}.get(self.kind, 1):
            raise ValueError("wrong number of periods")

    def stream(self) -> Stream:
        if self.kind == "price":
            return lambda values: values
        if self.kind in ("bollinger", "macd"):
            lines = (
                Macd(*self.periods)
                if self.kind == "macd"
                else Bollinger(self.periods[0], self.width)
            )
            return lambda values: lines(values)[self.line]
        return STREAMS[self.kind](self.periods[0])


def change(days: int) -> Stream:
    window = Window(days)

    def stream(values: Floats) -> Floats:
        before = window(values)[: len(values)]
        return np.divide(values - before, before, out=before * 0, where=before > 0)

    return stream


def extreme(days: int, pick: np.ufunc) -> Stream:
    window = Window(days - 1)

    def stream(values: Floats) -> Floats:
        best, span = window(values), 1
        while 2 * span <= days:
            best, span = pick(best[span:], best[:-span]), 2 * span
        return pick(best[days - span :], best[: len(values)])

    return stream


def after_a_full_window(days: int) -> Stream:
    window = Window(days - 1)
    return lambda values: values + 0 * window(values)[: len(values)]


STREAMS: dict[str, Callable[[int], Stream]] = {
    "history": after_a_full_window,
    "sma": Sma,
    "ema": Ema,
    "rsi": Rsi,
    "change": change,
    "highest": lambda days: extreme(days, np.maximum),
    "lowest": lambda days: extreme(days, np.minimum),
}


class Series:
    """DANGER: a block reaches past today. Only today's row may leave it."""

    def __init__(self, market: MarketData, needs: list[Need]) -> None:
        self.market, self.needs = market, needs
        self.streams = [need.stream() for need in needs]
        self.splits = [
            (day, market.column[symbol], action.share_ratio[0] / action.share_ratio[1])
            for day in sorted(market.actions)
            for symbol, action in market.actions[day]
            if action.kind in CHANGE_THE_SHARES
        ]

    def block(self, rows: slice) -> list[Floats]:
        """For each need, days by assets. Each call goes on from the last."""
        shares, found = self._shares(rows), []
        for need, stream in zip(self.needs, self.streams, strict=True):
            values = stream(self._adjusted(need, rows, shares))
            if need.kind not in ("rsi", "change"):
                values = in_todays_units(need, values, shares)
            found.append(values.round(PLACES))
        return found

    def window(self, need: Need, day: int) -> Floats:
        rows = slice(max(0, day + 1 - need.periods[0]), day + 1)
        shares = self._shares(rows)
        return in_todays_units(need, self._adjusted(need, rows, shares), shares[-1]).round(PLACES)

    def _shares(self, rows: slice) -> Floats:
        """What one share of the first day had become."""
        shares = np.ones(self.market.close[rows].shape)
        for day, column, ratio in self.splits:
            shares[max(0, day - rows.start) :, column] *= ratio
        return shares

    def _adjusted(self, need: Need, rows: slice, shares: Floats) -> Floats:
        field = FIELDS.index(need.field)
        values = np.where(self.market.close[rows] > 0, self.market.bars[rows, :, field], np.nan)
        return values / shares if field == VOLUME else values * shares


def in_todays_units(need: Need, values: Floats, shares: Floats) -> Floats:
    return values * shares if need.field == "volume" else values / shares / PRICE_SCALE
