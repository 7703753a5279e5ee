"""When each portfolio next needs something done, so that a day visits only those that do."""

from array import array
from datetime import date

import numpy as np

from apps.engine.records import Portfolio


class Agenda:
    """A day that is too early does no harm, so it is not stored: every portfolio starts as due."""

    def __init__(self, rows: dict[int, int]) -> None:
        self._rows = rows  # By the portfolio's number.
        self._ordinals = array("i")

    def add_row(self) -> None:
        self._ordinals.append(0)

    def put(self, portfolio: Portfolio, day: date) -> None:
        self._ordinals[self._rows[portfolio.number]] = day.toordinal()

    def bring_forward(self, portfolio: Portfolio, day: date) -> None:
        row, ordinal = self._rows[portfolio.number], day.toordinal()
        if ordinal < self._ordinals[row]:
            self._ordinals[row] = ordinal

    def due(self, day: date) -> list[int]:
        """Their rows."""
        return (np.frombuffer(self._ordinals, np.intc) <= day.toordinal()).nonzero()[0].tolist()
