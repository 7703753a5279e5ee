"""Inflation wanders, and a central bank chases it."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate

import numpy as np
from numpy.random import Generator

from apps.engine.calendar import Days, banking_days
from apps.engine.history import Rates
from apps.engine.money import round_half_up
from apps.market.quotes import Floats

YEAR = 252
USUAL_INFLATION, USUAL_REAL_RATE = 0.05, 0.045
INFLATION_MEMORY_YEARS = 1.7
STEP = Decimal("0.0025")
CDI_UNDER_TARGET = Decimal("0.001")
BANKING_DAYS_BETWEEN_MEETINGS = 32
TR_IS_ZERO_UP_TO = Decimal("0.085")


@dataclass(frozen=True, slots=True)
class Economy:
    """The published rates and, by banking day, the yearly figures behind them."""

    rates: Rates
    days: Days
    inflation: Floats
    wanted: Floats  # Where the central bank is heading.
    cdi: Floats


def generate_economy(rng: Generator, first: date, last: date) -> Economy:
    first = date(first.year - 1, first.month, 1)  # So that twelve months of inflation can be shown.
    days = banking_days(first, last)
    inflation = USUAL_INFLATION + wander(rng, len(days), 0.018, INFLATION_MEMORY_YEARS)
    wanted = np.maximum(0.02, USUAL_REAL_RATE + inflation + 0.6 * (inflation - USUAL_INFLATION))
    rates, cdi = Rates(ipca=_ipca(rng, days, inflation)), np.empty(len(days))
    steps = round(wanted[0] / float(STEP))
    for meeting in range(0, len(days), BANKING_DAYS_BETWEEN_MEETINGS):
        term = slice(meeting, meeting + BANKING_DAYS_BETWEEN_MEETINGS)
        steps += max(-4, min(4, round((wanted[meeting] / float(STEP) - steps) / 4)))
        _hold(rates, steps * STEP, days[term].tolist())
        cdi[term] = float(steps * STEP - CDI_UNDER_TARGET)
    return Economy(rates, days, inflation, wanted, cdi)


def wander(rng: Generator, count: int, deviation: float, memory_years: float) -> Floats:
    """A daily series that drifts back to zero."""
    kept = float(np.exp(-1 / (YEAR * memory_years)))
    shocks = rng.normal(0, deviation, count)
    shocks[1:] *= (1 - kept**2) ** 0.5
    return np.array(list(accumulate(shocks.tolist(), lambda level, shock: kept * level + shock)))


def _ipca(rng: Generator, days: Days, inflation: Floats) -> dict[date, Decimal]:
    months, firsts = np.unique(days.astype("M8[M]"), return_index=True)
    points = np.rint(1e4 * (inflation[firsts] / 12 + rng.normal(0, 0.002, len(months))))
    return {
        month: Decimal(int(value)).scaleb(-4)
        for month, value in zip(months.tolist(), points, strict=True)
    }


def _hold(rates: Rates, target: Decimal, term: list[date]) -> None:
    daily = Decimal((1 + float(target - CDI_UNDER_TARGET)) ** (1 / YEAR) - 1)
    by_day = dict.fromkeys(term, round_half_up(daily, 8))
    rates.cdi.update(by_day)
    rates.selic.update(by_day)
    rates.selic_target[term[0]] = target
    tr = round_half_up(max(Decimal(0), target - TR_IS_ZERO_UP_TO) / 30, 6)
    since = next(reversed(rates.tr), term[0] - timedelta(1))
    rates.tr.update({since + timedelta(n): tr for n in range(1, (term[-1] - since).days + 1)})
