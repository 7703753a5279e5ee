"""Every page that a player can open in a blind lesson, among 200 seats and, as baseline, among 10.

The market has 100 assets, each seat holds 10 of them, and a year has been played. The lesson has
headlines, a question, chat and a risk-adjusted ranking. Pages are found in the URL configuration,
during the match and after it. The time is the median CPU time of Django's whole answer, SQLite
included.
"""

import asyncio
import time
from collections.abc import Iterator
from typing import Any

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from benchmarks.harness import Figure, percentile
from benchmarks.markets import random_histories, store_market
from benchmarks.room import Room, period_of, serving
from tests.routes import match_routes

FEW, MANY, ASSETS, TIMES = 10, 200, 100, 9
RULES = {
    "blind": True,
    "winning": {"by": "risk_adjusted"},
    "room": {"public_portfolios": True},
    "lesson": {"headlines": True, "pauses": [{"day": 252, "question": "What now?"}]},
}

type Costs = dict[str, tuple[float, int]]  # Milliseconds and queries, by page.


def run() -> Iterator[Figure]:
    market = store_market("class", random_histories(ASSETS, 500))
    with serving() as home:
        fields, token = period_of(market) | {"rules": RULES}, home.token()
        few, many = (costs(Room(home.port, token), fields, seats) for seats in (FEW, MANY))
    slowest = max(ms for ms, _ in few.values())
    yield Figure(f"Baseline: the slowest page with {FEW} seats", slowest, "ms")
    for page, (ms, _) in many.items():
        yield Figure(f"`{page}` in a blind lesson of {MANY} seats", ms, "ms", at_most=30)
    growth = max(many[page][1] - few[page][1] for page in many)
    yield Figure(f"Queries that a page gains from {FEW} to {MANY} seats", growth, "", at_most=0)


def costs(room: Room, fields: Any, seats: int) -> Costs:
    asyncio.run(room.open(fields, seats))
    asyncio.run(room.host("step/", {"days": 252}))
    for number in range(50):
        asyncio.run(room.host("messages/", {"text": f"Message {number}"}))
    browser = Client(headers={"host": "localhost"})
    browser.cookies[f"seat_{room.id}"] = room.tokens[0]
    during = pages(browser, room.id)
    asyncio.run(room.host("stop/", {}))
    return pages(browser, room.id, but=during) | during


def pages(browser: Client, match_id: int, but: Any = ()) -> Costs:
    found = {}
    for route in match_routes():
        path, name = route.fill(match_id), route.fill(match_id).split("/", 3)[3]
        is_new_page = route.pattern.startswith("matches/") and name not in but
        if is_new_page and browser.get(path).status_code == 200:
            found[name] = cost(browser, path)
    return found


def cost(browser: Client, path: str) -> tuple[float, int]:
    def cpu_ms() -> float:
        began = time.thread_time()
        browser.get(path)
        return 1000 * (time.thread_time() - began)

    with CaptureQueriesContext(connection) as queries:
        browser.get(path)
    count = len(queries)
    return percentile([cpu_ms() for _ in range(TIMES)], 50), count
