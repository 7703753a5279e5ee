"""An archive is a ZIP of two files: the pinned market data, and the log that replays the match."""

import datetime
import hashlib
from collections.abc import Iterable
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from apps.engine.records import DayClose, Entry, Order
from apps.engine.rules import Setup
from apps.games.classroom.models import MAX_ANSWER_CHARS
from apps.games.classroom.options import MAX_QUESTION_CHARS
from apps.games.models import MAX_NICKNAME
from apps.games.options import SECTIONS

FORMAT = 1
MATCH_FILE, MARKET_FILE = "match.json", "market.bin"
OPTIONS_CARRIED = ("winning", "room")  # They decide the ranking. The others only steer play.
NO_NUL = r"^[^\x00]*$"

type Number = Annotated[int, Meta(ge=0, lt=2**31)]
type Name = Annotated[str, Meta(max_length=MAX_NICKNAME, pattern=NO_NUL)]


class Header(msgspec.Struct):
    format: int


class ArchivedSeat(msgspec.Struct, frozen=True):
    """It has no token: whoever imports it gives the seat a new one."""

    id: int
    nickname: Name
    portfolio: Number
    late: bool
    bot: bool
    removed: bool
    team: Name


class ArchivedQuestion(msgspec.Struct, frozen=True):
    number: Number
    date: datetime.date
    text: Annotated[str, Meta(max_length=MAX_QUESTION_CHARS, pattern=NO_NUL)]


class ArchivedAnswer(msgspec.Struct, frozen=True):
    question: Number
    seat_id: int
    date: datetime.date
    text: Annotated[str, Meta(max_length=MAX_ANSWER_CHARS, pattern=NO_NUL)]


class ArchivedMatch(Header):
    name: Annotated[str, Meta(min_length=1, max_length=80, pattern=NO_NUL)]
    rules_version: int
    setup: Setup
    options: dict[str, Any]
    today: datetime.date
    fingerprint: str
    seats: list[ArchivedSeat]
    questions: list[ArchivedQuestion]
    answers: list[ArchivedAnswer]
    log: list[tuple[datetime.date, msgspec.Raw]]


def carried(options: dict[str, Any]) -> dict[str, Any]:
    return {
        name: msgspec.to_builtins(msgspec.convert(options[name], SECTIONS[name]))
        for name in OPTIONS_CARRIED
        if name in options
    }


def fingerprint(
    match: ArchivedMatch,
    orders: Iterable[Order],
    entries: Iterable[Entry],
    closes: Iterable[DayClose],
) -> str:
    """Of who played, what they wrote, every order and entry, and every net worth on every day."""
    people = (match.options, match.seats, match.questions, match.answers)
    books = (sorted(orders, key=lambda order: order.id), list(entries))
    digest = hashlib.sha256(msgspec.json.encode((people, books), order="deterministic"))
    for close in closes:
        digest.update(close.worths)
    return digest.hexdigest()
