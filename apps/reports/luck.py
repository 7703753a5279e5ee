"""Portfolios drawn at random, to show how much of a result chance alone could give."""

import numpy as np

from apps.engine import host_rules
from apps.engine.history import AssetKind, Integers
from apps.engine.statistics import Floats
from apps.reports.comparisons import Period

PORTFOLIOS = 1000
DRAWS = 5
BAND = (5, 50, 95)


class RandomPortfolios:
    """Each draws five times among what the player could buy on their first day, shares every
    payment equally among its draws, reinvests payouts and never sells."""

    def __init__(self, period: Period, total_growth: Floats) -> None:
        game = period.game
        listed = game.market.listed(game.first_day + period.opened)
        self.columns = [
            column
            for column in listed
            if (asset := game.market.assets[column]).kind is not AssetKind.INDEX
            and host_rules.allows(game, asset.symbol)
        ]
        self.period, self.growth = period, total_growth[period.opened :]
        # The same draws for every reader, and nothing of the match's hidden seed.
        random = np.random.default_rng(0)
        self.draws = random.integers(len(self.columns) or 1, size=(PORTFOLIOS, DRAWS))
        last = np.array([len(self.growth) - 1])
        # With one asset to draw from, all would be the same portfolio.
        self.final = np.sort(self.worths(last)[0]) if len(self.columns) > 1 and last else None

    def worths(self, days: Integers) -> Floats:
        """Centavos: a row for each of these days, a column for each portfolio."""
        paid_on = np.flatnonzero(self.period.payments)
        prices = self.growth[paid_on][:, self.columns]
        payments = self.period.payments[paid_on, None]
        bought = np.divide(payments, prices, out=np.zeros(prices.shape), where=prices > 0)
        unspent = payments * (prices <= 0)  # Meant for a company that is worth nothing.
        latest = np.searchsorted(paid_on, days, "right") - 1
        held = bought.cumsum(axis=0)[latest] * self.growth[days][:, self.columns]
        return (held + unspent.cumsum(axis=0)[latest])[:, self.draws].mean(axis=2)

    def percentile(self, worth_cents: int) -> float | None:
        """The share that ended below it, from 0 to 100. A tie counts half."""
        if self.final is None:
            return None
        below, up_to = np.searchsorted(self.final, [worth_cents - 0.5, worth_cents + 0.5])
        return 50 * int(below + up_to) / PORTFOLIOS

    def band(self, days: Integers) -> Floats:
        return np.percentile(self.worths(days), BAND, axis=1)
