"""Indicators over closes: one value for each day, or a row of assets for each day.

Each is written once, as an object that remembers what the next value needs. `Ema(9)(closes)`
computes a whole history, and calling the same object again goes on from there, at a cost that
does not depend on what came before. A value never depends on a later one.

NaN stands for "not listed yet" in the input, where it may only lead, and for "too few values so
far" in the output.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]

LARGEST_EXPONENT = 400  # e**400 times any price is still a float.


class Window:
    """Puts the last `size` earlier values in front of the new ones."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.earlier: Floats | None = None

    def __call__(self, values: Floats) -> Floats:
        if self.earlier is None:
            self.earlier = np.full((self.size, *values.shape[1:]), np.nan)
        joined = np.concatenate([self.earlier, values])
        self.earlier = joined[len(values) :].copy()
        return joined


class Sma:
    def __init__(self, period: int) -> None:
        self.period = period
        self.window = Window(period)

    def __call__(self, values: Floats) -> Floats:
        joined = self.window(values)
        unknown = np.isnan(joined)
        totals = np.where(unknown, 0, joined).cumsum(axis=0)
        means = (totals[self.period :] - totals[: len(values)]) / self.period
        means[unknown[1 : len(values) + 1]] = np.nan
        return means


class Ema:
    """Starts from the simple average of its first `period` values."""

    def __init__(self, period: int, weight: float | None = None) -> None:
        self.period = period
        self.weight = weight or 2 / (period + 1)
        self.count = self.total = self.last = np.zeros(())

    def __call__(self, values: Floats) -> Floats:
        if not len(values) or self.weight == 1:
            return values.astype(float)
        known = ~np.isnan(values)
        counts = self.count + known.cumsum(axis=0)
        totals = self.total + np.where(known & (counts <= self.period), values, 0).cumsum(axis=0)
        seeds = np.where(counts == self.period, totals / self.period, 0)
        inflow = np.where(counts > self.period, self.weight * values, seeds)
        averages = decaying_sums(inflow, 1 - self.weight, self.last)
        self.count, self.total, self.last = (
            counts[-1].copy(),
            totals[-1].copy(),
            averages[-1].copy(),
        )
        return np.where(counts >= self.period, averages, np.nan)


def decaying_sums(inflow: Floats, decay: float, before: Floats) -> Floats:
    """sum[t] = decay * sum[t - 1] + inflow[t], in long blocks instead of day by day."""
    sums = np.empty(inflow.shape)
    size = int(LARGEST_EXPONENT / -math.log(decay))
    for start in range(0, len(inflow), size):
        block = inflow[start : start + size]
        powers = (decay ** np.arange(1, len(block) + 1)).reshape(-1, *[1] * (block.ndim - 1))
        sums[start : start + size] = (before + (block / powers).cumsum(axis=0)) * powers
        before = sums[start + len(block) - 1]
    return sums


class Bands(NamedTuple):
    lower: Floats
    middle: Floats
    upper: Floats


class Bollinger:
    """`width` population standard deviations around the simple average."""

    def __init__(self, period: int = 20, width: float = 2) -> None:
        self.period, self.width = period, width
        self.mean, self.window = Sma(period), Window(period - 1)

    def __call__(self, values: Floats) -> Bands:
        middle, joined = self.mean(values), self.window(values)
        # Not from a running sum of squares, which loses the small prices after a long fall.
        squares = sum((joined[lag : lag + len(values)] - middle) ** 2 for lag in range(self.period))
        reach = self.width * np.sqrt(squares / self.period)
        return Bands(middle - reach, middle, middle + reach)


class Rsi:
    """Wilder's, from 0 to 100. A price that has never moved gives 50."""

    def __init__(self, period: int = 14) -> None:
        self.window = Window(1)
        self.gain, self.move = Ema(period, 1 / period), Ema(period, 1 / period)

    def __call__(self, values: Floats) -> Floats:
        changes = np.diff(self.window(values), axis=0)
        gain, move = self.gain(np.maximum(changes, 0)), self.move(np.abs(changes))
        return np.divide(100 * gain, move, out=np.full(move.shape, 50.0), where=move != 0)


class MacdLines(NamedTuple):
    macd: Floats
    signal: Floats
    histogram: Floats


class Macd:
    def __init__(self, fast: int = 12, slow: int = 26, signal: int = 9) -> None:
        self.fast, self.slow, self.signal = Ema(fast), Ema(slow), Ema(signal)

    def __call__(self, values: Floats) -> MacdLines:
        macd = self.fast(values) - self.slow(values)
        signal = self.signal(macd)
        return MacdLines(macd, signal, macd - signal)
