"""The practice market, played back against the clock: every day, all day, with no network.

A quote depends only on the symbol, the second and this server's secret. So a restart changes
nothing, and nobody can look ahead.
"""

import time
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cache, lru_cache

import numpy as np
from django.utils.crypto import salted_hmac
from msgspec.structs import replace

from apps.engine.calendar import trading_days
from apps.engine.history import Action, Asset, History
from apps.engine.money import MICROS_PER_CENT
from apps.market.feeds.base import (
    BRASILIA,
    DAY_S,
    DAYS_OF_MINUTES,
    MINUTE_S,
    PRICES,
    VOLUME,
    Feed,
    FeedError,
    Past,
    Quote,
    day_time,
)
from apps.market.practice import FIRST_DAY, LAST_DAY
from apps.market.practice.companies import INDEX, INDEX_FUND, PROPERTY_FUNDS, SHARES
from apps.market.practice.prices import generate_histories
from apps.market.quotes import Floats

FIRST_DATE = date(2020, 1, 1)  # The practice market's days follow from here, with no weekends.
TICK_S = 2
TICKS = DAY_S // TICK_S
TICKS_A_MINUTE = MINUTE_S // TICK_S
SYMBOLS = tuple(asset.symbol for asset in (*SHARES, *PROPERTY_FUNDS, INDEX, INDEX_FUND))

now = time.time


class ReplayFeed(Feed):
    starters = (INDEX.symbol, "BOIT4", "CAIP4", "MAPI3", "SACI3", "JACI3", "ELDR11")
    tells_actions = True

    @staticmethod
    def asset(symbol: str, name: str) -> Asset:
        return _histories()[symbol].asset

    def past(self, symbol: str) -> Past:
        if symbol not in SYMBOLS:
            raise FeedError("unknown_symbol")
        at = now() // TICK_S * TICK_S
        history, (day, tick) = _histories()[symbol], _position(at)
        actions = _redated(history, day)
        shares = np.ones(day + 1)
        for action in actions:
            after, before = action.share_ratio
            shares[: (action.ex_date - FIRST_DATE).days] *= after / before
        columns = (history.open, history.high, history.low, history.close, history.volume)
        days = np.column_stack([day_time(FIRST_DATE) + DAY_S * np.arange(day + 1.0)] + [
            column[: day + 1] for column in columns
        ])  # fmt: skip
        so_far = _path(symbol, day)[: tick + 1]
        days[-1, PRICES] = so_far[0], so_far.max(), so_far.min(), so_far[-1]
        days[-1, VOLUME] = _traded(symbol, day)[tick]
        minutes = [
            _adjusted(_minutes(symbol, each, tick + 1 if each == day else TICKS), shares[each])
            for each in range(day - DAYS_OF_MINUTES + 1, day + 1)
        ]
        paid = tuple(_per_share_now(each, shares) for each in actions)
        return Past(_adjusted(days, shares), np.concatenate(minutes), history.asset.name, at, paid)

    def connect(self) -> ReplayConnection:
        return ReplayConnection(self)


class ReplayConnection:
    def __init__(self, feed: Feed) -> None:
        self.feed = feed
        self.symbols: list[str] = []
        self.sent_at = 0.0

    def subscribe(self, symbols: list[str]) -> None:
        self.symbols, self.sent_at = [each for each in symbols if each in SYMBOLS], 0

    def receive(self, timeout_s: float) -> list[Quote]:
        self.feed.pause(max(0, min(timeout_s, self.sent_at + TICK_S - now())))
        at = now() // TICK_S * TICK_S
        if at == self.sent_at:
            return []
        self.sent_at, (day, tick) = at, _position(at)
        return [
            Quote(each, at, int(_path(each, day)[tick]), int(_traded(each, day)[tick]))
            for each in self.symbols
        ]

    def close(self) -> None:
        pass


@cache
def _seed() -> int:
    return int.from_bytes(salted_hmac("replay feed", "seed", algorithm="sha256").digest())


@cache
def _histories() -> dict[str, History]:
    days = trading_days(FIRST_DAY, LAST_DAY)
    histories = generate_histories(np.random.default_rng(_seed()), days, np.full(len(days), 3e-4))
    return {history.asset.symbol: history for history in histories}


def _position(at: float) -> tuple[int, int]:
    day = (datetime.fromtimestamp(at, BRASILIA).date() - FIRST_DATE).days
    return day, int(at - _midnight(day)) // TICK_S


def _midnight(day: int) -> float:
    return datetime.combine(FIRST_DATE + timedelta(day), datetime.min.time(), BRASILIA).timestamp()


def _redated(history: History, today: int) -> list[Action]:
    rows = history.days.searchsorted(np.array([each.ex_date for each in history.actions], "M8[D]"))
    return [
        replace(each, ex_date=FIRST_DATE + timedelta(row), pay_date=None)
        for row, each in zip(rows.tolist(), history.actions, strict=True)
        if row <= today
    ]


def _per_share_now(action: Action, shares: Floats) -> Action:
    since = Decimal(shares[(action.ex_date - FIRST_DATE).days])
    return replace(action, per_share=round(action.per_share / since, 6))


@lru_cache(len(SYMBOLS))
def _traded(symbol: str, day: int) -> Floats:
    """The day's volume up to each tick."""
    rng = np.random.default_rng([_seed(), SYMBOLS.index(symbol), day, VOLUME])
    so_far = rng.lognormal(0, 0.6, TICKS // TICKS_A_MINUTE).repeat(TICKS_A_MINUTE).cumsum()
    return np.rint(_histories()[symbol].volume[day] * so_far / so_far[-1])


@lru_cache(len(SYMBOLS))
def _path(symbol: str, day: int) -> Floats:
    """A random walk from the day's open to its close, by way of its high and its low."""
    history = _histories()[symbol]
    rng = np.random.default_rng([_seed(), SYMBOLS.index(symbol), day])
    low, high = history.low[day], history.high[day]
    turns = np.array([0, *sorted(1 + rng.choice(TICKS - 2, 2, replace=False)), TICKS - 1])
    prices = [history.open[day], *rng.permutation([low, high]), history.close[day]]
    walk = rng.standard_normal(TICKS).cumsum() * (high - low) / (2 * TICKS**0.5)
    path = walk + np.interp(np.arange(TICKS), turns, prices - walk[turns])
    path += rng.uniform(-1, 1, TICKS) * MICROS_PER_CENT  # Between the bid and the offer.
    path[turns] = prices
    folded = np.where(path > high, 2 * high - path, np.where(path < low, 2 * low - path, path))
    return np.rint(folded.clip(low, high) / MICROS_PER_CENT) * MICROS_PER_CENT


def _minutes(symbol: str, day: int, ticks: int) -> Floats:
    path = _path(symbol, day)[:ticks]
    starts = np.arange(0, ticks, TICKS_A_MINUTE)
    ends = np.minimum(starts + TICKS_A_MINUTE, ticks)
    highs, lows = np.maximum.reduceat(path, starts), np.minimum.reduceat(path, starts)
    volumes = np.diff(_traded(symbol, day)[ends - 1], prepend=0)
    times = _midnight(day) + starts * TICK_S
    return np.column_stack([times, path[starts], highs, lows, path[ends - 1], volumes])


def _adjusted(table: Floats, shares: Floats | float) -> Floats:
    table[:, PRICES] = np.rint(table[:, PRICES].T / shares).T
    table[:, VOLUME] = np.rint(table[:, VOLUME] * shares)
    return table
