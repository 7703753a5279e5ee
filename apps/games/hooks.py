"""How other modules take part in a match: an object of theirs lives in its thread."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

from apps.engine.records import Changes

if TYPE_CHECKING:
    from apps.games.envelopes import Instruction
    from apps.games.running import RunningMatch


class DayHook:
    """One is made each time a match opens, and is discarded with the match's memory.

    It changes the game by `match.apply()`, which logs the command like any other, stores its own
    state by `match.write()`, and tells others only by `match.after_commit()`.
    """

    def __init__(self, match: RunningMatch) -> None:
        self.match = match

    def admit(self, instruction: Instruction) -> None:
        """Before each instruction runs. It may raise a Refusal."""

    def on_start(self) -> None:
        """The host opened the first day."""

    def after_day(self) -> None:
        """A day closed. At any speed none is skipped, so this must be quick."""

    def hold_s(self) -> float:
        """How long the next day must still wait. Asked again after each instruction."""
        return 0

    def wake_at(self) -> datetime | None:
        """When to call `on_time`, even if the match is paused or its worker restarts."""
        return None

    def on_time(self) -> None:
        """It must move `wake_at`."""

    def on_end(self) -> None:
        """The match has finished, and its last commit comes next."""

    def before_commit(self, changes: Changes) -> None:
        """All that the engine did since the last commit. It is too late to apply commands."""

    def frame(self) -> dict[str, Any]:
        """For the frame's `extras`, which everyone in the match receives."""
        return {}

    def close(self) -> None:
        """The match is leaving memory, for whatever reason."""


HOOKS: list[type[DayHook]] = []


def day_hook[T: type[DayHook]](hook: T) -> T:
    """Registers it. Import its module in the app's `ready()`."""
    HOOKS.append(hook)
    return hook
