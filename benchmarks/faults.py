"""What a player waits when a part dies, on nginx, two web processes, two workers, PostgreSQL and
Redis. The match runs at 5 days a second. Each time runs from the fault until an order is filled,
which the player sends again with its key as the pages do. The worst of three is shown."""

import signal
import time
import uuid
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.harness import Figure, seconds
from tests.clients import http_client
from tests.faults.targets import at_scale, kill, owner, send
from tests.games.table import Table, order

TIMES = 3
BUY = order("SACI3", "buy", 1)
FAULTS: dict[str, Callable[[Any], object]] = {
    "killed": kill,
    "frozen": lambda worker: send(worker, signal.SIGSTOP),
    "stopped": lambda worker: worker.stop(),
}


def run() -> Iterator[Figure]:
    with at_scale(runner=0) as home:
        table = Table(http_client(home.token(), home.url), home.url, end="2029-12-30")
        player = table.join()
        table.start()
        table.speed(5)
        yield Figure("Baseline: an order with no fault", until_filled_s(player), "s")
        for fault in FAULTS:
            worst = max(takeover_s(owner(home, table), fault, player) for _ in range(TIMES))
            yield Figure(f"The match's worker is {fault}", worst, "s", at_most=10)
        for name in ("redis", "postgres"):
            kill(home.named[name])
            began = time.perf_counter()
            assert player.send("POST", "orders/", BUY).status_code == 503
            yield Figure(f"{name} is killed: the first 503", time.perf_counter() - began, "s")
            home.named[name].start()
            yield Figure(f"{name} is back: an order is filled", until_filled_s(player), "s")


def takeover_s(worker: Any, fault: str, player: Any) -> float:
    waited = seconds(lambda: FAULTS[fault](worker)) + until_filled_s(player)
    if worker.is_running:
        kill(worker)
    worker.start()
    return waited


def until_filled_s(player: Any) -> float:
    def insist(key: str) -> None:
        while player.send("POST", "orders/", BUY, key).status_code != 201:
            time.sleep(0.1)

    return seconds(lambda: insist(uuid.uuid4().hex))
