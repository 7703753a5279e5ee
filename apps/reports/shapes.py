"""What the reports' API sends. Returns and shares are fractions, and a missing figure is null."""

import datetime
from decimal import Decimal

import msgspec

from apps.engine.statistics import Summary
from apps.games.shapes import Standing


class Amount(msgspec.Struct):
    kind: str
    amount: Decimal


class Chart(msgspec.Struct):
    """For drawing: a long match is thinned, and a line may end before the dates do."""

    dates: list[datetime.date]
    lines: dict[str, list[float]]


class Result(msgspec.Struct):
    portfolio: int
    since: datetime.date
    until: datetime.date
    contributed: Decimal
    net_worth: Decimal
    result: Decimal  # Net worth less what was put in.
    parts: list[Amount]  # They sum to the result.
    statistics: Summary
    yardsticks: dict[str, float]  # The returns of cdi, index and inflation since the same day.


class Slice(msgspec.Struct):
    kind: str
    amount: Decimal
    share: float | None  # Of net worth.


class Correlation(msgspec.Struct):
    symbols: list[str]
    rows: list[list[float | None]]


class Performance(Result):
    realised: Decimal  # In listed assets, costs included, like the next.
    unrealised: Decimal
    classes: list[Slice]
    sectors: list[Slice]
    correlation: Correlation
    chart: Chart


class Alternative(msgspec.Struct):
    kind: str  # held, cdi, index or random.
    net_worth: Decimal
    difference: Decimal  # How much more the player has.


class Decision(msgspec.Struct):
    order: int
    date: datetime.date
    until: datetime.date
    symbol: str
    side: str
    quantity: int
    price: Decimal
    closing: bool  # Then it is compared with having waited until `until`.
    effect: Decimal
    reason: str
    author: int | None


class Remark(msgspec.Struct):
    kind: str
    title: str
    text: str


class Debrief(Result):
    standing: Standing | None
    first_invested: datetime.date | None
    alternatives: list[Alternative]
    percentile: float | None  # Among the random portfolios, from 0 to 100.
    best: list[Decision]
    worst: list[Decision]
    habits: list[Remark]
    achievements: list[Remark]


class Grade(Result):
    """A line of the class's debrief."""

    standing: Standing
    percentile: float | None
    habits: list[str]
    achievements: list[str]


class PastTrade(msgspec.Struct):
    date: datetime.date
    nickname: str
    symbol: str
    side: str
    quantity: int
    price: Decimal
    reason: str


class Moment(msgspec.Struct):
    date: datetime.date
    ranking: list[Standing]
    trades: list[PastTrade]  # The latest up to that day, newest first.


class Mark(msgspec.Struct):
    """The trades of one day and side."""

    date: datetime.date
    side: str
    players: int
    nickname: str  # Of one of them.


class Tape(msgspec.Struct):
    symbol: str  # Empty for the index, on which every symbol's trades are marked.
    dates: list[datetime.date]
    closes: list[float | None]  # In the shares of the last day.
    marks: list[Mark]


class SeasonMatch(msgspec.Struct):
    id: int
    name: str
    ended: bool


class SeasonStanding(msgspec.Struct):
    rank: int
    nickname: str
    points: int
    wins: int
    by_match: list[int | None]


class Season(msgspec.Struct):
    id: int
    name: str
    matches: list[SeasonMatch]
    standings: list[SeasonStanding]


class Named(msgspec.Struct):
    id: int
    name: str
