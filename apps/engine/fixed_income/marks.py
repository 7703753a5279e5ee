"""What each portfolio's fixed income would pay, after tax, over the next run of days.

A run is worked out at once and then only read, so a day that passes costs one array lookup.
"""

import numpy as np

from apps.engine.fixed_income import deposits, holdings
from apps.engine.fixed_income.desk import Desk
from apps.engine.history import Integers
from apps.engine.records import Portfolio
from apps.engine.rules import Rules

RUN_DAYS = 256


class Marks:
    def __init__(self, desk: Desk, rules: Rules, rows: slice) -> None:
        self.desk, self.rules, self.rows = desk, rules, rows
        self._parts: dict[int, dict[object, Integers]] = {}

    def changed(self, portfolio: Portfolio) -> Integers | None:
        """The net values over the run, or None if they are the same as when last asked."""
        known = self._parts.get(portfolio.number, {})
        keys: list[object] = [
            (each.id, each.principal_cents, each.rebased_on, each.terms)
            for each in portfolio.deposits
        ]
        if portfolio.bonds:
            keys.append(
                tuple(
                    (each.bond, each.custody_from, each.custody_units, *each.lots)
                    for each in portfolio.bonds
                )
            )
        if keys == list(known):
            return None
        parts = self._parts[portfolio.number] = {
            key: known[key] if key in known else self._part(portfolio, index)
            for index, key in enumerate(keys)
        }
        return sum(parts.values(), np.zeros(self.rows.stop - self.rows.start, np.int64))

    def _part(self, portfolio: Portfolio, index: int) -> Integers:
        """One deposit, or after the last of them all the bonds."""
        desk, taxed = self.desk, self.rules.taxes
        if index < len(portfolio.deposits):
            days = desk.ordinals[self.rows]
            gross, iof, ir = deposits.values(portfolio.deposits[index], desk.factors, days, taxed)
            return gross - iof - ir
        tables = holdings.values(
            desk, portfolio.bonds, self.rows, taxed=taxed, costs=self.rules.costs
        )
        gross, iof, ir, fee = np.sum(tables, axis=0)
        return gross - iof - ir - fee
