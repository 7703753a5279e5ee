"""What a class keeps on its match's row, where reading it costs no query."""

from datetime import datetime

from apps.games.options import Options


class TurnState(Options, frozen=True):
    section = "_turn"
    number: int = 0  # 0 in the lobby.
    opened_at: datetime | None = None
    deadline: datetime | None = None
    held: bool = False  # No deadline runs, and being ready does not close it.
    reminded: bool = False
    playing_to: int = 0  # The day at which a closed turn ends.


class Pinned(Options, frozen=True):
    """The latest question and announcement."""

    section = "_pinned"
    questions: int = 0
    question: str = ""
    asked_on_day: int = -1  # The row of the market.
    announcement: str = ""


class Audience(Options, frozen=True):
    section = "_audience"
    links: int = 0  # How many times the read-only link was replaced.
