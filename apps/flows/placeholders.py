"""`${inputs.symbol}` in a step's fields. It is a path and never code; `$${` is a plain `${`."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from django.utils.translation import gettext as _

from apps.flows.sandbox import MAX_RESULT_SIZE
from apps.flows.values import Invalid, as_text, plain

PLACEHOLDER = re.compile(r"\$\$\{|\$\{([^{}]{0,200})\}")


def is_placeholder(value: Any) -> bool:
    return isinstance(value, str) and bool((found := PLACEHOLDER.fullmatch(value)) and found[1])


def paths_in(text: str) -> Iterator[list[str]]:
    return (_path(found) for found in PLACEHOLDER.finditer(text) if found[1] is not None)


def fill(value: Any, names: Mapping[str, Any], escape: Callable[[str], str] = str) -> Any:
    """A placeholder alone keeps its value's type. Within a text it is text, through `escape`."""
    left = MAX_RESULT_SIZE

    def written(found: re.Match[str]) -> str:
        nonlocal left
        if found[1] is None:
            return "${"
        text = as_text(_look_up(_path(found), names))
        if (left := left - len(text)) < 0:
            raise Invalid(_("The result is larger than %d characters.") % MAX_RESULT_SIZE)
        return text if _path(found)[0] == "secrets" else escape(text)

    def filled(value: Any) -> Any:
        match value:
            case str() if is_placeholder(value):
                return _look_up(next(paths_in(value)), names)
            case str():
                return PLACEHOLDER.sub(written, value)
            case list():
                return [filled(each) for each in value]
            case dict():
                return {key: filled(each) for key, each in value.items()}
        return value

    return plain(filled(value))


def _path(found: re.Match[str]) -> list[str]:
    return found[1].strip().split(".")


def _look_up(path: list[str], names: Mapping[str, Any]) -> Any:
    value: Any = names
    try:
        for part in path:
            value = value[int(part) if isinstance(value, list) else part]
    except LookupError, TypeError, ValueError:
        raise Invalid(_("${%s} has no value.") % ".".join(path), "no_value") from None
    return value
