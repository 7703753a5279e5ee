"""Inflation wanders, and a central bank chases it."""

from datetime import date, timedelta
from decimal import Decimal

import numpy as np

from apps.engine.calendar import banking_days
from apps.engine.history import Rates
from apps.engine.money import round_half_up

USUAL_INFLATION, USUAL_REAL_RATE = 0.05, 0.045
STEP = Decimal("0.0025")
CDI_UNDER_TARGET = Decimal("0.001")
BANKING_DAYS_BETWEEN_MEETINGS = 32
TR_IS_ZERO_UP_TO = Decimal("0.085")


def generate_rates(rng: np.random.Generator, first: date, last: date) -> Rates:
    rates = Rates()
    first = date(first.year - 1, first.month, 1)  # So that twelve months of inflation can be shown.
    trend = _inflation(rng, first, last, rates)
    days = banking_days(first, last).tolist()
    steps = _wanted_steps(trend[first])
    for meeting in range(0, len(days), BANKING_DAYS_BETWEEN_MEETINGS):
        term = days[meeting : meeting + BANKING_DAYS_BETWEEN_MEETINGS]
        distance = _wanted_steps(trend[term[0].replace(day=1)]) - steps
        steps += max(-4, min(4, round(distance / 4)))
        _hold(rates, steps * STEP, term)
    return rates


def _inflation(
    rng: np.random.Generator, first: date, last: date, rates: Rates
) -> dict[date, float]:
    """Fills in the IPCA, and gives the yearly trend behind it."""
    trend, level = {}, rng.normal(USUAL_INFLATION, 0.015)
    for month in np.arange(np.datetime64(first, "M"), np.datetime64(last, "M") + 1).tolist():
        level += 0.05 * (USUAL_INFLATION - level) + rng.normal(0, 0.006)
        trend[month] = level
        rates.ipca[month] = Decimal(round((level / 12 + rng.normal(0, 0.002)) * 1e4)).scaleb(-4)
    return trend


def _wanted_steps(inflation: float) -> int:
    wanted = USUAL_REAL_RATE + inflation + 0.6 * (inflation - USUAL_INFLATION)
    return round(max(0.02, wanted) / float(STEP))


def _hold(rates: Rates, target: Decimal, term: list[date]) -> None:
    daily = Decimal((1 + float(target - CDI_UNDER_TARGET)) ** (1 / 252) - 1)
    by_day = dict.fromkeys(term, round_half_up(daily, 8))
    rates.cdi.update(by_day)
    rates.selic.update(by_day)
    rates.selic_target[term[0]] = target
    tr = round_half_up(max(Decimal(0), target - TR_IS_ZERO_UP_TO) / 30, 6)
    since = next(reversed(rates.tr), term[0] - timedelta(1))
    rates.tr.update({since + timedelta(n): tr for n in range(1, (term[-1] - since).days + 1)})
