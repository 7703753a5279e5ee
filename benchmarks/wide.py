"""Every GET in the URL configuration, each admin list and the commands, on a usual class (40 seats,
a year) and on ten times the seats over ten times the years. Each seat holds 10 of 100 assets.

Routes are asked for as the host and as a player, during the match and after it, with the median
of three answers from a real server. Only the slowest of each kind is shown. A command's time
includes starting Python; its baseline is `match list`, which does little else.
"""

import asyncio
import statistics
from collections.abc import Iterator
from typing import Any

import httpx
from django.contrib import admin
from django.urls import reverse

from benchmarks.harness import Figure, seconds, timings_ms
from benchmarks.markets import random_histories, store_market
from benchmarks.room import Room, period_of, serving
from tests.routes import routes

SIZES = {"Usual": (40, 252), "Large": (400, 2520)}
SHOWN = 2
WAITS = ("next-day/",)
FILES = (".xlsx", ".csv", ".zip")


def run() -> Iterator[Figure]:
    period = period_of(store_market("wide", random_histories(100, 2600)))
    with serving() as home:
        host = httpx.Client(base_url=home.url, timeout=120, trust_env=False)
        host.get(home.sign_in_link)
        for size, (seats, days) in SIZES.items():
            room = asyncio.run(Room(home.port, home.token()).open(period, seats))
            for _ in range(days // 252):
                asyncio.run(room.host("step/", {"days": 252}))
            yield from slowest(size, requests(host, room))
            yield from commands(size, home, room.id)
        home.server.terminate()
        home.server.wait()
        yield Figure("`play`, until it answers", seconds(home.play), "s")


def requests(host: httpx.Client, room: Room) -> dict[str, float]:
    cookies = {f"seat_{room.id}": room.tokens[0]}
    player = httpx.Client(base_url=host.base_url, cookies=cookies, timeout=120, trust_env=False)
    paths = [each.fill(room.id) for each in routes() if not each.pattern.endswith(WAITS)]
    paths = [f"{each}?symbol={room.symbols[0]}" if "bars/" in each else each for each in paths]
    paths += [
        reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        for model in admin.site._registry
    ]
    found: dict[str, float] = {}
    for has_ended in (False, True):
        if has_ended:
            asyncio.run(room.host("stop/", {}))
        for client in (host, player):
            for path in paths:
                name = path.partition("?")[0].replace(f"matches/{room.id}/", "matches/ID/")
                found[name] = max(found.get(name, 0), median_ms(client, path))
    return found


def median_ms(client: httpx.Client, path: str) -> float:
    status = client.get(path).status_code
    assert status < 500, path
    return statistics.median(timings_ms(lambda: client.get(path), 3)) if status == 200 else 0


def kind_of(path: str) -> str:
    if path.endswith(FILES):
        return "export"
    return {"admin": "admin list", "api": "REST"}.get(path.split("/")[1], "page")


def slowest(size: str, found: dict[str, float]) -> Iterator[Figure]:
    answered = {path: ms for path, ms in found.items() if ms}
    yield Figure(
        f"{size}: median of {len(answered)} routes", statistics.median(answered.values()), "ms"
    )
    for kind in ("page", "REST", "admin list", "export"):
        paths = sorted((each for each in answered if kind_of(each) == kind), key=found.__getitem__)
        for path in paths[::-1][:SHOWN]:
            yield Figure(f"{size}: {kind} `{path}`", found[path], "ms")


def commands(size: str, home: Any, match_id: int) -> Iterator[Figure]:
    lines: list[list[Any]] = [
        ["match list"],
        ["match verify", match_id],
        ["backup", home.path / f"{size}.sqlite3"],
    ]
    for name, *rest in lines:
        yield Figure(f"{size}: `{name}`", seconds(lambda: home.run(*name.split(), *rest)), "s")  # noqa: B023
