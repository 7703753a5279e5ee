"""A flow's declared inputs: where each comes from, and its type."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from apps.flows import checks
from apps.flows.values import Invalid

TYPES: dict[str, checks.Check] = {
    "text": checks.text,
    "integer": checks.integer,
    "decimal": checks.decimal,
    "boolean": checks.boolean,
    "date": checks.day,
    "json": checks.anything,
}
SOURCES = ("body", "query", "path", "header")
# A player's flow could otherwise record the session of a host who follows its link.
PRIVATE_HEADERS = {"authorization", "cookie", "proxy-authorization"}


@dataclass(frozen=True)
class Input:
    name: str
    type: str
    source: str | None  # Without one: the body, or else the query.
    key: str  # Its name at the source.
    default: Any
    required: bool

    def typed(self, value: Any) -> Any:
        if value is None or (value == "" and self.type != "text"):
            if self.required:
                raise Invalid(_("The input “%s” is missing.") % self.key)
            return self.default
        try:
            return TYPES[self.type](value)
        except Invalid as error:
            raise Invalid(f"{self.key}: {error}") from None


def gathered(declared: list[Input], find: Callable[[Input], Any]) -> dict[str, Any]:
    return {each.name: each.typed(find(each)) for each in declared}


def by_name(declared: list[Input], given: Any) -> Any:
    """For a run that no request began. A flow that declares none takes whatever it is given."""
    if not declared:
        return given
    given = checks.mapping({} if given is None else given)
    names = [each.name for each in declared]
    for name in given.keys() - names:
        raise checks.unknown(name, names)
    return gathered(declared, lambda each: given.get(each.name))
