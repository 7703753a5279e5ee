"""A school: 50 matches of 40 connected players on 100 assets, each at 1 day a second. Each player
has 20 positions, and adds to one of them every 30 s. The generator shares the two cores. The
matches are on different dates. A frame is missed when a socket sees a gap in their numbers, or
closes. It runs on `play`, then on nginx, two web processes, two workers, PostgreSQL and Redis, for
a minute each. `PREGAO_SOAK_MINUTES=20` makes that a soak, and `PREGAO_SOAK_WAY=embedded` or
`at_scale` picks one of them."""

import asyncio
import gc
import os
import random
import re
import time
import uuid
from collections.abc import Iterator
from typing import Any

import psutil
from django.conf import settings

from benchmarks.harness import Figure, percentile
from benchmarks.markets import random_histories, store_market
from benchmarks.room import Room, period_of, serving
from benchmarks.wire import Http, WebSocket
from project import backups
from tests.faults.targets import at_scale

MATCHES, PLAYERS, POSITIONS, ORDER_EVERY_S = 50, 40, 20, 30
MINUTES = float(os.environ.get("PREGAO_SOAK_MINUTES", 1))
SEQ = re.compile(rb'"event":"frame","seq":(\d+)')


class Tally:
    def __init__(self) -> None:
        self.last: dict[WebSocket, int] = {}
        self.frames = self.gaps = self.failures = 0
        self.orders_ms: list[float] = []

    def hear(self, socket: WebSocket, message: bytes) -> None:
        if found := SEQ.search(message, 0, 80):
            seq = int(found[1])
            self.gaps += self.last.get(socket, seq - 1) != seq - 1
            self.frames, self.last[socket] = self.frames + 1, seq

    async def order(self, room: Room, rng: random.Random) -> None:
        http, began = Http(room.port), time.perf_counter()
        seat = rng.randrange(PLAYERS)
        body, token = room.order(seat + 7 * rng.randrange(POSITIONS), quantity=1), room.tokens[seat]
        status, _ = await http.send("POST", room.path + "orders/", body, token, uuid.uuid4().hex)
        self.orders_ms.append(1000 * (time.perf_counter() - began))
        self.failures += status != 201
        http.close()


def run() -> Iterator[Figure]:
    period = period_of(store_market("wide", random_histories(100, 2500)))
    backup, way = backups.back_up(settings.HOME / "market"), os.environ.get("PREGAO_SOAK_WAY")
    if way != "at_scale":
        with serving() as home:
            pids = {"the server": [home.server.pid]}
            yield from asyncio.run(measure("Embedded", home, period, pids))
    if way != "embedded":
        with at_scale() as home:
            home.run("restore", backup)
            pids = {}
            for name, process in home.named.items():
                pids.setdefault(name.partition("-")[0], []).append(process.child.pid)
            del pids["runner"]
            yield from asyncio.run(measure("At scale", home, period, pids))


async def measure(way: str, home: Any, period: dict, pids: dict[str, list[int]]) -> list[Figure]:
    token, tally, rng = home.token(), Tally(), random.Random(0)
    rooms = [await Room(home.port, token).open(period, PLAYERS, POSITIONS) for _ in range(MATCHES)]
    sockets = [
        await WebSocket.open(home.port, f"/ws/matches/{room.id}/", tally.hear, each)
        for room in rooms
        for each in room.tokens
    ]
    for ahead, room in enumerate(rooms, 1):
        await room.host("step/", {"days": ahead})
    for room in rooms:
        await room.host("speed/", {"days_per_second": 1})
        await asyncio.sleep(1 / MATCHES)
    ours = [pid for name in pids.keys() - {"postgres", "redis", "proxy"} for pid in pids[name]]
    cpu_before = {name: cpu_s(each) for name, each in pids.items()}
    days_before, tally.frames = await days_played(rooms), 0
    gc.collect()
    gc.freeze()  # The generator's own pauses would count as the server's.
    began = due = time.perf_counter()
    memory: list[float] = []
    async with asyncio.TaskGroup() as orders:
        while due < began + 60 * MINUTES:
            due += rng.expovariate(MATCHES * PLAYERS / ORDER_EVERY_S)
            await asyncio.sleep(due - time.perf_counter())
            orders.create_task(tally.order(rng.choice(rooms), rng))
            if due - began >= (len(memory) + 1) * 15 * MINUTES:
                memory.append(sum(psutil.Process(pid).memory_info().rss for pid in ours) / 1e6)
    seconds, days = time.perf_counter() - began, await days_played(rooms) - days_before
    missed = tally.gaps + sum(socket.is_closed for socket in sockets)
    return [
        Figure(f"{way}: order p50", percentile(tally.orders_ms, 50), "ms"),
        Figure(f"{way}: order p99", percentile(tally.orders_ms, 99), "ms", at_most=100),
        Figure(f"{way}: orders that failed", tally.failures, "", at_most=0),
        Figure(f"{way}: missed frames, of {tally.frames:,}", missed, "", at_most=0),
        Figure(f"{way}: each match's clock", days / MATCHES / seconds, "days/s"),
        *(
            Figure(f"{way}: CPU of {name}", (cpu_s(each) - cpu_before[name]) / seconds, "cores")
            for name, each in pids.items()
        ),
        *(
            Figure(f"{way}: Pregão's memory after {(at + 1) * MINUTES / 4:g} min", each, "MB")
            for at, each in enumerate(memory)
        ),
    ]


async def days_played(rooms: list[Room]) -> int:
    return sum([(await room.host(""))["day"] for room in rooms])


def cpu_s(pids: list[int]) -> float:
    parents = [psutil.Process(pid) for pid in pids]
    family = parents + [child for each in parents for child in each.children()]
    return sum(sum(each.cpu_times()[:4]) for each in family)
