"""Players and flows trade while processes are killed, frozen and restarted. Then all is audited."""

import random
import signal
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from decimal import Decimal

import httpx

from tests.clients import http_client
from tests.faults.crowd import Screen, Trader
from tests.faults.targets import kill, send
from tests.flows.studio import eventually
from tests.games.table import Table

MATCHES, PLAYERS = 2, 3
DAYS_PER_SECOND = 5
OUTLASTS_A_LEASE_S = 8


def run(home, seed, faults, say=lambda line: None):
    """Returns counts of what happened, or fails an assertion."""
    rng, host = random.Random(seed), http_client(home.token(), home.url)
    period = {"start": "2000-01-03", "end": "2039-12-30", "monthly_contribution": "1000"}
    tables = [Table(host, home.url, cash="1000000", **period) for _ in range(MATCHES)]
    traders, screens = [], []
    for table in tables:
        table.start()
        symbols = [each["symbol"] for each in table.rows("quotes/") if each["kind"] == "stock"][:3]
        for number in range(PLAYERS):
            player = table.join(f"Player {number}")
            traders.append(Trader(player, symbols, random.Random(rng.random()), home.url))
            screens.append(Screen(player, home.url))

    trading_done, watching_done = threading.Event(), threading.Event()
    with ThreadPoolExecutor(len(traders) + len(screens) + 1) as pool:
        try:
            watching = [pool.submit(each.run, watching_done) for each in screens]
            trading = [pool.submit(each.run, trading_done) for each in traders]
            trading.append(pool.submit(keep_running, tables, trading_done))
            done = Counter(hurt(rng, home.targets, say) for _ in range(faults))
            for trader in traders:  # Everyone is served again, with no help.
                before = len(trader.acknowledged)
                eventually(lambda trader=trader, before=before: len(trader.acknowledged) > before)
            trading_done.set()
            for each in trading:
                each.result()
            for trader in traders:
                eventually(
                    lambda flow=trader.flow: all(each["ms"] is not None for each in flow.runs())
                )
            for table in tables:
                table.speed(0)
            for screen in screens:
                eventually(screen.is_true)
        finally:
            trading_done.set()
            watching_done.set()
        for each in watching:
            each.result()

    for trader in traders:
        audit(trader)
    for table in tables:
        home.run("match", "verify", table.id)
    return {
        "faults": dict(done),
        **{kind: sum(len(getattr(each, kind)) for each in traders) for kind in KINDS},
        "replies": dict(sum((each.statuses for each in traders), Counter())),
        "days": [table.get()["day"] for table in tables],
    }


KINDS = ("acknowledged", "refused", "unknown", "cancelled")


def keep_running(tables, done):
    """An embedded server reopens its matches paused."""
    while True:
        for table in tables:
            with suppress(httpx.TransportError):
                if table.send("GET").json().get("status") == "paused":
                    table.send("POST", "speed/", {"days_per_second": DAYS_PER_SECOND})
        if done.wait(0.5):
            return


def hurt(rng, targets, say):
    pause = threading.Event().wait
    pause(rng.uniform(0.3, 2))
    process, fault = rng.choice(targets), rng.choice(["kill", "kill", "freeze", "restart"])
    lasting_s = OUTLASTS_A_LEASE_S if rng.random() < 0.1 else rng.uniform(0, 1.5)
    say(f"{fault} {process.name} for {lasting_s:.1f} s")
    assert process.is_running, f"{process.name} died by itself"
    if fault == "freeze":
        send(process, signal.SIGSTOP)
        pause(lasting_s)
        send(process, signal.SIGCONT)
    else:
        kill(process) if fault == "kill" else process.stop()
        pause(lasting_s)
        process.start()
    return f"{fault} {process.name.partition('-')[0]}"


def everything(player, path):
    page = player.get(path)
    yield from page["results"]
    while page["next"]:
        page = player.client.get(page["next"]).json()
        yield from page["results"]


def audit(trader):
    orders = list(everything(trader.player, "orders/"))
    stored = Counter(each["reason"] for each in orders if each["author"])
    assert [mark for mark, times in stored.items() if times > 1] == [], "placed twice"
    assert trader.acknowledged - stored.keys() == set(), "acknowledged and lost"
    assert trader.refused & stored.keys() == set(), "refused and placed"
    assert stored.keys() - trader.acknowledged - trader.unknown == set(), "never sent"
    assert trader.cancelled <= {each["id"] for each in orders if each["status"] == "cancelled"}
    assert not trader.statuses[500], "a fault was answered as a bug"
    ledger = sum(Decimal(each["amount"]) for each in everything(trader.player, "ledger/"))
    assert ledger == Decimal(trader.player.get("portfolio/")["cash"])
