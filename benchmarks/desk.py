"""A desk of 100 symbols on the Yahoo feed, each with ten years of days and a week of minutes.

"Warm" runs from the moment Yahoo's replies are in memory, as JSON, until `/api/status` says so,
with 1,000 alerts armed. Its baseline is pandas reading the same JSON and computing the five
averages. Then quotes close a minute bar on every symbol, a hundred times, and the last round
fires every alert. A bar's close is timed with all its indicators on a short and a long history,
beside pandas recomputing the averages. A drawing is timed from its POST to another socket, on a
real server.
"""

import asyncio
import queue
import threading
import time
from collections.abc import Callable, Iterator
from statistics import median
from typing import Any
from unittest.mock import patch

import msgspec
import numpy as np
import pandas
from django.conf import settings

from apps.accounts import hosts
from apps.charts.levels import DEFAULT_AVERAGES
from apps.charts.models import Alert, Desk, Listing
from apps.charts.plots import Plot
from apps.charts.tracks import DAY, Track
from apps.market.download.client import Client
from apps.market.feeds.base import DAY_S, Past, Quote, trading_day
from apps.market.feeds.yahoo import YahooFeed
from apps.realtime.lag import lag
from apps.realtime.runtime import runtime
from benchmarks.harness import Figure, percentile, seconds, timings_ms
from benchmarks.room import serving
from benchmarks.wire import Http, WebSocket

SYMBOLS = [f"S{number:03}3" for number in range(100)]
DAYS, MINUTES, ALERTS_EACH, ROUNDS = 2500, 5 * 420, 10, 100
NOON = trading_day(time.time()) + 15 * 3600
PROBE_S = 0.002


def run() -> Iterator[Figure]:
    yield from closing_a_bar()
    yield from warming_and_ticking()
    Desk.objects.all().delete()
    with serving() as home:
        times = asyncio.run(drawing_ms(home.port, home.token()))
    yield Figure("A drawing reaches another socket, median", median(times), "ms", at_most=20)
    yield Figure("A drawing reaches another socket, p99", percentile(times, 99), "ms")


def walk(count: int) -> Any:
    return 30 + np.sin(np.arange(count) / 9) + np.random.default_rng(1).uniform(-1, 1, count)


def chart_reply(count: int, step_s: int) -> bytes:
    prices = walk(count).astype(np.float32).tolist()
    columns = dict.fromkeys(("open", "high", "low", "close"), prices) | {"volume": [1000] * count}
    stamps = (NOON - step_s * np.arange(count)[::-1]).tolist()
    result = {"meta": {"regularMarketTime": NOON}, "timestamp": stamps}
    return msgspec.json.encode(
        {"chart": {"result": [result | {"indicators": {"quote": [columns]}}]}}
    )


def pandas_averages(closes: pandas.Series) -> list[float]:
    return [closes.rolling(period).mean().iloc[-1] for period in DEFAULT_AVERAGES]


def closing_a_bar() -> Iterator[Figure]:
    short, long = bar_close_ms(250), bar_close_ms(25_000)
    closes = pandas.Series(walk(25_000))
    recomputing = median(timings_ms(lambda: pandas_averages(closes), 30))
    yield Figure("Closing a bar, every indicator, 25,000 days of history", long, "ms")
    yield Figure("The same over 250 days of history", long / short, "×", at_most=1.5)
    yield Figure("pandas recomputing only the averages", recomputing, "ms")


def bar_close_ms(days: int) -> float:
    times, prices = DAY_S * np.arange(days, dtype=float), np.rint(walk(days) * 1e6)
    track = Track(Past(np.column_stack([times, *[prices] * 5])), "")
    plot, later = Plot(track, DAY, DEFAULT_AVERAGES), iter(range(days, 2**31))
    plot.changes()

    def close() -> None:
        track.add_quote(Quote("", (next(later) + 0.5) * DAY_S, 30_000_000))
        msgspec.json.encode(plot.changes())

    return min(median(timings_ms(close, 100)) for _ in range(5))


class Line:
    """Stands for Yahoo's stream."""

    quotes: queue.SimpleQueue[list[Quote]] = queue.SimpleQueue()

    def subscribe(self, symbols: list[str]) -> None: ...
    def close(self) -> None: ...

    def receive(self, timeout_s: float) -> list[Quote]:
        try:
            return self.quotes.get(timeout=timeout_s)
        except queue.Empty:
            return []


