"""IOF and income tax withheld from fixed income, for many possible days of redemption at once."""

from datetime import date

import numpy as np

from apps.engine.history import Integers

# By calendar days held. Day 0 cannot gain by interest, and is charged as day 1.
IOF_PERCENT = np.array([96, *((30 - day) * 10 // 3 for day in range(1, 31))])
IR_PERMILLE = np.repeat([225, 200, 175, 150], [181, 180, 360, 1])
FLAT_PERMILLE = 200
LAST_FLAT_DAY = date(2004, 12, 31)
LAST_OLD_DEPOSIT, OLD_DEPOSITS_COUNT_FROM = date(2004, 12, 22), date(2004, 7, 1)


def iof_percent(start: date, ends: Integers) -> Integers:
    """`ends` are dates as ordinals, here and below."""
    return IOF_PERCENT.take(ends - start.toordinal(), mode="clip")


def ir_permille(start: date, ends: Integers) -> Integers:
    if start > LAST_FLAT_DAY:
        return IR_PERMILLE.take(ends - start.toordinal(), mode="clip")
    counted_from = OLD_DEPOSITS_COUNT_FROM if start <= LAST_OLD_DEPOSIT else start
    falling = IR_PERMILLE.take(ends - counted_from.toordinal(), mode="clip")
    return np.where(ends <= LAST_FLAT_DAY.toordinal(), FLAT_PERMILLE, falling)


def iof_cents(gain: Integers, gross: Integers, start: date, ends: Integers) -> Integers:
    days = np.clip(ends - start.toordinal(), 1, 30)
    return np.minimum(gain * iof_percent(start, ends), gross * days) // 100


def ir_cents(
    base: Integers, start: date, ends: Integers, gain_through_2004: Integers | int | None = None
) -> Integers:
    permille = ir_permille(start, ends)
    if gain_through_2004 is None:
        return base * permille // 1000
    old = np.minimum(base, np.maximum(gain_through_2004, 0))
    return (old * FLAT_PERMILLE + (base - old) * permille) // 1000


def withhold(
    cost_cents: Integers | int,
    gross: Integers,
    start: date,
    ends: Integers,
    *,
    iof: bool = True,
    ir: bool = True,
    gain_through_2004: Integers | int | None = None,
) -> tuple[Integers, Integers]:
    """IOF and IR. A loss pays nothing and offsets nothing."""
    gain = np.maximum(gross - cost_cents, 0)
    nothing = np.zeros(gain.shape, np.int64)
    is_recent = ends[0] - start.toordinal() < 30
    iof_due = iof_cents(gain, gross, start, ends) if iof and is_recent else nothing
    return iof_due, ir_cents(gain - iof_due, start, ends, gain_through_2004) if ir else nothing
