"""A stored match of 200 players, 100 assets and ten years, with contributions, dividends and
taxes, in which each player trades once in ten days. A real server is then asked for the class's
debrief, cold, while a player of another match sends orders, and then for each chart's data.

The baseline is the least that a debrief could do: fetch the match's ledger, orders and closes.
"""

import asyncio
import time
from collections.abc import Iterator
from statistics import median

from apps.accounts import hosts
from apps.games.creation import create_match
from apps.games.models import Match
from apps.games.simulation import RandomTraders, SeatPlayers, play_through
from apps.market import catalogue
from apps.market.models import Market
from apps.realtime.runtime import runtime
from benchmarks.harness import Figure, percentile, seconds
from benchmarks.markets import random_histories, store_market
from benchmarks.room import Room, period_of, serving
from benchmarks.wire import Http

PLAYERS, ASSETS, DAYS = 200, 100, 2520
CHARTS = {
    "performance": "performance/?portfolio=7",
    "a player's debrief": "debrief/chart/?portfolio=7",
    "time travel, all trades": "time-travel/chart/",
    "time travel, one day": "time-travel/?date=2017-06-01",
}


def played(market: Market) -> Match:
    host, period = hosts.find_or_create(hosts.OWNER), catalogue.playable_range(market)
    match = create_match(host, "Ten years", market, *period, 10_000_000, 100_000, seed=1)
    with runtime.in_background([]):
        play_through(match, [SeatPlayers(PLAYERS)], [RandomTraders])
    return match


def fetch_rows(match: Match) -> None:
    for rows in (match.entries, match.orders, match.closes):
        list(rows.values_list())


async def timed_ms(http: Http, method: str, path: str, body: object, token: str) -> float:
    began = time.perf_counter()
    await http.call(method, path, body, token)
    return 1000 * (time.perf_counter() - began)


async def measure(port: int, token: str, match: Match, period: dict[str, str]) -> list[Figure]:
    other = await Room(port, token).open(period, seats=1)
    await other.host("speed/", {"days_per_second": 10})
    reader, trader, path = Http(port), Http(port), f"/api/v1/matches/{match.pk}/"

    async def order_ms() -> float:
        await asyncio.sleep(0.02)
        order = other.order(0, quantity=1)
        return await timed_ms(trader, "POST", other.path + "orders/", order, other.tokens[0])

    alone, meanwhile = [await order_ms() for _ in range(50)], []
    debrief = asyncio.create_task(timed_ms(reader, "GET", path + "debriefs/", None, token))
    while not debrief.done():
        meanwhile.append(await order_ms())
    figures = [
        Figure(
            "The debrief of 200 players over ten years", debrief.result() / 1000, "s", at_most=2
        ),
        Figure("An order in another match meanwhile, median", median(meanwhile), "ms"),
        Figure("The slowest of those orders", max(meanwhile), "ms"),
        Figure("An order with no debrief, median", percentile(alone, 50), "ms"),
    ]
    for name, chart in CHARTS.items():
        times = [await timed_ms(reader, "GET", path + chart, None, token) for _ in range(5)]
        figures.append(Figure(f"A chart's data: {name}", median(times), "ms", at_most=100))
    reader.close()
    trader.close()
    return figures


def run() -> Iterator[Figure]:
    market = store_market("wide", random_histories(ASSETS, DAYS))
    match = played(market)
    yield Figure("Entries in the match's ledger", match.entries.count(), "rows")
    yield Figure("Baseline: fetching its rows", seconds(lambda: fetch_rows(match)), "s")
    with serving() as home:
        yield from asyncio.run(measure(home.port, home.token(), match, period_of(market)))
