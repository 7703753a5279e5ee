"""Bank products: what a deposit is worth, and what redeeming it pays.

A deposit keeps only its terms and principal. Its value is a function of the day, so time
passing changes nothing that is stored.
"""

from datetime import date, timedelta
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

import msgspec
import numpy as np

from apps.engine.calendar import EPOCH, add_months, banking_number, banking_numbers, in_force
from apps.engine.fixed_income.factors import Factors, Indexer, applied
from apps.engine.fixed_income.indexes import NEW_SAVINGS_RULE
from apps.engine.history import Integers
from apps.engine.tax.redemption import LAST_FLAT_DAY, withhold


class Product(StrEnum):
    CDB = "CDB"
    LCI = "LCI"
    LCA = "LCA"
    POUPANCA = "POUPANCA"

    @property
    def label(self) -> str:
        return "Poupança" if self is Product.POUPANCA else self.value


NO_IR_FROM = {Product.LCI: date(2005, 1, 1), Product.LCA: date(2006, 1, 1)}
LCA_PAYS_NO_IOF_FROM, LCA_COVERED_FROM = date(2011, 5, 1), date(2013, 5, 23)
# (Months, days) before which there is no redemption, by the date of issue.
MINIMUM_TERM = {
    Product.LCI: (
        (date.min, (0, 60)),
        (date(2015, 5, 29), (0, 90)),
        (date(2024, 2, 2), (12, 0)),
        (date(2024, 8, 22), (9, 0)),
        (date(2025, 5, 22), (6, 0)),
    ),
    Product.LCA: (
        (date.min, (0, 0)),
        (date(2015, 5, 29), (0, 90)),
        (date(2024, 2, 2), (9, 0)),
        (date(2025, 5, 22), (6, 0)),
    ),
}
INFLATION_LINKED_MONTHS = {Product.LCI: 36, Product.LCA: 12}
FGC_LIMIT_CENTS = (
    (date.min, 20_000_00),
    (date(2006, 9, 1), 60_000_00),
    (date(2010, 12, 1), 70_000_00),
    (date(2013, 5, 23), 250_000_00),
)
FGC_CEILING_FROM, FGC_CEILING_CENTS = date(2017, 12, 1), 1_000_000_00


class Terms(msgspec.Struct, frozen=True, array_like=True, cache_hash=True):
    product: Product
    indexer: Indexer
    rate: Decimal  # A fraction: 110% of the CDI is 1.10, and 12% a year is 0.12.
    issuer: str = ""
    maturity: date | None = None
    liquid_from: date | None = None  # None: at any time.


class Deposit(msgspec.Struct, array_like=True):
    id: int
    terms: Terms
    start: date
    principal_cents: int
    rebased_on: date | None = None  # Poupança: the anniversary before its last withdrawal.

    @property
    def label(self) -> str:
        """Its name in the ledger. It holds no date, which would give a blind match away."""
        return f"{self.terms.product.label} #{self.id}"

    def is_liquid(self, day: date) -> bool:
        return self.terms.liquid_from is None or self.terms.liquid_from <= day


class Payout(NamedTuple):
    """What a redemption, a sale or a coupon pays."""

    cost_cents: int
    gross_cents: int
    iof_cents: int = 0
    ir_cents: int = 0
    custody_cents: int = 0

    @property
    def net_cents(self) -> int:
        return self.gross_cents - self.iof_cents - self.ir_cents - self.custody_cents


def ordinals(*days: date) -> Integers:
    return np.array([day.toordinal() for day in days])


def earliest_redemption(product: Product, indexer: Indexer, issued: date) -> date:
    if product not in MINIMUM_TERM:
        return issued
    if indexer is Indexer.IPCA:
        return add_months(issued, INFLATION_LINKED_MONTHS[product])
    months, days = in_force(MINIMUM_TERM[product], issued)
    return add_months(issued, months) + timedelta(days)


def is_covered(product: Product, day: date) -> bool:
    return product is not Product.LCA or day >= LCA_COVERED_FROM


