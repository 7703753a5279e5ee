"""Net worth and time-weighted growth of every portfolio at once, in a few array operations."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from apps.engine.fixed_income.marks import RUN_DAYS, Marks
from apps.engine.history import Integers
from apps.engine.market import MarketData
from apps.engine.money import MICROS_PER_CENT
from apps.engine.records import Portfolio
from apps.engine.rules import Rules


class Valuation:
    """A row for each portfolio, with a slot for each position. Only changed rows are rewritten."""

    def __init__(self, market: MarketData, rules: Rules) -> None:
        self.market, self.rules = market, rules
        self.rows: dict[int, int] = {}
        self.portfolios: list[Portfolio] = []
        self.stale: dict[int, Portfolio] = {}
        self.stale_balances: dict[int, Portfolio] = {}
        self.columns = np.zeros((0, 0), np.intp)
        self.quantities = np.zeros((0, 0), np.int64)
        self.cash = np.zeros(0, np.int64)  # With what it is owed, less what it owes.
        self.base_cents = np.zeros(0, np.int64)
        self.base_growth = np.zeros(0)
        self.savers: dict[int, Portfolio] = {}  # Who has held fixed income.
        self.unmarked: dict[int, Portfolio] = {}
        self.marks: Marks | None = None
        self.fixed_income = np.zeros((0, 0), np.int64)  # A column for each day of the marks.

    def add(self, portfolio: Portfolio) -> None:
        self.rows[portfolio.number] = len(self.rows)
        self.portfolios.append(portfolio)
        self.stale[portfolio.number] = portfolio

    def at(self, rows: Iterable[int]) -> list[Portfolio]:
        return [self.portfolios[row] for row in rows]

    def holders(self, symbol: str) -> tuple[list[int], list[int]]:
        """Their rows, and how many shares each has."""
        if self.stale:
            self._refresh()
        slots = (self.columns[: len(self.rows)].ravel() == self.market.column[symbol]).nonzero()[0]
        slots = slots[self.quantities.take(slots) != 0]  # An empty slot names the first column.
        return (slots // self.columns.shape[1]).tolist(), self.quantities.take(slots).tolist()

    def credit(self, rows: list[int], cents: list[int]) -> None:
        """Income for those of `holders`, without the cost of reading their balances again."""
        cash = self.cash.data
        for row, each in zip(rows, cents, strict=True):
            cash[row] += each

    def contribute(self, worths: Integers, growths: NDArray[np.float64], cents: int) -> None:
        """As `credit`, for outside money to everyone, from which growth is counted anew."""
        rows = slice(len(self.rows))
        self.cash[rows] += cents
        self.base_cents[rows], self.base_growth[rows] = worths + cents, growths

    def worths(self, day: int, closes: Integers) -> Integers:
        return self._worths(day, closes, slice(len(self.rows)))

    def worth(self, portfolio: Portfolio, day: int, closes: Integers) -> int:
        row = self.rows[portfolio.number]
        return int(self._worths(day, closes, slice(row, row + 1))[0])

    def fixed_income_cents(self, portfolio: Portfolio, day: int) -> int:
        if self.stale:
            self._refresh()
        is_saver = portfolio.number in self.savers
        return self._mark(day).item(self.rows[portfolio.number]) if is_saver else 0

    def growths(self, worths: Integers) -> NDArray[np.float64]:
        """Daily returns between two contributions multiply to one ratio, so none is kept.

        Who owes more than they own has lost everything, and no more than that.
        """
        base = self.base_cents[: len(worths)]
        since = np.divide(np.maximum(worths, 0), base, out=np.ones(len(worths)), where=base > 0)
        return self.base_growth[: len(worths)] * since

    def _worths(self, day: int, closes: Integers, rows: slice) -> Integers:
        if self.stale:
            self._refresh()
        if self.stale_balances:
            self._refresh_balances()
        values = closes.take(self.columns[rows])
        values *= self.quantities[rows]
        values //= MICROS_PER_CENT
        worths = self.cash[rows] + np.einsum("ij->i", values)  # `sum` is slow on short rows.
        if self.savers:
            worths += self._mark(day)[rows]
        return worths

    def _refresh(self) -> None:
        self._make_room(max([len(portfolio.positions) for portfolio in self.stale.values()]))
        column, slots = self.market.column, self.columns.shape[1]
        for number, portfolio in self.stale.items():
            row, positions = self.rows[number], portfolio.positions
            empty = [0] * (slots - len(positions))
            self.columns[row] = [column[symbol] for symbol in positions] + empty
            self.quantities[row] = [position.quantity for position in positions.values()] + empty
            if portfolio.last_holding or number in self.savers:
                self.savers[number] = self.unmarked[number] = portfolio
        self.stale_balances |= self.stale
        self.stale.clear()

    def _refresh_balances(self) -> None:
        # Memory views take a number much faster than the arrays do.
        cash, base_cents, base_growth = self.cash.data, self.base_cents.data, self.base_growth.data
        for number, portfolio in self.stale_balances.items():
            row = self.rows[number]
            cash[row] = portfolio.cash_cents + portfolio.receivable_cents - portfolio.owed_cents
            base_cents[row] = portfolio.base_cents
            base_growth[row] = portfolio.base_growth  # type: ignore[call-overload]
        self.stale_balances.clear()

    def _mark(self, day: int) -> Integers:
        marks = self.marks
        if not marks or day >= marks.rows.stop or len(self.fixed_income) < len(self.rows):
            # A game that is only being shown never leaves its first day.
            length = RUN_DAYS if marks and day > marks.rows.start else 1
            run = slice(day, min(day + length, len(self.market.days)))
            marks = self.marks = Marks(self.market.desk, self.rules, run)
            self.fixed_income = np.zeros((len(self.cash), run.stop - day), np.int64)
            marks.prepare(self.savers.values())
            self.unmarked |= self.savers
        while self.unmarked:
            _, portfolio = self.unmarked.popitem()
            if (values := marks.changed(portfolio)) is not None:
                self.fixed_income[self.rows[portfolio.number]] = values
        return self.fixed_income[:, day - marks.rows.start]

    def _make_room(self, slots: int) -> None:
        rows = 2 * len(self.rows) - len(self.cash) if len(self.rows) > len(self.cash) else 0
        slots = max(0, slots - self.columns.shape[1])
        if rows or slots:
            self.columns = grown(self.columns, rows, slots)
            self.quantities = grown(self.quantities, rows, slots)
            self.cash = grown(self.cash, rows)
            self.base_cents = grown(self.base_cents, rows)
            self.base_growth = grown(self.base_growth, rows)


def grown[T: np.generic](array: NDArray[T], *more: int) -> NDArray[T]:
    """As `np.pad`, whose overhead would be most of the cost of showing one portfolio."""
    larger = np.zeros(
        [size + extra for size, extra in zip(array.shape, more, strict=True)], array.dtype
    )
    larger[tuple(map(slice, array.shape))] = array
    return larger
