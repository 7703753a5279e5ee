"""What the API and the sockets send. A Decimal goes out as a string, and a date as ISO."""

import datetime
from decimal import Decimal
from typing import Any

import msgspec


class Page[T](msgspec.Struct):
    results: list[T]
    next: str | None = None


class Clock(msgspec.Struct):
    status: str  # lobby, paused, running or ended.
    today: datetime.date
    day: int  # Days played.
    days: int  # Days from the first to the last.
    days_per_second: float  # 0 unless it is running.
    speed: float  # The speed last chosen.
    end_reason: str  # completed or stopped.
    error: str  # Why it paused by itself.


class Match(Clock, omit_defaults=True):
    id: int
    name: str
    start: datetime.date
    end: datetime.date
    cash: Decimal
    monthly_contribution: Decimal
    rules: dict[str, Any]
    benchmark: str | None  # The index's symbol.
    # For the host alone.
    code: str | None = None
    invite_url: str | None = None
    market: str | None = None


class ListedMatch(msgspec.Struct):
    id: int
    name: str
    status: str
    code: str
    created_at: datetime.datetime


class Seat(msgspec.Struct):
    id: int
    nickname: str
    portfolio: int
    late: bool
    bot: bool
    removed: bool
    team: str
    ready_turn: int  # The last turn that it was ready for.


class NewSeat(Seat):
    token: str


class Bar(msgspec.Struct, gc=False):
    symbol: str
    date: datetime.date
    open: Decimal
    high: Decimal
    low: Decimal
    close: Decimal
    volume: int


class Quote(Bar, gc=False):
    change: float | None  # Since the last close, as a fraction, corporate actions aside.
    name: str
    kind: str
    sector: str


class Tick(msgspec.Struct, array_like=True, gc=False):
    """A quote in a frame."""

    symbol: str
    close: Decimal
    change: float | None
    volume: int


class NewBars(msgspec.Struct):
    symbol: str
    bars: list[Bar]
    factor: float  # A split came: multiply older prices by it, and divide older volumes.


class Order(msgspec.Struct, gc=False):
    id: int
    symbol: str
    side: str
    type: str
    status: str
    quantity: int
    filled_quantity: int
    average_price: Decimal | None
    limit_price: Decimal | None
    stop_price: Decimal | None
    fee: Decimal
    reserved: Decimal
    placed_on: datetime.date
    closed_on: datetime.date | None
    cancelled_because: str
    reason: str
    author: int | None
    trail_percent: Decimal | None
    expires_on: datetime.date | None
    take_profit_price: Decimal | None
    stop_loss_price: Decimal | None
    exit_order: int | None  # The order that holds its bracket.
    origin: str  # Empty if a player sent it; else bracket, rebalance, plan, debt or margin.


class Preview(msgspec.Struct):
    """What the orders would do if they arrived now."""

    orders: list[Order]
    value: Decimal  # Of what fills at once: negative for purchases. Spread and impact included.
    spread: Decimal
    fee: Decimal
    tax: Decimal  # What it adds to the month's tax, the part withheld at once included.
    cash_change: Decimal
    reserved: Decimal  # For what would rest, fees included.
    free_cash_after: Decimal


class Position(msgspec.Struct, gc=False):
    symbol: str
    quantity: int
    cost: Decimal
    average_price: Decimal
    price: Decimal
    value: Decimal
    gain: Decimal


class Balances(msgspec.Struct, gc=False):
    cash: Decimal  # Reserved cash included.
    reserved: Decimal
    free_cash: Decimal
    contributed: Decimal
    net_worth: Decimal  # Cash, positions and the next two, less the two that are owed.
    fixed_income: Decimal  # After the tax of a redemption today.
    receivable: Decimal  # Payouts earned and not yet paid.
    tax_owed: Decimal
    interest_owed: Decimal
    buying_power: Decimal  # The free cash, or more with margin.


class Portfolio(Balances, gc=False):
    positions: list[Position]  # A short one has a negative quantity, cost and value.


class Entry(msgspec.Struct, gc=False):
    id: int
    date: datetime.date
    kind: str
    amount: Decimal
    symbol: str
    quantity: int
    price: Decimal | None
    order: int | None


class Notice(msgspec.Struct, gc=False):
    id: int
    date: datetime.date
    code: str
    facts: dict[str, Any]
    text: dict[str, str]  # By language: one frame serves tabs in both.


class Standing(msgspec.Struct, rename={"gain": "return"}, gc=False):
    rank: int | None  # Equals share one. None: left unranked.
    portfolio: int
    nickname: str  # A team's name, for a team.
    net_worth: Decimal
    gain: Decimal  # Time-weighted, as a fraction.
    late: bool
    bot: bool
    score: float | None = None  # A risk-adjusted return, or the part of the goal (1 if reached).


class Mine(msgspec.Struct, omit_defaults=True, gc=False):
    """A seat's own part. A frame has the rest only when it changed, and rows replace by id."""

    standing: Standing | None
    portfolio: Portfolio | None = None
    orders: list[Order] | None = None  # All that are open, and the latest that closed.
    entries: list[Entry] | None = None  # The latest.
    notices: list[Notice] | None = None  # The latest.
    balances: Balances | None = None  # In place of `portfolio` and `orders`, if only cash moved.


class Frame(msgspec.Struct, omit_defaults=True):
    """It may repeat what a snapshot already had, so applying it twice must change nothing."""

    clock: Clock
    ranking: list[Standing]  # The leaders.
    players: int
    ticks: list[Tick] | None = None  # Of all that is listed, when prices changed.
    listings: list[Quote] | None = None  # New symbols, and new names of old ones.
    seats: list[Seat] | None = None  # Those that joined or changed.
    extras: dict[str, Any] = {}


class Snapshot(msgspec.Struct):
    seq: int
    match: Match
    quotes: list[Quote]
    ranking: list[Standing]  # The leaders.
    players: int
    seats: list[Seat]
    seat: Seat | None
    is_host: bool
    mine: Mine | None
    extras: dict[str, Any]
