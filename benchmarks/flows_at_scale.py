"""The flow of `flows`, through nginx, one web process, PostgreSQL, and Celery on Redis to one
runner, all on this machine."""

import asyncio
import statistics
from collections.abc import Iterator

from benchmarks.flows import CLIENTS, THREE, per_second, save, timed_ms
from benchmarks.harness import Figure
from benchmarks.wire import Http
from tests.faults.targets import at_scale

ONE_BY_ONE = 200


def run() -> Iterator[Figure]:
    with at_scale(web=1, worker=0, runner=1) as home:
        yield from asyncio.run(measure(home.port, home.token()))


async def measure(port: int, token: str) -> list[Figure]:
    path, http = await save(port, token, "three", THREE), Http(port)
    runs = [await timed_ms(http, path) for _ in range(ONE_BY_ONE)]
    http.close()
    rate = await per_second(port, path)
    return [
        Figure("Three recorded steps on Celery, p50", statistics.median(runs), "ms"),
        Figure(f"The same, from {CLIENTS} clients", rate, "runs/s", at_least=100),
    ]
