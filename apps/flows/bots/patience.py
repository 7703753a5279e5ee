"""How many days in a row a bot may miss, and how its owner is told."""

from django.utils.translation import gettext_lazy as _

from apps.engine.commands import Tell
from apps.games import words
from apps.games.running import RunningMatch

MISSES_TO_BENCH = 3

words.NOTICES.update(
    bot_benched=_(
        "“%(name)s” was benched: it ran out of time or memory on %(days)s days in a row. "
        "The clock no longer waits for it."
    ),
    bot_failed=_("“%(name)s” stopped on an error. %(error)s"),
)


class Patience:
    def __init__(self) -> None:
        self.misses = 0

    def runs_out(self, *, missed: bool) -> bool:
        """Counts one day."""
        self.misses = self.misses + 1 if missed else 0
        return self.misses >= MISSES_TO_BENCH


def tell_benched(match: RunningMatch, portfolio: int, name: str) -> None:
    match.apply(Tell(portfolio, "bot_benched", {"name": name, "days": MISSES_TO_BENCH}))
