"""A recorded flow of three trivial scripts, held over HTTP by `play`. One client sends it and the
baseline by turns, and then eight send each at full speed. Then 5,000 requests wait at once."""

import asyncio
import statistics
import time
from collections.abc import Iterator
from typing import Any

import psutil

from apps.flows.models import Run
from benchmarks.harness import Figure, percentile
from benchmarks.room import serving
from benchmarks.wire import Http

ONE_BY_ONE, CLIENTS, EACH = 400, 8, 150
HELD = 5000
THREE = [{"type": "script", "code": code} for code in ("1", "previous + 1", "previous + 1")]


def run() -> Iterator[Figure]:
    with serving() as home:
        token, server = home.token(), psutil.Process(home.server.pid)
        rate, figures = asyncio.run(speed(home.port, token))
        yield from figures
        yield from asyncio.run(crowd(home.port, token, server, min(80, 2 + 1.5 * HELD / rate)))


async def save(port: int, token: str, slug: str, steps: Any, **more: Any) -> str:
    http, flow = Http(port), {"slug": slug, "scope": "public", "auth": "open", "steps": steps}
    await http.call("POST", "/api/v1/flows/", flow | more, token)
    http.close()
    return f"/flows/public/{slug}/"


async def timed_ms(http: Http, path: str, token: str = "") -> float:
    began = time.perf_counter()
    reply = await http.call("POST", path, {"text": "note"}, token)
    assert token or reply == 3, reply
    return 1000 * (time.perf_counter() - began)


async def per_second(port: int, path: str, token: str = "") -> float:
    async def client() -> None:
        http = Http(port)
        for _ in range(EACH):
            await timed_ms(http, path, token)
        http.close()

    began = time.perf_counter()
    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return CLIENTS * EACH / (time.perf_counter() - began)


async def speed(port: int, token: str) -> tuple[float, list[Figure]]:
    path, http, runs, posts = await save(port, token, "three", THREE), Http(port), [], []
    for _ in range(ONE_BY_ONE):
        runs.append(await timed_ms(http, path))
        posts.append(await timed_ms(http, "/baseline/", token))
    http.close()
    rate, baseline = await per_second(port, path), await per_second(port, "/baseline/", token)
    return rate, [
        Figure("One-write authenticated DRF POST, p50", statistics.median(posts), "ms"),
        Figure("Three recorded steps, p50", statistics.median(runs), "ms", at_most=5),
        Figure("Three recorded steps, p99", percentile(runs, 99), "ms"),
        Figure(f"That POST, from {CLIENTS} clients", baseline, "a second"),
        Figure(f"Three recorded steps, from {CLIENTS} clients", rate, "runs/s", at_least=300),
        Figure("Runs, against that POST", 100 * rate / baseline, "%", at_least=60),
    ]


async def crowd(port: int, token: str, server: psutil.Process, hold_s: float) -> list[Figure]:
    """Every wait ends at the same moment, so that all are held together."""
    steps = [{"type": "wait", "seconds": "${inputs}"}, {"type": "script", "code": "3"}]
    path = await save(port, token, "held", steps, timeout=120)
    threads, memory = server.num_threads(), server.memory_info().rss
    ends_at = time.monotonic() + hold_s
    calls: list[asyncio.Future[bool]] = []

    async def call() -> bool:
        http = Http(port)
        reply = await http.send("POST", path, max(0, ends_at - time.monotonic()))
        http.close()
        return reply == (200, b"3")

    waiting = Run.objects.filter(status=Run.Status.WAITING)
    while len(calls) < HELD:
        calls += [asyncio.ensure_future(call()) for _ in range(500)]
        while await waiting.acount() < len(calls) and time.monotonic() < ends_at:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    held = sum(not each.done() for each in calls) if time.monotonic() < ends_at else 0
    threads, memory = server.num_threads() - threads, server.memory_info().rss - memory
    return [
        Figure("Requests held at once", held, "", at_least=HELD),
        Figure("Threads that they add", threads, "", at_most=0),
        Figure("Memory that they add", memory / 1e6, "MB", at_most=200),
        Figure("Of them, answered rightly", sum(await asyncio.gather(*calls)), "", at_least=HELD),
    ]
