"""What each portfolio's fixed income would pay, after tax, over the next run of days.

A run is worked out at once and then only read, so a day that passes costs one array lookup.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np
from msgspec.msgpack import encode

from apps.engine.fixed_income import deposits, holdings
from apps.engine.fixed_income.deposits import Deposit
from apps.engine.fixed_income.desk import Desk
from apps.engine.fixed_income.holdings import Lot
from apps.engine.fixed_income.treasury import Bond
from apps.engine.history import Integers
from apps.engine.records import Portfolio
from apps.engine.rules import Rules

RUN_DAYS = 256


class Marks:
    def __init__(self, desk: Desk, rules: Rules, rows: slice) -> None:
        self.desk, self.rules, self.rows = desk, rules, rows
        self._deposits: dict[int, dict[Any, Integers]] = {}
        self._lots: dict[int, dict[Any, Integers]] = {}
        self._seen: dict[int, bytes] = {}
        self._nothing = np.zeros(rows.stop - rows.start, np.int64)

    def prepare(self, portfolios: Iterable[Portfolio]) -> None:
        """A class takes the same offers on the same days, and those are worked out together."""
        alike = defaultdict(list)
        for portfolio in portfolios:
            for each in portfolio.deposits:
                alike[each.terms, each.start, each.rebased_on].append((portfolio.number, each))
        for group in (each for each in alike.values() if len(each) > 1):
            principals = np.array([[each.principal_cents] for _, each in group])
            rows = self._deposit(group[0][1], principals)
            for (number, each), row in zip(group, rows, strict=True):
                self._deposits.setdefault(number, {})[key_of(each)] = row

    def changed(self, portfolio: Portfolio) -> Integers | None:
        """The net values over the run, or None if they are the same as when last asked."""
        number, state = portfolio.number, encode((portfolio.deposits, portfolio.bonds))
        if state == self._seen.get(number):
            return None
        self._seen[number] = state
        held = {key_of(each): (each,) for each in portfolio.deposits}
        parts = self._deposits[number] = reuse(self._deposits.get(number, {}), held, self._deposit)
        total = sum(parts.values(), self._nothing)
        return total + self._bonds(portfolio) if portfolio.bonds else total

    def _bonds(self, portfolio: Portfolio) -> Integers:
        lots = {
            (holding.bond, *each): (holding.bond, *each)
            for holding in portfolio.bonds
            for each in holdings.stacked(holding.lots)
        }
        number = portfolio.number
        self._lots[number] = reuse(self._lots.get(number, {}), lots, self._lot)
        total = sum(self._lots[number].values(), self._nothing)
        if not self.rules.costs:
            return total
        return total - sum(holdings.custody_marks(self.desk, portfolio.bonds, self.rows))

    def _deposit(self, deposit: Deposit, principals: Integers | None = None) -> Integers:
        days, taxed = self.desk.ordinals[self.rows], self.rules.taxes
        gross, iof, ir = deposits.values(deposit, self.desk.factors, days, taxed, principals)
        return gross - iof - ir

    def _lot(self, bond: Bond, before: int, lot: Lot) -> Integers:
        gross, iof, ir = holdings.lot_marks(
            self.desk, bond, before, lot, self.rows, self.rules.taxes
        )
        return gross - iof - ir


def key_of(deposit: Deposit) -> Hashable:
    return deposit.terms, deposit.start, deposit.principal_cents, deposit.rebased_on, deposit.id


def reuse(
    known: dict[Any, Integers],
    wanted: dict[Any, tuple[Any, ...]],
    work_out: Callable[..., Integers],
) -> dict[Any, Integers]:
    """One more deposit costs the work of one, however many there are."""
    return {key: known[key] if key in known else work_out(*what) for key, what in wanted.items()}
