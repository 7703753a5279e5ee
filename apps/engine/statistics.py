"""Risk and return of a series of daily growths. Where too little is known, a figure is None."""

import math

import msgspec
import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]

DAYS_A_YEAR = 252
FEWEST_RETURNS = 20
# Cash and deposits swing less than this in a year. A ratio over their risk would be only noise.
LEAST_VOLATILITY = 0.005


class Summary(msgspec.Struct, frozen=True):
    """Fractions, but for the two ratios."""

    total_return: float
    yearly_return: float | None = None  # Only after a whole year.
    volatility: float | None = None  # A year.
    drawdown: float | None = None  # The deepest fall from a peak: zero or negative.
    sharpe: float | None = None
    sortino: float | None = None


def summarise(growths: Floats, banking_days: int, riskless: Floats | None = None) -> Summary:
    """`growths` are time-weighted, one for each close from the portfolio's first day on, and
    `riskless` is the CDI's growth on the same days. Yearly rates go by the `banking_days` between
    the first close and the last, as the CDI's does: B3 opens on fewer."""
    total = float(growths[-1]) - 1
    if len(growths) < 2:
        return Summary(total)
    path = np.concatenate([[1.0], growths[1:]])  # The first day's costs count in the second.
    returns, drawdown = daily_returns(path), float(drawdowns(path).min())
    if len(returns) < FEWEST_RETURNS:
        return Summary(total, drawdown=drawdown)
    years = banking_days / DAYS_A_YEAR
    yearly = (1 + total) ** (1 / years) - 1 if years >= 1 and total > -1 else None
    volatility = _yearly(returns.std(ddof=1))
    if volatility < LEAST_VOLATILITY:
        return Summary(total, yearly, volatility, drawdown)
    excess = returns if riskless is None else returns - daily_returns(riskless)
    reward = float(excess.mean()) * DAYS_A_YEAR
    risks = _yearly(excess.std(ddof=1)), _yearly(np.sqrt((excess.clip(max=0) ** 2).mean()))
    sharpe, sortino = (reward / risk if risk >= LEAST_VOLATILITY else None for risk in risks)
    return Summary(total, yearly, volatility, drawdown, sharpe, sortino)


def daily_returns(levels: Floats) -> Floats:
    """Along the first axis. What is worth nothing has no return."""
    before = levels[:-1]
    return np.divide(levels[1:], before, out=np.ones(before.shape), where=before > 0) - 1


def drawdowns(growths: Floats) -> Floats:
    return growths / np.maximum.accumulate(growths).clip(min=1) - 1


def correlations(returns: Floats, traded: NDArray[np.bool_]) -> list[list[float | None]]:
    """Pearson's, between columns, each pair over the days on which both were traded."""
    mask = traded.astype(np.float64)
    values = returns * mask
    days, sums = mask.T @ mask, values.T @ mask
    spreads = days * ((values**2).T @ mask) - sums**2
    known = (days >= FEWEST_RETURNS) & (spreads > 1e-12) & (spreads.T > 1e-12)
    scale = np.sqrt(np.where(known, spreads * spreads.T, 1))
    found = ((days * (values.T @ values) - sums * sums.T) / scale).clip(-1, 1)
    return np.where(known, found, np.array(None)).tolist()


def _yearly(daily: float) -> float:
    return float(daily) * math.sqrt(DAYS_A_YEAR)
