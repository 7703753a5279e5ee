"""How much one real in a bank product has become, by whole numbers.

Factors advance by one multiplication a day, in blocks that every deposit on the same terms
shares. A block depends only on its terms and its place, never on when it was asked for.
"""

from array import array
from collections.abc import Callable, Sequence
from datetime import date
from decimal import ROUND_UP, Context, Decimal
from enum import StrEnum
from functools import lru_cache, partial

import numpy as np

from apps.engine.calendar import add_months, banking_number, count_banking_days
from apps.engine.fixed_income.indexes import Indexes, published_month
from apps.engine.fixed_income.pricing import last_fifteenth
from apps.engine.history import Integers

BLOCK_DAYS = 64
E8, E9, E16, E17, E32 = 10**8, 10**9, 10**16, 10**17, 10**32
BITS = 110  # About 33 decimal places, in binary, since a shift is far quicker than a division.
# Errors lean upward, so that a power which ends exactly on a half still rounds up.
UPWARD = Context(prec=48, rounding=ROUND_UP)


class Indexer(StrEnum):
    CDI_PERCENT = "cdi_percent"
    CDI_SPREAD = "cdi_spread"
    PREFIXED = "prefixed"
    IPCA = "ipca"
    SAVINGS = "savings"


@lru_cache(4096)
def _root(rate: Decimal, days: int) -> Decimal:
    return UPWARD.power(1 + rate, UPWARD.divide(1, days))


@lru_cache(4096)
def _fixed_block(rate: Decimal, block: int) -> Sequence[int]:
    """R9((1 + rate) ^ (du / 252)), in billionths."""
    root = _root(rate, 252)
    step = int(UPWARD.scaleb(root, 32)) + 1
    product = int(UPWARD.scaleb(UPWARD.power(root, block * BLOCK_DAYS), 32)) + 1
    factors, unit = array("q"), E32 // E9
    for _ in range(BLOCK_DAYS):
        factors.append((product + unit // 2) // unit)
        product = product * step // E32 + 1
    return factors


def _pick(block_at: Callable[[int], Sequence[int]], dus: Integers) -> Integers:
    first, last = dus.item(0) // BLOCK_DAYS, dus.item(-1) // BLOCK_DAYS
    run = np.concatenate([block_at(block) for block in range(first, last + 1)])
    return run[dus - first * BLOCK_DAYS]


def exact_product(factors: Integers, other: Integers | int) -> Integers:
    """In Python's own integers where 64 bits could overflow."""
    largest = other if isinstance(other, int) else int(other.max())
    return (factors if int(factors.max()) * largest < 2**62 else factors.astype(object)) * other


def applied(factors: Integers, scale: int, cents: Integers | int) -> Integers:
    """Truncated. Inflation's seventeen places go in two halves, to stay within 64 bits."""
    if scale == E17 and factors.dtype != object and np.max(cents) < E9:
        high, low = np.divmod(factors, E9)
        return (high * cents + low * cents // E9) // E8
    return (exact_product(factors, cents) // scale).astype(np.int64, copy=False)


class Factors:
    def __init__(self, indexes: Indexes) -> None:
        self.indexes = indexes
        self._cdi_block = lru_cache(16384)(self._compute_cdi_block)
        self._ipca_block = lru_cache(8192)(self._compute_ipca_block)
        self._ipca_period = lru_cache(1024)(self._compute_ipca_period)
        self._savings_block = lru_cache(8192)(self._compute_savings_block)
        self._savings_yields = lru_cache(1024)(self._compute_savings_yields)

    def over(
        self, indexer: Indexer, rate: Decimal, start: date, dus: Integers
    ) -> tuple[Integers, int]:
        """The factors after each count of banking days (in rising order), and their scale."""
        if indexer is Indexer.CDI_PERCENT:
            return self._of_cdi(rate, start, dus), E8
        fixed = _pick(partial(_fixed_block, rate), dus)
        if indexer is Indexer.PREFIXED:
            return fixed, E9
        if indexer is Indexer.CDI_SPREAD:
            cdi = self._of_cdi(Decimal(1), start, dus)
            return (exact_product(cdi, fixed) + E8 // 2) // E8, E9
        assert indexer is Indexer.IPCA
        inflation = _pick(lambda block: self._ipca_block(start, block)[0], dus)
        return exact_product(inflation, fixed), E17

    def savings(self, cents: int, start: date, new_rule: bool, months: Integers) -> Integers:
        """Poupança truncates its balance each month, so this gives balances and not factors."""
        return _pick(lambda block: self._savings_block(cents, start, new_rule, block)[0], months)

    def _compute_savings_block(
        self, cents: int, start: date, new_rule: bool, block: int
    ) -> tuple[Sequence[int], int]:
        balance = self._savings_block(cents, start, new_rule, block - 1)[1] if block else cents
        balances = array("q")
        for millionths in self._savings_yields(start, new_rule, block):
            balances.append(balance)
            balance += balance * millionths // 10**6
        return balances, balance

    def _compute_savings_yields(self, start: date, new_rule: bool, block: int) -> list[int]:
        months = range(block * BLOCK_DAYS, (block + 1) * BLOCK_DAYS)
        yields = (self.indexes.savings_yield(add_months(start, each), new_rule) for each in months)
        return [int(each * 10**6) for each in yields]

    def _of_cdi(self, share: Decimal, start: date, dus: Integers) -> Integers:
        first, millionths = banking_number(start), int(share * 10**6)
        return _pick(lambda block: self._cdi_block(millionths, first, block)[0], dus)

    def _compute_cdi_block(self, share: int, first: int, block: int) -> tuple[Sequence[int], int]:
        """R8 of a product that is T16 each day; also the product that the next block starts on."""
        product = self._cdi_block(share, first, block - 1)[1] if block else E16
        factors, one = array("q"), 10**14
        for rate in self.indexes.daily_cdi(first + block * BLOCK_DAYS, BLOCK_DAYS):
            factors.append((product + 50_000_000) // E8)
            product = product * (one + rate * share) // one
        return factors, product

    def _compute_ipca_block(self, start: date, block: int) -> tuple[Sequence[int], int, date]:
        """T8 of the inflation earned. From one 15th to the next it is spread over the du."""
        product, period = E8 << BITS, last_fifteenth(start)
        if block:
            _, product, period = self._ipca_block(start, block - 1)
        factors, first = array("q"), banking_number(start) + block * BLOCK_DAYS
        while len(factors) < BLOCK_DAYS:
            end, powers = self._ipca_period(period)
            days = min(banking_number(end) - first, BLOCK_DAYS) - len(factors)
            factors.extend([product * power >> 2 * BITS for power in powers[:days]])
            product = (product * powers[days] >> BITS) + 1
            if len(factors) < BLOCK_DAYS:
                period = end
        return factors, product, period

    def _compute_ipca_period(self, fifteenth: date) -> tuple[date, list[int]]:
        """The next 15th, and the inflation of each count of banking days until then."""
        end, ipca = add_months(fifteenth, 1), self.indexes.ipca.on(published_month(fifteenth))
        days = count_banking_days(fifteenth, end)
        step, powers = int(UPWARD.multiply(_root(ipca, days), 1 << BITS)) + 1, [1 << BITS]
        for _ in range(days):
            powers.append((powers[-1] * step >> BITS) + 1)
        return end, powers
