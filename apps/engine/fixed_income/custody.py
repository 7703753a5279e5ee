"""B3's fee for keeping Tesouro. It accrues in units too small to round: centavos x basis points."""

from datetime import date

import numpy as np

from apps.engine.history import Integers

UNITS_PER_CENT = 365 * 10_000
YEARLY_BASIS_POINTS = (
    (date.min, 50),
    (date(2003, 1, 1), 40),
    (date(2009, 4, 6), 30),
    (date(2019, 1, 1), 25),
    (date(2022, 1, 1), 20),
)
FREE_LFT_FROM, FREE_LFT_CENTS = date(2020, 8, 1), 10_000_00
HALF_YEARLY_UNTIL, SMALLEST_HALF_YEARLY_CENTS = date(2024, 12, 31), 10_00

_STARTS = np.array([since.toordinal() for since, _ in YEARLY_BASIS_POINTS])
_RATES = np.array([rate for _, rate in YEARLY_BASIS_POINTS])


def free_lft_cents(days: Integers) -> Integers:
    """`days` are ordinals, here and below."""
    return np.where(days >= FREE_LFT_FROM.toordinal(), FREE_LFT_CENTS, 0)


def daily_units(value_cents: Integers, free_cents: Integers | int, days: Integers) -> Integers:
    return (
        np.maximum(value_cents - free_cents, 0)
        * _RATES[np.searchsorted(_STARTS, days, "right") - 1]
    )


def is_collected_in(month: date) -> bool:
    return month.month in (1, 7) and month < HALF_YEARLY_UNTIL
