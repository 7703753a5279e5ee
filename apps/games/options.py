"""What a host chose that the engine need not know, in sections that other modules declare.

A section arrives under its name in a new match's `rules`, and is stored in `Match.options`.
One whose name starts with "_" is a module's own state, which no host can give.
"""

from typing import Any, ClassVar, Self

import msgspec

from apps.games.models import Match

SECTIONS: dict[str, type[Options]] = {}


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Every field has a default, so that a match from before the section existed still opens."""

    section: ClassVar[str]

    def __init_subclass__(cls, **kwargs: Any) -> None:
        if not cls.section.startswith("_"):
            SECTIONS[cls.section] = cls

    @classmethod
    def of(cls, match: Match) -> Self:
        return msgspec.convert(match.options.get(cls.section, {}), cls)
