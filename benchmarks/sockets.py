"""From the host's request for one day until the last of 1,000 seats' sockets has its frame: the
day, its commit and each seat's own part included. python-socketio, on daphne too, only emits a
message with the same content to each of 1,000 clients. Then the loop's lag, read twenty times a
second while a match with 100 sockets runs at 1,000 days a second."""

import asyncio
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from websockets.asyncio.client import connect

from benchmarks.harness import Figure
from benchmarks.markets import random_histories, store_market
from benchmarks.room import Room, period_of, serving
from benchmarks.wire import Http, WebSocket
from project.cluster.processes import free_port

SOCKETS, ROUNDS = 1000, 15


class Audience:
    def __init__(self, mark: bytes) -> None:
        self.mark, self.count, self.last = mark, 0, b""
        self.all_heard = asyncio.Event()

    def hear(self, socket: WebSocket, message: bytes) -> None:
        if message.startswith(b"0{"):  # Engine.IO's greeting.
            socket.send(b"40")
        elif self.mark in message[:80]:
            self.count, self.last = self.count + 1, message
            if self.count == SOCKETS:
                self.all_heard.set()

    async def median_ms(self, trigger: Callable[[], Awaitable[Any]]) -> float:
        times = []
        for _ in range(ROUNDS):
            await asyncio.sleep(0.3)
            self.count, began = 0, time.perf_counter()
            self.all_heard.clear()
            await trigger()
            await self.all_heard.wait()
            times.append(1000 * (time.perf_counter() - began))
        return statistics.median(times)


def run() -> Iterator[Figure]:
    period = period_of(store_market("wide", random_histories(100, 7000)))
    with serving() as home:
        lag, speed = asyncio.run(lag_at_top_speed(Room(home.port, home.token()), period))
        ours, frame = asyncio.run(our_frames(Room(home.port, home.token()), period))
    port = free_port()
    command = ["-m", "daphne", "-v", "0", "-p", str(port), "benchmarks.peer_socketio:application"]
    with subprocess.Popen([sys.executable, *command]) as peer:
        try:
            theirs = asyncio.run(their_frames(port, frame))
        finally:
            peer.kill()
    yield Figure("python-socketio, a message to each of 1,000 sockets", theirs, "ms")
    yield Figure("A day and its frame to 1,000 seats", ours, "ms")
    yield Figure("That frame, against python-socketio", theirs / ours, "×", at_least=3)
    yield Figure("Worst loop lag at top speed, 100 sockets", lag, "ms", at_most=50)
    yield Figure("The clock meanwhile, set to 1,000", speed, "days/s")


async def listen(room: Room, audience: Audience) -> list[WebSocket]:
    path = f"/ws/matches/{room.id}/"
    return [await WebSocket.open(room.port, path, audience.hear, each) for each in room.tokens]


async def our_frames(room: Room, period: dict[str, str]) -> tuple[float, Any]:
    audience = Audience(b'"event":"frame"')
    await listen(await room.open(period, SOCKETS), audience)
    await asyncio.sleep(1)
    return await audience.median_ms(lambda: room.host("step/", {})), json.loads(audience.last)


async def their_frames(port: int, frame: Any) -> float:
    audience, path = Audience(b'["frame"'), "/socket.io/?EIO=4&transport=websocket"
    await asyncio.sleep(3)
    for _ in range(SOCKETS - 1):
        await WebSocket.open(port, path, audience.hear)
    async with connect(f"ws://127.0.0.1:{port}{path}", proxy=None, compression=None) as sender:
        await sender.recv()
        await sender.send("40")
        await sender.recv()
        await sender.send("42" + json.dumps(["store", frame]))

        async def emit() -> None:
            await sender.send('42["emit"]')
            audience.count += 1
            await sender.recv()

        return await audience.median_ms(emit)


async def lag_at_top_speed(room: Room, period: dict[str, str]) -> tuple[float, float]:
    sockets = await listen(await room.open(period, 100), Audience(b"nothing"))
    for number, socket in enumerate(sockets):
        socket.send(json.dumps({"watch": room.symbols[number % 10]}).encode())
    http, lags, began = Http(room.port), [], time.perf_counter()
    await room.host("speed/", {"days_per_second": 1000})
    for _ in range(80):
        await asyncio.sleep(0.05)
        lags.append((await http.call("GET", "/api/status"))["loop_lag_ms"]["last"])
    days = (await room.host("stop/", {}))["day"]
    return max(lags), days / (time.perf_counter() - began)
