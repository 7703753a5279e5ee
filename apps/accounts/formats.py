"""Numbers and dates as each language writes and types them. static/kit/format.js is its twin."""

import re
from collections.abc import Callable
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from typing import Any, NamedTuple

from babel import Locale, dates, numbers
from django.utils.translation import get_language, to_locale

type Number = Decimal | int | float | str

DASH, MINUS = "–", "−"
MAX_PRICE_PLACES = 6
MAX_TYPED_CHARS = 40


class Style(NamedTuple):
    locale: Locale
    signs: dict[int, str]  # From the separators that Python writes to this language's.
    currency: str
    typed: re.Pattern[str]
    group: str
    day_first: bool


@cache
def _style(language: str) -> Style:
    locale = Locale.parse(to_locale(language))
    point, group = numbers.get_decimal_symbol(locale), numbers.get_group_symbol(locale)
    whole = rf"[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+|\d*"
    return Style(
        locale=locale,
        signs=str.maketrans({".": point, ",": group}),
        currency=numbers.format_currency(0, "BRL", locale=locale).partition("0")[0],
        typed=re.compile(rf"([-+{MINUS}]?)(?:R\$)?\s*({whole})(?:[{point}](\d*))?", re.ASCII),
        group=group,
        day_first=locale.date_formats["short"].pattern.startswith("d"),
    )


def style() -> Style:
    return _style(get_language() or "en")


def _write(
    value: Number | None, places: int, *, prefix: str = "", plus: str = "", scale: int = 0
) -> str:
    if value is None or value == "" or not (exact := Decimal(str(value))).is_finite():
        return DASH
    rounded = exact.scaleb(scale).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
    sign = MINUS if rounded < 0 else plus if rounded > 0 else ""
    digits = f"{abs(rounded):,f}".translate(style().signs)
    return f"{sign}{prefix}{digits}{'%' if scale else ''}"


def number(value: Number | None, places: int = 0) -> str:
    return _write(value, places)


def money(reais: Number | None) -> str:
    return _write(reais, 2, prefix=style().currency)


def signed_money(reais: Number | None) -> str:
    return _write(reais, 2, prefix=style().currency, plus="+")


def price(value: Number | None) -> str:
    """Two decimal places, or as many more as the price has."""
    places = len(f"{Decimal(str(value or 0)):f}".partition(".")[2].rstrip("0"))
    return _write(value, min(max(places, 2), MAX_PRICE_PLACES))


def short_price(value: Number | None) -> str:
    """For an average, or a list of quotes: to the centavo, or to four places under a real."""
    return _write(value, 4 if 0 < abs(Decimal(str(value or 0))) < 1 else 2)


def percent(fraction: Number | None, places: int = 2) -> str:
    return _write(fraction, places, scale=2)


def signed_percent(fraction: Number | None, places: int = 2) -> str:
    return _write(fraction, places, plus="+", scale=2)


def _write_date(value: date | str | None, pattern: str) -> str:
    if not value:
        return DASH
    when = date.fromisoformat(value[:10]) if isinstance(value, str) else value
    return dates.format_date(when, pattern, style().locale)


def day(value: date | str | None) -> str:
    return _write_date(value, "dd/MM/y" if style().day_first else "medium")


def month(value: date | str | None) -> str:
    return _write_date(value, "MMMM 'de' y" if style().day_first else "MMMM y")


def weekday(value: date | str | None) -> str:
    return _write_date(value, "EEEE")


def trend(written: str) -> str:
    """Goes by what is shown, so that 0.00% is never called a gain."""
    return {"+": "up", MINUS: "down"}.get(written[:1], "flat")


FORMATS: dict[str, Callable[[Any], str]] = {
    "text": lambda value: "" if value is None else str(value),
    "number": number,
    "money": money,
    "price": price,
    "short_price": short_price,
    "percent": percent,
    "gain": signed_money,
    "gain_percent": signed_percent,
    "day": day,
    "month": month,
    "weekday": weekday,
}


def parse_number(text: str) -> Decimal | None:
    """Strict: in Portuguese "12.5" is no number, since it could pass for 125."""
    text = text.replace("\xa0", " ").strip()
    found = style().typed.fullmatch(text) if len(text) <= MAX_TYPED_CHARS else None
    if not found or not (found[2] or found[3]):
        return None
    sign = "-" if found[1] in ("-", MINUS) else ""
    return Decimal(f"{sign}{found[2].replace(style().group, '') or 0}.{found[3] or ''}")


def parse_day(text: str) -> date | None:
    """ISO, or this language's order with a year of four digits."""
    if found := re.fullmatch(r"(\d{4})-(\d\d)-(\d\d)", text.strip()):
        year, month_, day_ = found.groups()
    elif found := re.fullmatch(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})", text.strip()):
        day_, month_, year = found.groups() if style().day_first else found.group(2, 1, 3)
    else:
        return None
    try:
        return date(int(year), int(month_), int(day_))
    except ValueError:
        return None
