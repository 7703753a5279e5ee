"""The market's rates, as they were known on a day.

A series that has a hole or ends early keeps its last value; `gaps` names every such stand-in.
"""

from bisect import bisect_right
from datetime import date, timedelta
from decimal import Decimal
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import accumulate
from math import prod

from apps.engine.calendar import add_months, banking_days, banking_number
from apps.engine.fixed_income import pricing
from apps.engine.history import Rates
from apps.engine.money import round_half_up, truncate

VNA_BASE = date(2000, 7, 1)
NEW_SAVINGS_RULE = date(2012, 5, 4)
SAVINGS_MONTHLY = Decimal("0.005")
SAVINGS_SELIC_THRESHOLD = Decimal("0.085")
TARGET_OVER_CDI = Decimal("0.001")
STALE_AFTER = timedelta(10)
ZERO = Decimal(0)


class Gap(StrEnum):
    NO_CDI = "no_cdi"
    STALE_CDI = "stale_cdi"
    NO_IPCA = "no_ipca"
    STALE_IPCA = "stale_ipca"
    NO_SELIC = "no_selic"
    NO_SELIC_TARGET = "no_selic_target"
    NO_TR = "no_tr"


def daily_rate(annual: Decimal) -> Decimal:
    return round_half_up((1 + annual) ** (Decimal(1) / 252) - 1, 8)


@lru_cache(1024)
def annual_rate(daily: Decimal) -> Decimal:
    return round_half_up((1 + daily) ** 252 - 1, 4)


class Series:
    def __init__(self, values: dict[date, Decimal]) -> None:
        self.days, self.values = list(values), list(values.values())

    def on(self, day: date) -> Decimal:
        """The latest value up to that day, or zero before the first."""
        found = bisect_right(self.days, day)
        return self.values[found - 1] if found else ZERO

    def age(self, day: date) -> timedelta:
        found = bisect_right(self.days, day)
        return day - self.days[found - 1] if found else timedelta.max

    def began_by(self, day: date) -> bool:
        return bool(self.days) and self.days[0] <= day


