"""What a chart draws, as columns: all of it at first, and then only the rows that changed."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np

from apps.charts.indicators import Bollinger, Ema, Floats, Macd, Rsi, Sma
from apps.charts.tracks import DAY, INTERVALS, Track
from apps.engine.money import PRICE_SCALE
from apps.market.feeds.base import CLOSE, HIGH, LOW, OPEN, TIME, VOLUME

EMA_PERIOD = 21
PLACES = 4


class Studies:
    def __init__(self, averages: Sequence[int]) -> None:
        self.lines: dict[str, Sma | Ema | Rsi] = {f"sma{each}": Sma(each) for each in averages}
        self.lines |= {"ema": Ema(EMA_PERIOD), "rsi": Rsi()}
        self.groups = (Bollinger(), Macd())

    def __call__(self, closes: Floats) -> dict[str, Floats]:
        columns = {name: line(closes) for name, line in self.lines.items()}
        for group in self.groups:
            columns |= group(closes)._asdict()
        return columns


class Plot:
    def __init__(self, track: Track, interval: str, averages: Sequence[int]) -> None:
        self.track, self.interval, self.averages = track, interval, averages
        self.candles = track.candles[interval]
        self.studies = Studies(averages if interval == DAY else ())
        self.settled = 0  # The rows that the studies have taken in. The last may still change.
        self.days_sent = 0
        self.sent: object = None

    @property
    def fingerprint(self) -> object:
        return self.track.revision, self.track.closed

    def skip(self, time: float = np.inf) -> None:
        """For pages that have what came before that time from a plot of their own."""
        self._settle(self.candles.row_of(time) - 1)
        self.days_sent = self.track.days.row_of(time)

    def changes(self) -> dict[str, Any] | None:
        """Its rows replace those from `start` on."""
        if self.sent == (fingerprint := self.fingerprint):
            return None
        self.sent, track, start = fingerprint, self.track, self.settled
        changes = {
            "interval": self.interval,
            "epoch": f"{track.epoch} {list(self.averages)}",
            "revision": track.revision,
            "start": start,
            "columns": self._columns(),
            "averages": {each: _reais(track.average(each)) for each in self.averages},
            "closed_days": track.closed,
        }
        if self.interval != DAY:  # A trend line is straight in days, whatever the chart shows.
            times = track.days.table[self.days_sent :, TIME].astype(int).tolist()
            changes["days"] = {"start": self.days_sent, "time": times}
            self.days_sent = track.days.count
        return changes

    def _settle(self, count: int) -> dict[str, Floats]:
        start, self.settled = self.settled, max(0, count)
        return self.studies(self.candles.store[start : self.settled, CLOSE] / PRICE_SCALE)

    def _columns(self) -> dict[str, list[float]]:
        rows = self.candles.table[self.settled :]
        settled = self._settle(self.candles.count - 1)
        last = deepcopy(self.studies)(rows[-1:, CLOSE] / PRICE_SCALE)
        places = {"open": OPEN, "high": HIGH, "low": LOW, "close": CLOSE}
        columns = {name: _reais(rows[:, place]) for name, place in places.items()}
        for name, place in {"time": TIME, "volume": VOLUME}.items():
            columns[name] = rows[:, place].astype(int).tolist()
        for name, values in settled.items():
            columns[name] = np.append(values, last[name]).round(PLACES).tolist()
        return columns


def watched(key: str) -> tuple[str, str]:
    """The symbol and interval in a socket's key, such as "bars:PETR4/1d". Others have none."""
    kind, _, rest = key.partition(":")
    symbol, _, interval = rest.partition("/")
    return (symbol, interval) if kind == "bars" and interval in INTERVALS else ("", "")


def _reais(micros: Any) -> Any:
    return np.round(micros / PRICE_SCALE, 6).tolist()  # NaN goes out as null.
