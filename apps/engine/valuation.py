"""Net worth and time-weighted growth of every portfolio at once, in a few array operations."""

import numpy as np
from numpy.typing import NDArray

from apps.engine.history import Integers
from apps.engine.market import MarketData
from apps.engine.money import MICROS_PER_CENT
from apps.engine.records import Portfolio


class Valuation:
    """A row for each portfolio, with a slot for each position. Only changed rows are rewritten."""

    def __init__(self, market: MarketData) -> None:
        self.market = market
        self.rows: dict[int, int] = {}
        self.stale: dict[int, Portfolio] = {}
        self.columns = np.zeros((0, 0), np.intp)
        self.quantities = np.zeros((0, 0), np.int64)
        self.cash = np.zeros(0, np.int64)
        self.base_cents = np.zeros(0, np.int64)
        self.base_growth = np.zeros(0)

    def add(self, portfolio: Portfolio) -> None:
        self.rows[portfolio.number] = len(self.rows)
        self.stale[portfolio.number] = portfolio

    def worths(self, day: int) -> Integers:
        self._refresh()
        return self._worths(day, slice(len(self.rows)))

    def worth(self, portfolio: Portfolio, day: int) -> int:
        self._refresh()
        row = self.rows[portfolio.number]
        return int(self._worths(day, slice(row, row + 1))[0])

    def growths(self, worths: Integers) -> NDArray[np.float64]:
        """Daily returns between two contributions multiply to one ratio, so none is kept."""
        base = self.base_cents[: len(worths)]
        since = np.divide(worths, base, out=np.ones(len(worths)), where=base > 0)
        return self.base_growth[: len(worths)] * since

    def _worths(self, day: int, rows: slice) -> Integers:
        prices = self.market.close[day][self.columns[rows]]
        return self.cash[rows] + (self.quantities[rows] * prices // MICROS_PER_CENT).sum(axis=1)

    def _refresh(self) -> None:
        if not self.stale:
            return
        self._make_room(max(len(portfolio.positions) for portfolio in self.stale.values()))
        column = self.market.column
        for number, portfolio in self.stale.items():
            row, positions = self.rows[number], portfolio.positions
            empty = [0] * (self.columns.shape[1] - len(positions))
            self.columns[row] = [column[symbol] for symbol in positions] + empty
            self.quantities[row] = [position.quantity for position in positions.values()] + empty
            self.cash[row] = portfolio.cash_cents
            self.base_cents[row] = portfolio.base_cents
            self.base_growth[row] = portfolio.base_growth
        self.stale.clear()

    def _make_room(self, slots: int) -> None:
        rows = 2 * len(self.rows) - len(self.cash) if len(self.rows) > len(self.cash) else 0
        slots = max(0, slots - self.columns.shape[1])
        if rows or slots:
            self.columns = np.pad(self.columns, ((0, rows), (0, slots)))
            self.quantities = np.pad(self.quantities, ((0, rows), (0, slots)))
            self.cash = np.pad(self.cash, (0, rows))
            self.base_cents = np.pad(self.base_cents, (0, rows))
            self.base_growth = np.pad(self.base_growth, (0, rows))