def make_desk() -> None:
    desk = Desk.objects.create(owner=hosts.find_or_create("trader"), name="Desk", feed="yahoo")
    Listing.objects.bulk_create(Listing(desk=desk, symbol=symbol) for symbol in SYMBOLS)
    kinds: list[dict[str, Any]] = [{"kind": "average", "period": n} for n in DEFAULT_AVERAGES]
    kinds += [{"price_micros": (20 - n) * 10**6} for n in range(ALERTS_EACH - len(kinds))]
    Alert.objects.bulk_create(
        Alert(desk=desk, symbol=symbol, direction="below", **kind)
        for symbol in SYMBOLS
        for kind in kinds
    )


def until(holds: Callable[[], object]) -> None:
    while not holds():
        runtime.stopping.wait(PROBE_S)


def warming_and_ticking() -> Iterator[Figure]:
    replies = {"1d": chart_reply(DAYS, DAY_S), "1m": chart_reply(MINUTES, 60)}
    arrived = threading.Event()

    def reply(_client: Client, _path: str, interval: str, **_query: Any) -> Any:
        arrived.wait()
        return msgspec.json.decode(replies[interval])

    def by_pandas() -> None:
        for _ in SYMBOLS:
            results = [msgspec.json.decode(each)["chart"]["result"][0] for each in replies.values()]
            days, _minutes = (
                pandas.DataFrame(each["indicators"]["quote"][0], each["timestamp"])
                for each in results
            )
            pandas_averages(days["close"])

    make_desk()
    settings.MARKET_SERVICES["yahoo"] = settings.YAHOO_STREAM_URL = "never called"
    with (
        patch.object(Client, "json", reply),
        patch.object(YahooFeed, "connect", Line),
        patch("apps.realtime.lag.PROBE_S", 0.01),
        runtime.in_background(["stream"]),
    ):
        runtime.stopping.wait(0.5)
        lag.worst_ms = 0
        began_cpu = time.process_time()
        arrived.set()
        warm_s = seconds(lambda: until(runtime.warm["feeds"]))
        yield Figure("100 symbols warm", warm_s, "s", at_most=1)
        yield Figure("The CPU that took", time.process_time() - began_cpu, "s")
        yield Figure("Worst loop lag while warming", lag.worst_ms, "ms", at_most=50)
        lag.worst_ms = 0
        ticking_s = seconds(close_bars_and_fire)
        yield Figure(
            "Worst loop lag, 100 bars closing, 1,000 alerts", lag.worst_ms, "ms", at_most=50
        )
        yield Figure("10,000 bars closed, then 1,000 alerts stored as fired", ticking_s, "s")
    began_cpu = time.process_time()
    by_pandas()
    yield Figure(
        "The CPU for pandas to read and average the same", time.process_time() - began_cpu, "s"
    )


def close_bars_and_fire() -> None:
    for minute in range(1, ROUNDS + 2):
        price = (40 if minute <= ROUNDS else 1) * 10**6
        Line.quotes.put([Quote(symbol, NOON + 60 * minute, price) for symbol in SYMBOLS])
    while Alert.objects.filter(armed=True).exists():
        runtime.stopping.wait(0.02)


async def drawing_ms(port: int, token: str) -> list[float]:
    http, heard = Http(port), asyncio.Queue[float]()
    desk = await http.call("POST", "/api/v1/desks/", {"name": "Desk"}, token)

    def hear(_socket: WebSocket, message: bytes) -> None:
        if b'"event":"drawing"' in message or b'"warm":true' in message:
            heard.put_nowait(time.perf_counter() if b"drawing" in message else 0)

    await WebSocket.open(port, f"/ws/desks/{desk['id']}/", hear, token)
    await heard.get()
    line = {"symbol": desk["watchlist"][0], "kind": "line", "price": "30", "shared": "room"}
    times = []
    for _ in range(200):
        began = time.perf_counter()
        await http.call("POST", f"/api/v1/desks/{desk['id']}/drawings/", line, token)
        while not (at := await heard.get()):
            pass
        times.append(1000 * (at - began))
        await asyncio.sleep(0.01)
    return times
