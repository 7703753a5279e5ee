"""Who is to be paid what on each day, so that a payday touches nothing that is due later."""

from datetime import date
from heapq import heappop, heappush
from itertools import count
from operator import itemgetter

from apps.engine.records import Receivable


class Paydays:
    """An index of the portfolios' own receivables. It is rebuilt from them, and never stored."""

    def __init__(self) -> None:
        self._heap: list[tuple[date, int, list[int], list[Receivable]]] = []
        self._turns = count()

    def add(self, rows: list[int], owed: list[Receivable]) -> None:
        """One receivable for the portfolio in each of the valuation's rows, all due on one day."""
        heappush(self._heap, (owed[0].due, next(self._turns), rows, owed))

    def take(self, day: date) -> tuple[list[int], list[Receivable]]:
        """All that is due by that day, in the order in which it was earned."""
        due = []
        while self._heap and self._heap[0][0] <= day:
            due.append(heappop(self._heap))
        rows: list[int] = []
        owed: list[Receivable] = []
        for _, _, some_rows, theirs in sorted(due, key=itemgetter(1)):
            rows += some_rows
            owed += theirs
        return rows, owed
