"""Banking days (ANBIMA) and trading days (B3), by rule, so that they need no yearly update."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache

import numpy as np
from numpy.typing import NDArray

FIRST_YEAR, LAST_YEAR = 1986, 2099
NATIONAL_HOLIDAYS = ((1, 1), (4, 21), (5, 1), (9, 7), (10, 12), (11, 2), (11, 15), (12, 25))
DAYS_FROM_EASTER = (-48, -47, -2, 60)  # Carnival, Good Friday, Corpus Christi.
WORLD_CUP_OPENING = date(2014, 6, 12)
TRADED_ON_A_CITY_HOLIDAY = {date(2020, 7, 9), date(2020, 11, 20)}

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
