"""A real server on this benchmark's home, and matches on it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings

from apps.market import catalogue
from apps.market.models import Market
from benchmarks.wire import Http
from tests.servers import Home


@contextmanager
def serving() -> Iterator[Any]:
    """`play`, with the baseline at /baseline/."""
    with Home(settings.HOME, DJANGO_SETTINGS_MODULE="benchmarks.baseline") as home:
        home.play()
        yield home


def period_of(market: Market) -> dict[str, str]:
    first, last = catalogue.playable_range(market)
    return {"market": market.name, "start": str(first), "end": str(last)}


@dataclass
class Room:
    port: int
    host_token: str
    id: int = 0
    tokens: list[str] = field(default_factory=list)
    symbols: list[str] = field(default_factory=list)

    @property
    def path(self) -> str:
        return f"/api/v1/matches/{self.id}/"

    async def host(self, action: str, body: Any = None) -> Any:
        http = Http(self.port)
        try:
            method = "GET" if body is None else "POST"
            return await http.call(method, self.path + action, body, self.host_token)
        finally:
            http.close()

    async def open(self, period: dict[str, str], seats: int, positions: int = 10) -> Room:
        """Started and paused, and each seat has bought some shares."""
        http = Http(self.port)
        body = {"name": "Benchmark", "cash": "10000000", "monthly_contribution": "1000", **period}
        created = await http.call("POST", "/api/v1/matches/", body, self.host_token)
        http.close()
        self.id = created["id"]
        await self.host("start/", {})
        quotes = (await self.host("quotes/"))["results"]
        self.symbols = [each["symbol"] for each in quotes if each["kind"] != "index"]
        numbers, self.tokens = iter(range(seats)), [""] * seats
        await asyncio.gather(*(self._seat(numbers, created["code"], positions) for _ in range(8)))
        return self

    async def _seat(self, numbers: Iterator[int], code: str, positions: int) -> None:
        http = Http(self.port)
        for number in numbers:
            body = {"code": code, "nickname": f"Player {number}"}
            token = (await http.call("POST", self.path + "seats/", body))["token"]
            self.tokens[number] = token
            basket = [self.order(number + 7 * each) for each in range(positions)]
            await http.call("POST", self.path + "orders/", basket, token)
        http.close()

    def order(self, number: int, side: str = "buy", quantity: int = 100) -> dict[str, Any]:
        symbol = self.symbols[number % len(self.symbols)]
        return {"symbol": symbol, "side": side, "type": "market", "quantity": quantity}