def pays_ir(product: Product, day: date) -> bool:
    return product is not Product.POUPANCA and day < NO_IR_FROM.get(product, date.max)


def pays_iof(product: Product, day: date) -> bool:
    if product is Product.LCA:
        return day < LCA_PAYS_NO_IOF_FROM
    return product is not Product.POUPANCA


def savings_start(deposit: Deposit) -> date:
    """Its anniversaries fall on this day of each later month."""
    day = deposit.rebased_on or deposit.start
    return add_months(day.replace(day=1), 1) if day.day > 28 else day


def anniversaries(deposit: Deposit, days: Integers) -> Integers:
    """How many have passed on each day."""
    start = savings_start(deposit)
    months = (days - (EPOCH + start.day - 1)).astype("M8[D]").astype("M8[M]").astype(np.int64)
    return np.maximum(months - (12 * (start.year - 1970) + start.month - 1), 0)


def gross_values(
    deposit: Deposit, factors: Factors, days: Integers, cents: Integers | int
) -> Integers:
    """`days` are ordinals in rising order."""
    terms = deposit.terms
    if terms.indexer is Indexer.SAVINGS:
        opening = (savings_start(deposit), deposit.start >= NEW_SAVINGS_RULE)
        months = anniversaries(deposit, days)
        if isinstance(cents, int):
            return factors.savings(cents, *opening, months)
        return np.stack([factors.savings(each, *opening, months) for (each,) in cents.tolist()])
    dus = (banking_numbers(days) - banking_number(deposit.start)).astype(np.int64)
    return applied(*factors.over(terms.indexer, terms.rate, deposit.start, dus), cents)


def values(
    deposit: Deposit,
    factors: Factors,
    days: Integers,
    taxed: bool,
    principals: Integers | None = None,
) -> tuple[Integers, Integers, Integers]:
    """Gross, IOF and IR if it were redeemed on each day. It accrues only from start to maturity.

    A column of `principals` gives a row for each, as for deposits that differ in nothing else.
    """
    product, maturity = deposit.terms.product, deposit.terms.maturity
    cents = deposit.principal_cents if principals is None else principals
    days = np.minimum(
        np.maximum(days, deposit.start.toordinal()), (maturity or date.max).toordinal()
    )
    gross, old_gain = gross_values(deposit, factors, days, cents), None
    if deposit.start <= LAST_FLAT_DAY:
        old_gain = gross_values(deposit, factors, ordinals(LAST_FLAT_DAY), cents) - cents
    iof, ir = withhold(
        cents,
        gross,
        deposit.start,
        days,
        iof=taxed and pays_iof(product, deposit.start),
        ir=taxed and pays_ir(product, deposit.start),
        gain_through_2004=old_gain,
    )
    return gross, iof, ir


def payout(deposit: Deposit, factors: Factors, day: date, taxed: bool) -> Payout:
    amounts = values(deposit, factors, ordinals(day), taxed)
    return Payout(deposit.principal_cents, *(int(each[0]) for each in amounts))


def redeem(
    deposit: Deposit, factors: Factors, day: date, taxed: bool, gross_cents: int | None = None
) -> Payout:
    """Takes all, or the least principal that pays `gross_cents`, out of the deposit."""
    whole = payout(deposit, factors, day, taxed)
    if gross_cents is None or gross_cents >= whole.gross_cents:
        deposit.principal_cents = 0
        return whole
    if deposit.terms.indexer is Indexer.SAVINGS:
        # A month pays on its lowest balance, so what stays counts as there since the anniversary.
        passed = anniversaries(deposit, ordinals(day)).item()
        deposit.rebased_on = add_months(savings_start(deposit), passed)
        deposit.principal_cents = whole.gross_cents - gross_cents
        return Payout(gross_cents, gross_cents)
    principal = -(-deposit.principal_cents * gross_cents // whole.gross_cents)
    part = payout(msgspec.structs.replace(deposit, principal_cents=principal), factors, day, taxed)
    deposit.principal_cents -= principal
    return part
