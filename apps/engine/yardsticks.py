"""What one real put in on day `first` had become at each close up to day `last`.

These are comparisons, not money, so they are floats. None uses anything later than `last`.
"""

from collections.abc import Sequence
from datetime import timedelta

import numpy as np

from apps.engine.calendar import add_months, banking_number, banking_numbers
from apps.engine.fixed_income.indexes import published_month
from apps.engine.history import PAYOUTS, ActionKind
from apps.engine.market import MarketData
from apps.engine.money import to_micros
from apps.engine.statistics import Floats

EPOCH_ORDINAL = 719_163  # Of 1970-01-01, from which numpy counts days.


def cdi_growth(market: MarketData, first: int, last: int) -> Floats | None:
    indexes = market.desk.indexes
    if not indexes.has_cdi(market.days[first]):
        return None
    start = banking_number(market.days[first])
    ordinals = market.calendar[first : last + 1].astype(np.int64) + EPOCH_ORDINAL
    elapsed = banking_numbers(ordinals) - start
    rates = np.array(indexes.daily_cdi(start, int(elapsed[-1])), np.float64) / 1e8
    return np.concatenate([[1.0], np.cumprod(1 + rates)])[elapsed]


def index_growth(market: MarketData, first: int, last: int) -> Floats | None:
    if market.benchmark is None:
        return None
    closes = market.close[first : last + 1, market.column[market.benchmark]]
    return closes / closes[0] if closes[0] else None


def inflation_growth(market: MarketData, first: int, last: int) -> Floats | None:
    """Each month's IPCA is spread over its days. It stops where the published months end."""
    month, published = market.days[first].replace(day=1), published_month(market.days[last])
    ends, logs = [month - timedelta(1)], [0.0]
    while month <= published and month in market.rates.ipca:
        logs.append(logs[-1] + np.log1p(float(market.rates.ipca[month])))
        month = add_months(month, 1)
        ends.append(month - timedelta(1))
    known = np.array(ends, "M8[D]").astype(np.int64)
    days = market.calendar[first : last + 1].astype(np.int64)
    if days[0] >= known[-1]:
        return None
    levels = np.exp(np.interp(days[: np.searchsorted(days, known[-1]) + 1], known, logs))
    return levels / levels[0]


class HolderGrowth:
    """For some columns, a row a day. Both arrays are 1 until a symbol is listed.

    `total` has payouts reinvested, and stands still after a delisting. `shares` is what one share
    has become through splits and bonuses, and `alive` is false once it was delisted.
    """

    def __init__(self, market: MarketData, columns: Sequence[int], first: int, last: int) -> None:
        closes = market.close[first : last + 1][:, columns].astype(np.float64)
        ratios, paid = np.ones(closes.shape), np.zeros(closes.shape)
        self.alive = np.arange(first, last + 1)[:, None] < market.delisted_on[list(columns)]
        places = {market.assets[column].symbol: place for place, column in enumerate(columns)}
        for day in range(first + 1, last + 1):
            for symbol, action in market.actions.get(day, ()):
                if symbol not in places:
                    continue
                at = day - first, places[symbol]
                if action.kind in PAYOUTS or action.kind is ActionKind.DELISTING:
                    paid[at] += ratios[at] * to_micros(action.per_share)
                else:
                    ratios[at] *= action.share_ratio[0] / action.share_ratio[1]
        closes *= self.alive
        steps = np.ones(closes.shape)
        np.divide((closes * ratios + paid)[1:], closes[:-1], out=steps[1:], where=closes[:-1] > 0)
        self.total: Floats = steps.cumprod(axis=0)
        self.shares: Floats = ratios.cumprod(axis=0)
