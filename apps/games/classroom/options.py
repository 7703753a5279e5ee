"""What a host may choose for a class, as sections of a new match's `rules`."""

import datetime
from decimal import Decimal
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from apps.games.options import Options

MAX_QUESTION_CHARS = 300
MAX_STOPS = 100
MAX_TEAM_SIZE = 50
MAX_MONTHS = 720
MAX_TURN_S = 31 * 24 * 3600
MAX_GOAL = Decimal(10**12)


class Draw(Options, frozen=True):
    """The server draws a period of this length, between the start and the end that were given."""

    section = "draw"
    months: Annotated[int, Meta(ge=0, le=MAX_MONTHS)] = 0


class DrawnFrom(Options, frozen=True):
    section = "_drawn_from"
    start: datetime.date | None = None
    end: datetime.date | None = None


class Turns(Options, frozen=True):
    section = "turns"
    length: Literal["", "day", "week", "month"] = ""  # Empty: the clock runs.
    seconds: Annotated[int, Meta(ge=0, le=MAX_TURN_S)] = 0  # The deadline of each turn.
    daily_at: Annotated[str, Meta(pattern=r"^(([01][0-9]|2[0-3]):[0-5][0-9])?\Z")] = ""
    early: bool = True  # A turn closes as soon as everyone is ready.

    def __post_init__(self) -> None:
        if self.seconds and self.daily_at:
            raise ValueError("Give `seconds` or `daily_at`, not both")
        if (self.seconds or self.daily_at) and not self.length:
            raise ValueError("A deadline needs the `length` of a turn")


class Winning(Options, frozen=True):
    section = "winning"
    by: Literal["return", "risk_adjusted", "goal"] = "return"
    goal: Decimal = Decimal(0)  # A net worth, in reais.

    def __post_init__(self) -> None:
        if not self.goal.is_finite() or not 0 <= self.goal <= MAX_GOAL:
            raise ValueError(f"The `goal` must be between 0 and {MAX_GOAL}")
        if (self.by == "goal") != (self.goal >= Decimal("0.01")):
            raise ValueError('A `goal` goes with `"by": "goal"`, which needs one')


class Room(Options, frozen=True):
    """The host may change these at any time."""

    section = "room"
    locked: bool = False
    chat: bool = True
    public_portfolios: bool = False
    rank_late: bool = True
    team_size: Annotated[int, Meta(ge=0, le=MAX_TEAM_SIZE)] = 0  # 0: players form no teams.


class Pause(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    day: Annotated[int, Meta(ge=0, le=100_000)]  # Trading days played. 0 is the start.
    question: Annotated[str, Meta(max_length=MAX_QUESTION_CHARS, pattern=r"^[^\x00]*$")] = ""


class Lesson(Options, frozen=True):
    """Never for a seat: the day of a pause hints at what it brings."""

    section = "lesson"
    pauses: Annotated[tuple[Pause, ...], Meta(max_length=MAX_STOPS)] = ()
    headlines: bool = False
    days_per_second: Annotated[float, Meta(ge=0.01, le=1000)] = 1  # The speed first offered.
