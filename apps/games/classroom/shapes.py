"""What the class's endpoints and events send."""

import datetime
from decimal import Decimal

import msgspec

from apps.games import shapes
from apps.games.classroom.options import Room, Winning


class Turn(msgspec.Struct):
    number: int  # 0 in the lobby.
    length: str
    deadline: datetime.datetime | None
    seconds_left: float | None  # For a phone whose own clock is wrong.
    held: bool
    playing: bool  # It has closed, and its days are being played.
    ready: int
    players: int


class Index(msgspec.Struct):
    symbol: str
    close: Decimal
    change: float  # Since the start, as a fraction.


class Board(msgspec.Struct):
    """`extras.classroom` in snapshots and frames: what everyone in the room may see."""

    room: Room
    winning: Winning
    turn: Turn | None
    index: Index | None
    question_id: int  # Of the latest. 0 before the first.
    question: str
    question_is_current: bool  # No day has passed since.
    announcement: str
    headlines: list[dict[str, str]]  # Each by language.


class Message(msgspec.Struct):
    id: int
    seat: int | None  # None: a host wrote it.
    author: str
    text: str
    announcement: bool
    sent_at: datetime.datetime


class Answer(msgspec.Struct):
    question: int
    seat: int
    author: str
    date: datetime.date
    text: str


class Question(msgspec.Struct):
    id: int
    date: datetime.date
    text: str
    answers: list[Answer]  # All for a host, and its own for a seat.


class RosterRow(msgspec.Struct):
    seat: shapes.Seat
    standing: shapes.Standing | None
    present: bool
    orders: int  # Of its portfolio.


class Trade(msgspec.Struct):
    author: str
    order: shapes.Order


class Holdings(msgspec.Struct):
    """Without open orders or reserved cash, which would unseal a turn."""

    standing: shapes.Standing
    members: list[str]
    cash: Decimal
    fixed_income: Decimal
    positions: list[shapes.Position]


class Link(msgspec.Struct):
    url: str
    token: str


class Reminder(msgspec.Struct):
    address: str  # Empty when it is off.


class Host(msgspec.Struct):
    id: int
    username: str
    sign_in_url: str | None = None  # Only when the host was just created.


class Unmasked(msgspec.Struct):
    alias: str
    symbol: str
    name: str
    kind: str
    sector: str
    factor: float  # A price as played, over the true one.
    change: float  # Over the match, payouts included.
    held: bool  # Whoever asks traded it.


class Reveal(msgspec.Struct):
    start: datetime.date
    end: datetime.date
    shown_start: datetime.date
    shown_end: datetime.date
    symbols: list[Unmasked]


class Scenario(msgspec.Struct):
    id: str
    title: str
    summary: str
    blind: bool
    available: bool  # False until a market with its history was imported.


class Preset(msgspec.Struct):
    id: int
    name: str
