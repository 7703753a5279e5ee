"""Each page of a match, as a player among 200 asks for it from a real server.

The market has 100 assets, each seat holds 10 of them, and a year has been played. The time is the
median of the whole request on loopback. The baseline is the API's snapshot, which every page reads.
"""

import asyncio
from collections.abc import Iterator

from benchmarks.harness import Figure, percentile, timings_ms
from benchmarks.markets import random_histories, store_market
from benchmarks.room import Room, period_of, serving
from tests.clients import http_client

SEATS, ASSETS, TIMES = 200, 100, 40
PAGES = ("lobby/", "trade/", "results/", "statement/", "statement/orders/", "seat/")


def run() -> Iterator[Figure]:
    market = store_market("pages", random_histories(ASSETS, 500))
    with serving() as home:
        room = asyncio.run(Room(home.port, home.token()).open(period_of(market), SEATS))
        asyncio.run(room.host("step/", {"days": 252}))
        browser = http_client(room.tokens[0], home.url)

        def median_ms(path: str) -> float:
            return percentile(timings_ms(lambda: browser.get(path).raise_for_status(), TIMES), 50)

        yield Figure("Baseline: the snapshot as JSON", median_ms(f"{room.path}snapshot/"), "ms")
        for page in PAGES:
            time_ms = median_ms(f"/matches/{room.id}/{page}")
            yield Figure(f"The page `{page}` with {SEATS} seats", time_ms, "ms", at_most=30)