class Indexes:
    """Immutable but for its caches, whose entries depend on their keys alone."""

    def __init__(self, rates: Rates) -> None:
        self.cdi, self.selic = Series(rates.cdi), Series(rates.selic)
        self.target, self.ipca, self.tr = map(Series, (rates.selic_target, rates.ipca, rates.tr))
        self.savings_yield = lru_cache(8192)(self._savings_yield)
        self.inflation = lru_cache(512)(self._inflation)

    def gaps(self, day: date) -> list[Gap]:
        has_cdi, month = self.cdi.began_by(day), published_month(day)
        found = {
            Gap.NO_CDI: not has_cdi,
            Gap.STALE_CDI: has_cdi and not self.has_cdi(day),
            Gap.NO_IPCA: not self.ipca.began_by(month),
            Gap.STALE_IPCA: self.ipca.began_by(month) and not self.has_ipca(day),
            Gap.NO_SELIC: has_cdi and self.selic.age(day) > STALE_AFTER,
            Gap.NO_SELIC_TARGET: has_cdi and not self.target.began_by(day),
            Gap.NO_TR: has_cdi and self.tr.age(day) > timedelta(31),
        }
        return [gap for gap, is_so in found.items() if is_so]

    def has_cdi(self, day: date) -> bool:
        return self.cdi.age(day) <= STALE_AFTER

    def has_ipca(self, day: date) -> bool:
        return not self.ipca.age(published_month(day))

    def annual_cdi(self, day: date) -> Decimal:
        return annual_rate(self.cdi.on(day))

    def selic_target(self, day: date) -> Decimal:
        if self.target.began_by(day):
            return self.target.on(day)
        # The Copom moves in quarter points, and the CDI runs just under its target.
        return round_half_up((self.annual_cdi(day) + TARGET_OVER_CDI) * 400, 0) / 400

    def yearly_inflation(self, day: date) -> Decimal:
        return self.inflation(published_month(day))

    def _inflation(self, month: date) -> Decimal:
        """Of the twelve months to this one, or of as many as there are, made yearly."""
        end = bisect_right(self.ipca.days, month)
        months = self.ipca.values[max(0, end - 12) : end] or [ZERO]
        growth = prod((1 + each for each in months), start=Decimal(1))
        return round_half_up(growth ** (Decimal(12) / len(months)) - 1, 4)

    def frozen_at(self, day: date) -> Indexes:
        """A world in which the rates known on that day never change, for projections."""
        monthly = (1 + self.yearly_inflation(day)) ** (Decimal(1) / 12) - 1
        return Indexes(
            Rates(
                cdi={day: self.cdi.on(day)},
                selic={day: self._daily_selic(day)},
                selic_target={day: self.selic_target(day)},
                ipca={published_month(day): round_half_up(monthly, 6)},
                tr={day: self.tr.on(day)},
            )
        )

    def daily_cdi(self, first: int, count: int) -> list[int]:
        """In hundred-millionths, from the banking day that has the number `first`."""
        origin, rates = self._cdi_by_banking_day
        assert first >= origin
        known = rates[first - origin : first - origin + count]
        return known + rates[-1:] * (count - len(known))

    @cached_property
    def _cdi_by_banking_day(self) -> tuple[int, list[int]]:
        first, last = self.cdi.days[0], self.cdi.days[-1] + STALE_AFTER
        days = banking_days(first, last).tolist()
        return banking_number(first), [int(self.cdi.on(day) * 10**8) for day in days]

    def _savings_yield(self, period_start: date, new_rule: bool) -> Decimal:
        monthly, selic = SAVINGS_MONTHLY, self.selic_target(period_start)
        if new_rule and selic <= SAVINGS_SELIC_THRESHOLD:
            monthly = round_half_up((1 + Decimal("0.7") * selic) ** (Decimal(1) / 12) - 1, 6)
        return round_half_up((1 + self.tr.on(period_start)) * (1 + monthly) - 1, 6)

    def _daily_selic(self, day: date) -> Decimal:
        has_selic = self.selic.age(day) <= STALE_AFTER or not self.cdi.began_by(day)
        return (self.selic if has_selic else self.cdi).on(day)

    @cached_property
    def _selic_factors(self) -> tuple[int, list[Decimal], Decimal]:
        known = [VNA_BASE, *self.selic.days[-1:], *self.cdi.days[-1:]]
        days = banking_days(VNA_BASE, max(known) + STALE_AFTER).tolist()
        growth = [1 + self._daily_selic(day) for day in days]
        factors = list(accumulate(growth, pricing.WIDE.multiply, initial=Decimal(1)))
        return banking_number(VNA_BASE), factors, growth[-1]

    def lft_vna(self, day: date) -> Decimal:
        """The official figure if the series reaches back to July 2000; else 1,000 at its start."""
        origin, factors, last_growth = self._selic_factors
        days = max(0, banking_number(day) - origin)
        known = min(days, len(factors) - 1)
        return truncate(1000 * round_half_up(factors[known] * last_growth ** (days - known), 16), 6)

    @cached_property
    def _ipca_factors(self) -> list[Decimal]:
        count = max(1, months_between(VNA_BASE, max(self.ipca.days, default=VNA_BASE)) + 1)
        growth = (1 + self.ipca.on(add_months(VNA_BASE, month)) for month in range(count))
        return list(accumulate(growth, pricing.WIDE.multiply, initial=Decimal(1)))

    def ntn_b_vna(self, day: date) -> Decimal:
        """Between two 15ths, the last published IPCA stands in for the market's projection."""
        factors, month = self._ipca_factors, published_month(day)
        months, latest = max(0, months_between(VNA_BASE, month) + 1), self.ipca.on(month)
        known = min(months, len(factors) - 1)
        factor = factors[known] * (1 + latest) ** (months - known)
        return pricing.ntn_b_vna(truncate(1000 * truncate(factor, 16), 6), day, latest)


def published_month(day: date) -> date:
    """The latest month whose IPCA is surely out: IBGE publishes before the next month's 15th."""
    return add_months(day.replace(day=1), -1 if day.day >= 15 else -2)


def months_between(first: date, last: date) -> int:
    return (last.year - first.year) * 12 + last.month - first.month
