"""One fault at a time, with what the players must see of it."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from project.cluster.processes import free_port
from tests.backing import open_folder
from tests.clients import PATIENCE_S, http_client
from tests.faults import targets
from tests.faults.targets import kill, lease, owner, send
from tests.flows.studio import eventually
from tests.games.table import Table, order
from tests.servers import Home


@pytest.fixture(scope="module")
def site(servers_installed):
    lines = []
    with targets.at_scale(lambda name, line: lines.append((name, line))) as home:
        home.host, home.lines = http_client(home.token(), home.url), lines
        yield home


@pytest.fixture
def table(site):
    table = Table(site.host, site.url, end="2029-12-30")
    table.player = table.join()
    table.start()
    table.speed(5)
    yield table
    table.stop()
    site.run("match", "verify", table.id)


def socket_of(site, member):
    url = f"ws://localhost:{site.port}/ws/matches/{member.match_id}/"
    return connect(url, additional_headers={"Authorization": f"Bearer {member.token}"}, proxy=None)


def until(socket, event, where=lambda data: True):
    while True:
        message = json.loads(socket.recv(PATIENCE_S))
        if message["event"] == event and where(message.get("data")):
            return message


def goes_on(table):
    day = table.get()["day"]
    eventually(lambda: table.get()["day"] > day + 2)


def test_another_worker_takes_over_at_the_same_speed(site, table):
    dead = owner(site, table)
    kill(dead)
    goes_on(table)
    assert owner(site, table) is not dead
    assert table.get()["days_per_second"] == 5
    dead.start()


def test_a_frozen_worker_that_wakes_up_cannot_write(site, table):
    frozen, (_, epoch) = owner(site, table), lease(site, table)
    send(frozen, signal.SIGSTOP)
    try:
        eventually(lambda: lease(site, table)[1] > epoch)
        table.player.buy("SACI3", 1)
    finally:
        send(frozen, signal.SIGCONT)
    goes_on(table)
    assert owner(site, table) is not frozen
    assert len(table.player.rows("orders/")) == 1


def test_a_rolling_restart_shows_players_no_error(site, table):
    done, statuses = Event(), []

    def trade():
        while not done.wait(0.05):
            buy = order("SACI3", "buy", 1, type="limit", limit_price="0.01")
            placed = table.player.send("POST", "orders/", buy)
            statuses.append(placed.status_code)
            statuses.append(
                table.player.send("DELETE", f"orders/{placed.json()['id']}/").status_code
            )

    with ThreadPoolExecutor() as pool:
        trading = pool.submit(trade)
        try:
            for name in ("worker-1", "worker-2", "web-1", "web-2"):
                site.named[name].stop()
                site.named[name].start()
        finally:
            done.set()
        trading.result()
    assert set(statuses) == {200, 201}
    goes_on(table)


@pytest.mark.parametrize("name", ["redis", "postgres"])
def test_an_outage_gives_503s_and_heals_without_a_restart(site, table, name):
    buy = order("SACI3", "buy", 1)
    with socket_of(site, table.player) as socket:
        until(socket, "frame")
        kill(site.named[name])
        try:
            with pytest.raises(ConnectionClosed):  # The page then shows "reconnecting".
                until(socket, "never")
            refused = table.player.send("POST", "orders/", buy, key="k")
            assert (refused.status_code, refused.json()["code"]) == (503, "unavailable")
            eventually(lambda: site.host.get("/api/ready").status_code == 503)
            assert site.host.get("/api/health").status_code == 200
        finally:
            site.named[name].start()
    eventually(lambda: table.player.send("POST", "orders/", buy, key="k").is_success)
    eventually(lambda: all(site.host.get("/api/ready").is_success for _ in range(20)))
    goes_on(table)
    assert len(table.player.rows("orders/")) == 1
    logged = [json.loads(line) for who, line in site.lines if who.startswith(("web", "worker"))]
    assert any("does not answer" in each["message"] for each in logged)


def test_presence_is_right_across_web_processes(site, table):
    name = f"seat:{table.player.seat['id']}"
    for _ in range(3):  # The proxy gives two sockets in a row to different processes.
        with socket_of(site, table) as lobby:
            with socket_of(site, table.player):
                until(lobby, "presence", lambda data: name in data["present"])
            until(lobby, "presence", lambda data: name not in data["present"])


def test_a_rate_limit_counts_across_web_processes(site, table):
    """The proxy gives requests to the two by turns, so neither sees ten."""
    sent = [table.player.send("POST", "messages/", {"text": str(each)}) for each in range(11)]
    assert [each.status_code for each in sent] == [201] * 10 + [429]


def test_one_command_starts_all_of_it_and_a_match_runs_through_it(servers_installed):
    with open_folder() as folder, Home(folder / "home") as home:
        port, metrics_port = free_port(), targets.first_of_free_ports(4)
        where = ["--folder", folder / "cluster", "--port", port, "--metrics-port", metrics_port]
        cluster = home.start("cluster", *where, "--workers", 1, "--web", 1)
        try:
            link = next(line for line in cluster.stdout if "/sign-in/" in line)
            assert f"localhost:{port}" in link
            exported = (folder / "cluster/env").read_text().replace("export ", "").split()
            home.env |= dict(line.split("=", 1) for line in exported)
            url = f"http://localhost:{port}"
            table = Table(http_client(home.token(), url), url)
            player = table.join()
            home.run("match", "start", table.id)
            player.buy("SACI3", 10)
            assert table.step(999)["end_reason"] == "completed"
            home.run("match", "verify", table.id)

            text = httpx.get(f"http://127.0.0.1:{metrics_port}/metrics", trust_env=False).text
            families = text_string_to_metric_families(text)
            worker = {each.name: each.value for family in families for each in family.samples}
            assert worker["pregao_tick_seconds_count"] == 248
            assert {"pregao_loop_lag_seconds", "pregao_held_requests", "pregao_queue_depth"} <= set(
                worker
            )
        finally:
            cluster.terminate()
            cluster.stdout.read()
        assert cluster.wait() == 0
