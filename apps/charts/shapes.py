"""What the API and the sockets send. Prices are in today's shares."""

import datetime
from decimal import Decimal

import msgspec


class Mark(msgspec.Struct):
    id: int
    version: int  # An edit names the version that it was made on.
    symbol: str
    shared: str  # private, team or room.
    author: str
    author_key: str
    text: str
    price: Decimal | None
    kind: str


class Drawing(Mark):
    time: str | None  # A date, or a moment on a chart of minutes.
    end_time: str | None
    end_price: Decimal | None


class PreparedOrder(msgspec.Struct):
    side: str
    quantity: int
    limit_price: Decimal | None


class Alert(Mark):
    direction: str  # above, below or cross.
    above: Decimal | None
    below: Decimal | None
    line: int | None
    average: int | None
    order: PreparedOrder | None
    pause: bool
    armed: bool
    fired_on: datetime.date | None
    fired_at: datetime.datetime | None  # Only on live prices.
    fired_level: Decimal | None
    fired_price: Decimal | None
    fired_rising: bool | None
    placed_order: int | None
    refusal: dict[str, str] | None  # Why its order was not placed, by language.


class Notifications(msgspec.Struct):
    address: str
    problem: str  # Why the latest message has not arrived.


class Member(msgspec.Struct):
    id: int
    key: str
    nickname: str
    is_owner: bool


class Desk(msgspec.Struct):
    id: int
    name: str
    feed: str
    averages: list[int]
    cluster_percent: float
    watchlist: list[str]
    members: list[Member]
