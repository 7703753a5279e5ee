"""Yahoo Finance: its chart for the past, and then its stream, through yfinance."""

import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any
from urllib.parse import quote

import msgspec
from django.conf import settings

from apps.engine.history import Action, ActionKind
from apps.market.download.client import Client, ServiceError
from apps.market.download.yahoo import YAHOO, yahoo_symbol
from apps.market.feeds.base import (
    DAY_S,
    DAYS_OF_MINUTES,
    YEARS_OF_DAYS,
    Feed,
    FeedError,
    Past,
    Quote,
    date_at,
    days_table,
    minutes_table,
    quote_of,
    trading_day,
)
from apps.market.quotes import share_fraction
from apps.market.readers.replies import FIELDS
from apps.market.symbols import IBOVESPA, is_b3_ticker

REQUEST_EVERY_S = 0.25
RESUBSCRIBE_S = 15  # As yfinance's own listener does: Yahoo forgets a silent client.
REGULAR_HOURS = 1


def spelled(symbol: str) -> str:
    return yahoo_symbol(symbol) if symbol == IBOVESPA or is_b3_ticker(symbol) else symbol


class YahooFeed(Feed):
    starters = (IBOVESPA, "PETR4", "VALE3", "ITUB4", "BOVA11")
    tells_actions = True

    def __init__(self, stopping: threading.Event) -> None:
        super().__init__(stopping)
        self.client = Client(replace(YAHOO, interval_s=REQUEST_EVERY_S), self.pause)

    def past(self, symbol: str) -> Past:
        daily = self._chart(symbol, "1d", YEARS_OF_DAYS * 366)
        minutes, meta = self._chart(symbol, "1m", DAYS_OF_MINUTES), daily["meta"]
        return Past(
            days_table(*_bars(daily)),
            minutes_table(*_bars(minutes)),
            meta.get("longName") or meta.get("shortName") or "",
            meta["regularMarketTime"],
            tuple(_actions(daily.get("events", {}))),
        )

    def _chart(self, symbol: str, interval: str, days: int) -> dict[str, Any]:
        now = int(time.time())
        span = {"period1": now - days * DAY_S, "period2": now + 3600}
        try:
            path = f"/v8/finance/chart/{quote(spelled(symbol))}"
            body = self.client.json(path, interval=interval, events="div|split", **span)
        except ServiceError as error:
            raise FeedError("refused" if error.final else "unreachable") from None
        if body is None:
            raise FeedError("unknown_symbol")
        return body["chart"]["result"][0]

    def connect(self) -> YahooConnection:
        return YahooConnection()


def _bars(result: dict[str, Any]) -> tuple[list[int], list[list[float | None]]]:
    columns = result["indicators"]["quote"][0]
    return result.get("timestamp", []), [columns.get(name, []) for name in FIELDS]


def _actions(events: dict[str, Any]) -> Iterator[Action]:
    for each in events.get("splits", {}).values():
        after, before = share_fraction(each["numerator"] / each["denominator"]).as_integer_ratio()
        day = date_at(trading_day(each["date"]))
        yield Action(ActionKind.SPLIT, day, new_shares=after, per_held=before)
    for each in events.get("dividends", {}).values():
        day = date_at(trading_day(each["date"]))
        yield Action(ActionKind.DIVIDEND, day, Decimal(f"{each['amount']:.6f}"))


class YahooConnection:
    def __init__(self) -> None:
        import yfinance  # It brings pandas: a second, and 60 MB.

        self.socket = yfinance.WebSocket(settings.YAHOO_STREAM_URL, verbose=False)
        self.socket._connect()
        self.symbols: dict[str, str] = {}
        self.subscribed_at = 0.0

    def subscribe(self, symbols: list[str]) -> None:
        before, self.symbols = self.symbols, {spelled(symbol): symbol for symbol in symbols}
        if dropped := before.keys() - self.symbols.keys():
            self.socket.unsubscribe(sorted(dropped))
        self.socket.subscribe(list(self.symbols))
        self.subscribed_at = time.monotonic()

    def receive(self, timeout_s: float) -> list[Quote]:
        if time.monotonic() - self.subscribed_at > RESUBSCRIBE_S:
            self.subscribe(list(self.symbols.values()))
        try:
            # Not by its `listen`, which can be neither interrupted nor told of a new symbol.
            frame = msgspec.json.decode(self.socket._ws.recv(timeout_s))
        except TimeoutError:
            return []
        tick = self.socket._decode_message(frame.get("message", ""))
        if tick.get("id") not in self.symbols or tick.get("market_hours") != REGULAR_HOURS:
            return []
        at = int(tick.get("time", 0)) / 1000
        return quote_of(self.symbols[tick["id"]], at, tick.get("price"), tick.get("day_volume"))

    def close(self) -> None:
        self.socket.close()
