"""What passes between steps: JSON's values, and Decimal, so that money stays exact."""

import math
from collections.abc import Iterable
from datetime import date, time
from decimal import Decimal
from typing import Any
from uuid import UUID

import msgpack
import msgspec
from django.utils.translation import gettext as _

from apps.flows import limits
from apps.flows.sandbox import ScriptError, check_size

MASK = "••••••"
DECIMAL_EXT, BIG_INTEGER_EXT = 1, 2
LARGEST_INTEGER = 10**100


class Invalid(Exception):
    """A user's mistake, worded for them. In a step it is that step's failure."""

    def __init__(self, message: object, code: str = "invalid") -> None:
        super().__init__(str(message))
        self.code = code


def plain(value: Any) -> Any:
    try:
        check_size(value)
    except ScriptError as error:
        raise Invalid(error, "too_large") from None
    return _plain(value)


def _plain(value: Any) -> Any:
    match value:
        case str() | None:
            return value
        case int() if abs(value) < LARGEST_INTEGER:
            return value
        case float() if math.isfinite(value):
            return value
        case Decimal() if value.is_finite() and abs(value.adjusted()) < 100:
            return value if len(value.as_tuple().digits) < 100 else +value
        case int() | float() | Decimal():
            raise Invalid(_("A number is too large, or is not a number."))
        case dict():
            return {as_text(_plain(key)): _plain(each) for key, each in value.items()}
        case list() | tuple() | set() | frozenset():
            return [_plain(each) for each in value]
        case date() | time():
            return value.isoformat()
        case UUID():
            return str(value)
    raise Invalid(_("A value of type %s cannot leave a step.") % type(value).__name__)


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return f"{value:f}" if isinstance(value, Decimal) else msgspec.json.encode(value).decode()


def pack(value: Any) -> bytes:
    return msgpack.packb(value, default=_extension, unicode_errors="replace")


def unpack(packed: bytes | memoryview) -> Any:
    return msgpack.unpackb(packed, ext_hook=_extended)


def _extension(value: Decimal | int) -> msgpack.ExtType:
    code = DECIMAL_EXT if isinstance(value, Decimal) else BIG_INTEGER_EXT
    return msgpack.ExtType(code, str(value).encode())


def _extended(code: int, data: bytes) -> Decimal | int:
    return Decimal(data.decode()) if code == DECIMAL_EXT else int(data)


def shortened(value: Any) -> Any:
    """For the record: the value, or the start of its text."""
    text = as_text(value)
    return value if len(text) <= limits.RECORDED_CHARS else text[: limits.RECORDED_CHARS] + "…"


def masked(value: Any, secrets: Iterable[str]) -> Any:
    match value:
        case str():
            for secret in secrets:
                value = value.replace(secret, MASK)
        case int() if str(value) in secrets:
            return MASK
        case list():
            return [masked(each, secrets) for each in value]
        case dict():
            return {masked(key, secrets): masked(each, secrets) for key, each in value.items()}
    return value
