"""Orders over HTTP to `play`, each committed before its reply, in a match of 100 players and 100
assets that runs at 10 days a second. One client sends orders and baseline requests by turns."""

import asyncio
import statistics
import time
import uuid
from collections.abc import Iterator
from typing import Any

import psutil

from benchmarks.harness import Figure, percentile
from benchmarks.markets import random_histories, store_market
from benchmarks.room import Room, period_of, serving
from benchmarks.wire import Http

ORDERS, BASKETS, BASKET = 1500, 100, 50


def run() -> Iterator[Figure]:
    period = period_of(store_market("wide", random_histories(100, 2500)))
    with serving() as home:
        idle_mb = psutil.Process(home.server.pid).memory_info().rss / 1e6
        yield Figure("Memory of the idle server", idle_mb, "MB", at_most=150)
        yield from asyncio.run(measure(Room(home.port, home.token()), period))


async def measure(room: Room, period: dict[str, str]) -> list[Figure]:
    await room.open(period, seats=100)
    await room.host("speed/", {"days_per_second": 10})
    http = Http(room.port)

    async def timed_ms(path: str, body: Any, token: str) -> float:
        began = time.perf_counter()
        status, reply = await http.send("POST", path, body, token, key=uuid.uuid4().hex)
        assert status == 201, reply
        return 1000 * (time.perf_counter() - began)

    path, orders, baseline, baskets = room.path + "orders/", [], [], []
    for number in range(ORDERS):
        orders.append(await timed_ms(path, room.order(number), room.tokens[number % 100]))
        baseline.append(await timed_ms("/baseline/", {"text": "note"}, room.host_token))
    for number in range(BASKETS):
        basket = [room.order(number + each) for each in range(BASKET)]
        baskets.append(await timed_ms(path, basket, room.tokens[number % 100]))
    http.close()
    order, post = statistics.median(orders), statistics.median(baseline)
    return [
        Figure("One-write authenticated DRF POST, p50", post, "ms"),
        Figure("One order, p50", order, "ms"),
        Figure("One order, against that POST", order / post, "×", at_most=2),
        Figure("One order, p99", percentile(orders, 99), "ms", at_most=20),
        Figure(f"Baskets of {BASKET}", 1000 * BASKETS * BASKET / sum(baskets), "orders/s", 2500),
    ]
