"""Small functions that each take a value, and return it cleaned or raise Invalid."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from difflib import get_close_matches
from typing import Any

from django.utils.translation import gettext as _

from apps.flows.values import Invalid, as_text

type Check = Callable[[Any], Any]

REQUIRED: Any = object()
NUMBER = re.compile(r"[-+]?[0-9]{1,30}([.,][0-9]{1,30})?")
THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")
BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True)
class Field:
    check: Check
    default: Any = REQUIRED
    filled: bool = False  # It may hold placeholders, and is checked again once they are filled.
    escape: Callable[[str], str] = str


def anything(value: Any) -> Any:
    return value


def text(value: Any) -> str:
    if value is None or isinstance(value, list | dict):
        raise Invalid(_("This must be a text."))
    return as_text(value)


def is_number(value: Any) -> bool:
    if isinstance(value, str):
        return bool(NUMBER.fullmatch(value.strip()))
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def decimal(value: Any) -> Decimal:
    if not is_number(value):
        raise Invalid(_("This must be a number, such as 12.5."))
    if not isinstance(value, str):
        return Decimal(str(value))
    if THOUSANDS_OR_DECIMALS.fullmatch(value := value.strip()):
        raise Invalid(_("The comma in “%s” may mean thousands or decimals.") % value)
    return Decimal(value.replace(",", "."))


def integer(value: Any) -> int:
    if isinstance(value, str) and re.fullmatch(r"\s*[-+]?[1-9][0-9]{0,2}\.000\s*", value):
        raise Invalid(_("Write a whole number without separators."))
    if not is_number(value) or (number := decimal(value)) != int(number):
        raise Invalid(_("This must be a whole number."))
    return int(number)


def boolean(value: Any) -> bool:
    if (known := BOOLEANS.get(as_text(value).strip().lower())) is None:
        raise Invalid(_("This must be true or false."))
    return known


def day(value: Any) -> str:
    try:
        return date.fromisoformat(text(value).strip()).isoformat()
    except ValueError:
        raise Invalid(_("This must be a date, such as 2020-03-09.")) from None


def between(low: float, high: float, kind: Check = decimal) -> Check:
    def check(value: Any) -> float:
        number = kind(value)
        number = number if isinstance(number, int) else float(number)
        if not low <= number <= high:
            message = _("This must be between %(low)g and %(high)g.")
            raise Invalid(message % {"low": low, "high": high})
        return number

    return check


def short_text(chars: int) -> Check:
    def check(value: Any) -> str:
        if len(value := text(value)) > chars or "\0" in value:
            raise Invalid(_("This must be a text of up to %d characters.") % chars)
        return value

    return check


def name(value: Any) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,49}", value := text(value)):
        raise Invalid(_("A name starts with a letter, and has up to 50 letters, digits or _."))
    return value


def slug(value: Any) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}", value := text(value)):
        raise Invalid(_("Use up to 60 letters without accents, digits, - or _."))
    return value.lower()


def header_name(value: Any) -> str:
    if not re.fullmatch(r"[A-Za-z0-9-]{1,60}", value := text(value)):
        raise Invalid(_("This is not a header's name."))
    return value


def one_of(options: Collection[str]) -> Check:
    def check(value: Any) -> str:
        given = text(value).strip()
        for option in options:
            if option.lower() == given.lower():
                return option
        raise unknown(given, options)

    return check


def unknown(given: str, options: Collection[str]) -> Invalid:
    words = {"given": given[:60], "options": ", ".join(options) or "—"}
    if close := get_close_matches(words["given"].lower(), options, 1):
        message = _("“%(given)s” is not known here. Did you mean “%(close)s”?")
        return Invalid(message % (words | {"close": close[0]}))
    return Invalid(_("“%(given)s” is not known here. The choices are: %(options)s.") % words)


def items(most: int) -> Check:
    def check(value: Any) -> list[Any]:
        if not isinstance(value, list) or len(value) > most:
            raise Invalid(_("This must be a list of up to %d items.") % most)
        return value

    return check


def list_of(each: Check, most: int = 50) -> Check:
    """One value alone counts as a list of one."""
    return lambda value: [
        each(item) for item in items(most)(value if isinstance(value, list) else [value])
    ]


def mapping(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Invalid(_("This must be a set of “name: value” lines."))
    return value


def mapping_of(key: Check, each: Check) -> Check:
    return lambda value: {key(name): each(item) for name, item in mapping(value).items()}
