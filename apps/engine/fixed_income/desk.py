"""All that a market knows of fixed income. Every match on that market shares its caches."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import date
from functools import cached_property, lru_cache

import numpy as np

from apps.engine.fixed_income import pricing
from apps.engine.fixed_income.deposits import ordinals
from apps.engine.fixed_income.factors import Factors
from apps.engine.fixed_income.indexes import Indexes
from apps.engine.fixed_income.treasury import Bond, Treasury
from apps.engine.history import BondHistory, Integers, Rates


class Desk:
    def __init__(self, days: list[date], rates: Rates, bonds: Sequence[BondHistory]) -> None:
        self.days, self.ordinals = days, ordinals(*days)
        self.indexes = Indexes(rates)
        self.factors = Factors(self.indexes)
        self.treasury = Treasury(self.indexes, bonds)
        self.projected_factors = lru_cache(8)(lambda day: Factors(self.indexes.frozen_at(day)))
        self._sell_prices: dict[Bond, Integers] = {}

    def day_of(self, day: date) -> int:
        return bisect_right(self.days, day) - 1

    @cached_property
    def sale_settlements(self) -> Integers:
        return ordinals(*map(pricing.sale_settlement, self.days))

    def sell_prices(self, bond: Bond, rows: slice) -> Integers:
        """Worked out on first use. Threads that race to it write the same values."""
        prices = self._sell_prices.get(bond)
        if prices is None:
            prices = self._sell_prices[bond] = np.zeros(len(self.days), np.int64)
        for row in (np.flatnonzero(prices[rows] == 0) + rows.start).tolist():
            prices[row] = self.treasury.quote(bond, min(self.days[row], bond.maturity)).sell_cents
        return prices[rows]
