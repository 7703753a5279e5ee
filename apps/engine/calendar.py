"""Banking days (ANBIMA) and trading days (B3), by rule, so that they need no yearly update."""

from array import array
from bisect import bisect_right
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

FIRST_YEAR, LAST_YEAR = 1986, 2099
NATIONAL_HOLIDAYS = ((1, 1), (4, 21), (5, 1), (9, 7), (10, 12), (11, 2), (11, 15), (12, 25))
DAYS_FROM_EASTER = (-48, -47, -2, 60)  # Carnival, Good Friday, Corpus Christi.
WORLD_CUP_OPENING = date(2014, 6, 12)
TRADED_ON_A_CITY_HOLIDAY = {date(2020, 7, 9), date(2020, 11, 20)}
NOVEMBER_20_WAS_ANNOUNCED = date(2023, 12, 26)
SHARES_SETTLE_IN_TWO_DAYS = date(2019, 5, 27)
EPOCH = date(1970, 1, 1).toordinal()  # Of numpy's dates.
FIRST_ORDINAL = date(FIRST_YEAR, 1, 1).toordinal()

type Days = NDArray[np.datetime64]


def easter(year: int) -> date:
    """The Gregorian computus."""
    cycle, (century, year_of_century) = year % 19, divmod(year, 100)
    moon = (19 * cycle + century - century // 4 - (8 * century + 13) // 25 + 15) % 30
    week = (32 + 2 * (century % 4) + 2 * (year_of_century // 4) - moon - year_of_century % 4) % 7
    return date(year, 3, 22) + timedelta(moon + week - 7 * ((cycle + 11 * moon + 22 * week) // 451))


def last_weekday(year: int) -> date:
    new_years_eve = date(year, 12, 31)
    return new_years_eve - timedelta(max(0, new_years_eve.weekday() - 4))


def banking_holidays(year: int) -> Iterator[date]:
    yield from (date(year, month, day) for month, day in NATIONAL_HOLIDAYS)
    yield from (easter(year) + timedelta(days) for days in DAYS_FROM_EASTER)
    if year >= 2024:
        yield date(year, 11, 20)


def exchange_holidays(year: int) -> set[date]:
    closed = {*banking_holidays(year), date(year, 12, 24), last_weekday(year)}
    if year == WORLD_CUP_OPENING.year:
        closed.add(WORLD_CUP_OPENING)
    if year <= 2021:
        closed |= {date(year, 1, 25), date(year, 7, 9)}
    if 2006 <= year <= 2021:
        closed.add(date(year, 11, 20))
    return closed - TRADED_ON_A_CITY_HOLIDAY


@cache
def banking_calendar() -> np.busdaycalendar:
    years = range(FIRST_YEAR, LAST_YEAR + 1)
    return np.busdaycalendar(holidays=[day for year in years for day in banking_holidays(year)])


@cache
def trading_calendar() -> np.busdaycalendar:
    years = range(FIRST_YEAR, LAST_YEAR + 1)
    return np.busdaycalendar(holidays=[day for year in years for day in exchange_holidays(year)])


def is_banking_day(day: date) -> bool:
    return bool(np.is_busday(day, busdaycal=banking_calendar()))


def is_trading_day(day: date) -> bool:
    return bool(np.is_busday(day, busdaycal=trading_calendar()))


def banking_days(first: date, last: date) -> Days:
    """Both ends included."""
    return _open_days(first, last, banking_calendar())


def trading_days(first: date, last: date) -> Days:
    """Both ends included."""
    return _open_days(first, last, trading_calendar())


def _open_days(first: date, last: date, calendar: np.busdaycalendar) -> Days:
    days = np.arange(np.datetime64(first), np.datetime64(last + timedelta(1)))
    return days[np.is_busday(days, busdaycal=calendar)]


@cache
def _banking_days_before() -> array[int]:
    """A running count for each calendar day, which makes du a subtraction."""
    days = np.arange(np.datetime64(date(FIRST_YEAR, 1, 1)), np.datetime64(date(LAST_YEAR, 12, 31)))
    return array("i", [0, *np.is_busday(days, busdaycal=banking_calendar()).cumsum().tolist()])


def banking_number(day: date) -> int:
    """How many banking days the calendar has before this day."""
    return _banking_days_before()[day.toordinal() - FIRST_ORDINAL]


def banking_numbers(ordinals: NDArray[np.int64]) -> NDArray[np.int32]:
    return np.frombuffer(_banking_days_before(), np.int32)[ordinals - FIRST_ORDINAL]


def count_banking_days(start: date, end: date) -> int:
    """The market's "du": start included, end excluded."""
    return banking_number(end) - banking_number(start)


def count_banking_days_as_known(start: date, end: date) -> int:
    """du on the calendar that priced bonds at `start`."""
    days = count_banking_days(start, end)
    if start < NOVEMBER_20_WAS_ANNOUNCED:
        days += bisect_right(_weekday_november_20s(), end - timedelta(1))
    return days


@cache
def _weekday_november_20s() -> list[date]:
    days = (date(year, 11, 20) for year in range(2024, LAST_YEAR + 1))
    return [day for day in days if day.weekday() < 5]


@lru_cache(4096)
def add_banking_days(day: date, count: int) -> date:
    """A closed day first moves to the next banking day."""
    return np.busday_offset(day, count, "forward", busdaycal=banking_calendar()).item()


@lru_cache(4096)
def add_trading_days(day: date, count: int) -> date:
    """A closed day first moves to the next trading day."""
    return np.busday_offset(day, count, "forward", busdaycal=trading_calendar()).item()


@lru_cache(16384)
def add_months(day: date, count: int) -> date:
    """A day that the month lacks becomes its last."""
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


@lru_cache(256)
def share_settlement(trade_date: date) -> date:
    return add_trading_days(trade_date, 2 if trade_date >= SHARES_SETTLE_IN_TWO_DAYS else 3)


@lru_cache(1024)
def darf_due(month: date) -> date:
    """The next month's last banking day, but never the year's last weekday."""
    due = add_banking_days(add_months(month.replace(day=1), 2), -1)
    return add_banking_days(due, -1) if due == last_weekday(due.year) else due


def in_force[T](rules: tuple[tuple[date, T], ...], day: date) -> T:
    """Reads a table of (first day, value) in rising order. The first row also holds before."""
    return next((value for since, value in reversed(rules) if since <= day), rules[0][1])
