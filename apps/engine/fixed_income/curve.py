"""The model of yields, for banks' offers and for bonds that the market has no price of.

A yield starts at the rate of the day and leans toward a long-run level as the term grows. It
reads nothing later than the day.
"""

from datetime import date
from decimal import Decimal

from apps.engine.fixed_income.indexes import Indexes
from apps.engine.money import round_half_up

LONG_RUN_NOMINAL, NOMINAL_HALFWAY_DAYS = Decimal("0.11"), 3 * 365
LONG_RUN_REAL, REAL_HALFWAY_DAYS = Decimal("0.055"), 2 * 365
LOWEST_REAL = Decimal("0.005")


def lean(short: Decimal, long: Decimal, days: int, halfway_days: int) -> Decimal:
    days = max(0, days)
    return round_half_up(short + (long - short) * days / (days + halfway_days), 4)


def nominal_yield(indexes: Indexes, day: date, maturity: date) -> Decimal:
    term = (maturity - day).days
    return lean(indexes.annual_cdi(day), LONG_RUN_NOMINAL, term, NOMINAL_HALFWAY_DAYS)


def real_yield(indexes: Indexes, day: date, maturity: date) -> Decimal:
    short = (1 + indexes.annual_cdi(day)) / (1 + indexes.yearly_inflation(day)) - 1
    return max(LOWEST_REAL, lean(short, LONG_RUN_REAL, (maturity - day).days, REAL_HALFWAY_DAYS))
