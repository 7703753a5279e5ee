"""brapi.dev. It has no stream, so the symbols are asked for in turn, within its free plan."""

import threading
import time
from collections import deque
from datetime import datetime
from typing import Any
from urllib.parse import quote

import requests
from django.conf import settings

from apps.engine.calendar import is_trading_day
from apps.market.feeds.base import BRASILIA, Feed, FeedError, Past, Quote, days_table, quote_of
from apps.market.readers.replies import FIELDS
from apps.market.symbols import IBOVESPA

HOURS = range(10, 19)  # B3's session, with room for its longer summer day and for the delay.
TIMEOUT_S = 10
PROBLEMS = {401: "credentials", 402: "refused", 403: "plan", 404: "unknown_symbol", 429: "refused"}


def is_trading_time() -> bool:
    now = datetime.now(BRASILIA)
    return is_trading_day(now.date()) and now.hour in HOURS


class BrapiFeed(Feed):
    starters = ("PETR4", "VALE3", "ITUB4", "MGLU3")  # The ones that need no token.

    def __init__(self, stopping: threading.Event) -> None:
        super().__init__(stopping)
        self.one_at_a_time = threading.Lock()
        self.turns: deque[str] = deque()
        self.asked_at = time.monotonic()

    def past(self, symbol: str) -> Past:
        result = self._ask(symbol, range=settings.BRAPI_RANGE, interval="1d")
        rows = result.get("historicalDataPrice") or []
        names = ("Open", "DayHigh", "DayLow", "Price", "Volume")
        latest = [result.get(f"regularMarket{name}") for name in names]
        columns = [
            [*(row.get(name) for row in rows), last]
            for name, last in zip(FIELDS, latest, strict=True)
        ]
        days = days_table([*(row["date"] for row in rows), _time(result)], columns)
        return Past(days, name=result.get("longName") or "", at=_time(result))

    def connect(self) -> BrapiFeed:
        return self

    def subscribe(self, symbols: list[str]) -> None:
        kept = [symbol for symbol in self.turns if symbol in symbols]
        self.turns = deque(dict.fromkeys([*kept, *symbols]))

    def receive(self, timeout_s: float) -> list[Quote]:
        due_in = self.asked_at + settings.BRAPI_SECONDS - time.monotonic()
        if due_in > 0 or not self.turns or not is_trading_time():
            self.pause(min(timeout_s, due_in) if due_in > 0 else timeout_s)
            return []
        self.asked_at, symbol = time.monotonic(), self.turns[0]
        self.turns.rotate(-1)
        try:
            result = self._ask(symbol)
        except FeedError as error:
            if error.code in ("unreachable", "refused"):
                raise
            return []  # This symbol's own trouble, which its history reports.
        price, volume = result.get("regularMarketPrice"), result.get("regularMarketVolume")
        return quote_of(symbol, _time(result), price, volume)

    def close(self) -> None:
        pass

    def _ask(self, symbol: str, **query: str) -> dict[str, Any]:
        url = f"{settings.BRAPI_URL}/api/quote/{quote('^BVSP' if symbol == IBOVESPA else symbol)}"
        # In a header: an address with the token in it would be in every error's text.
        token = {"Authorization": f"Bearer {settings.BRAPI_TOKEN}"} if settings.BRAPI_TOKEN else {}
        with self.one_at_a_time:
            response = requests.get(url, query, headers=token, timeout=TIMEOUT_S)
        if not response.ok:
            raise FeedError(PROBLEMS.get(response.status_code, "unreachable"))
        result = response.json()["results"][0]
        return result | result.get("data", {})


def _time(result: dict[str, Any]) -> float:
    return datetime.fromisoformat(result["regularMarketTime"]).timestamp()
