"""What the API sends about strategies, bots and backtests."""

import datetime
from decimal import Decimal
from typing import Any

import msgspec

from apps.engine.statistics import Summary
from apps.flows.bots.pilot import Line
from apps.games.shapes import Order


class Strategy(msgspec.Struct):
    id: int | str  # A built-in one has a name in place of a number.
    name: str
    code: str
    about: str = ""


class Mistake(msgspec.Struct):
    message: str
    line: int | None


class Check(msgspec.Struct):
    params: dict[str, Any]  # The defaults.
    error: Mistake | None = None


class Bot(msgspec.Struct):
    seat: int
    nickname: str
    name: str  # Of its strategy.
    kind: str  # rival, script or program.
    status: str  # active, benched, failed or stopped.
    missed_days: int
    error: Mistake | None
    log: list[Line]  # The latest.


class Point(msgspec.Struct, array_like=True):
    """Returns since the start, as fractions."""

    date: datetime.date
    strategy: float
    cdi: float | None
    index: float | None


class Report(msgspec.Struct):
    """Of the days up to the error, if there was one."""

    summary: Summary
    net_worth: Decimal
    parts: dict[str, Decimal]  # Of the result, as in a debrief.
    order_count: int
    refusals: int
    error: Mistake | None
    log: list[Line]
    orders: list[Order]  # The latest.
    curve: list[Point]


class Variant(msgspec.Struct):
    params: dict[str, Any]
    fitted: Summary | None = None
    held_out: Summary | None = None
    error: Mistake | None = None
    held_out_rank: int | None = None


class ListedBacktest(msgspec.Struct):
    id: int
    name: str
    status: str  # queued, running, done, failed or cancelled.
    progress: float  # From 0 to 1.
    created_at: datetime.datetime
    start: datetime.date
    end: datetime.date
    held_out_from: datetime.date | None


class Backtest(ListedBacktest):
    code: str
    params: dict[str, Any]
    report: Report | None
    variants: list[Variant]  # Of a sweep: those that have ended, the best fitted first.
    match: int | None  # The stored match that it became.
    debrief_url: str | None
