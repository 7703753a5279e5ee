"""The engine's state, and what it reports. All of it is stored as it stands here."""

import datetime
from datetime import date
from enum import StrEnum
from typing import Any

import msgspec


class Refusal(Exception):
    """A player's mistake. It changed nothing, and is worded at display time."""

    def __init__(self, code: str, **facts: Any) -> None:
        super().__init__(code)
        self.code = code
        self.facts = facts


class Side(StrEnum):
    BUY = "buy"
    SELL = "sell"


class OrderType(StrEnum):
    MARKET = "market"
    LIMIT = "limit"
    STOP = "stop"
    STOP_LIMIT = "stop_limit"


class OrderStatus(StrEnum):
    OPEN = "open"
    FILLED = "filled"
    CANCELLED = "cancelled"


class Ticket(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a player asks for."""

    symbol: str
    side: Side
    quantity: int
    type: OrderType = OrderType.MARKET
    limit_micros: int = 0
    stop_micros: int = 0
    reason: str = ""


class Order(msgspec.Struct, omit_defaults=True):
    id: int
    portfolio: int
    placed_on: date
    symbol: str
    side: Side
    quantity: int
    type: OrderType = OrderType.MARKET
    limit_micros: int = 0
    stop_micros: int = 0
    reason: str = ""
    author: int | None = None  # The seat that sent it.
    status: OrderStatus = OrderStatus.OPEN
    triggered: bool = False
    filled_quantity: int = 0
    filled_micros: int = 0  # Sum of quantity times price.
    fee_cents: int = 0
    reserved_cents: int = 0
    closed_on: date | None = None
    cancelled_because: str = ""

    @property
    def remaining(self) -> int:
        return self.quantity - self.filled_quantity


class Position(msgspec.Struct, array_like=True):
    quantity: int = 0
    cost_cents: int = 0  # Fees included. An average would have to be rounded.


class Activity(msgspec.Struct, omit_defaults=True):
    """What a portfolio did on one day."""

    day: date | None = None
    orders: int = 0
    traded: dict[str, int] = {}  # Shares, bought and sold alike.


class Portfolio(msgspec.Struct, omit_defaults=True):
    number: int
    opened_on: date
    cash_cents: int = 0  # Reserved cash included.
    contributed_cents: int = 0
    positions: dict[str, Position] = {}
    activity: Activity = msgspec.field(default_factory=Activity)
    # Time-weighted growth up to the last contribution, and the wealth just after it.
    base_growth: float = 1.0
    base_cents: int = 0


class EntryKind(StrEnum):
    STARTING_CASH = "starting_cash"
    CONTRIBUTION = "contribution"
    BUY = "buy"
    SELL = "sell"
    FEE = "fee"
    DIVIDEND = "dividend"


class Entry(msgspec.Struct, frozen=True, gc=False):
    """One movement of cash. A portfolio's entries sum to its cash."""

    number: int
    portfolio: int
    date: datetime.date
    kind: EntryKind
    amount_cents: int
    symbol: str = ""
    quantity: int = 0
    price_micros: int = 0
    order: int = 0
    spread_cents: int = 0  # The part of a trade's amount that spread and impact took.


class Notice(msgspec.Struct, frozen=True):
    """Something that happened to a portfolio without its asking."""

    number: int
    portfolio: int
    date: datetime.date
    code: str
    facts: dict[str, Any]


class DayClose(msgspec.Struct, frozen=True):
    """Every portfolio's net worth (int64 centavos) and growth (float64), packed by number."""

    date: datetime.date
    worths: bytes
    growths: bytes


class Changes(msgspec.Struct):
    """All that happened since the last commit."""

    portfolios: set[int] = set()
    orders: dict[int, Order] = {}
    entries: list[Entry] = []
    notices: list[Notice] = []
    closes: list[DayClose] = []


class Counters(msgspec.Struct):
    """The last number given to each kind of record."""

    orders: int = 0
    entries: int = 0
    notices: int = 0
