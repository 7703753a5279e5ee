import psutil
import pytest

from apps.games import database
from tests.clients import http_client
from tests.flows.studio import eventually
from tests.games.table import Table, history, order, started


def test_clocks_pause_before_the_disk_is_full(host_api, monkeypatch):
    monkeypatch.setattr("apps.games.database.RESERVE_BYTES", 2**62)
    if not database.is_disk_nearly_full():
        pytest.skip("only SQLite's disk can be seen from here")
    table, player = started(host_api, history("AAAA3", [10] * 9))
    socket = player.socket()
    table.speed(100)
    clock = socket.until("frame", lambda each: each["data"]["clock"]["error"])["data"]["clock"]
    assert (clock["status"], clock["error"], clock["day"]) == ("paused", "disk_full", 0)


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs Linux's limits")
def test_a_write_that_finds_no_room_pauses_the_match_and_corrupts_nothing(home):
    server = psutil.Process(home.play().pid)
    table = Table(http_client(home.token(), home.url), home.url, end="2029-12-30")
    player = table.join()
    table.start()
    player.buy("SACI3", 10)
    table.speed(10)

    limits = server.rlimit(psutil.RLIMIT_FSIZE)
    server.rlimit(psutil.RLIMIT_FSIZE, (0, limits[1]))
    refused = player.send("POST", "orders/", order("SACI3", "buy", 1))
    assert refused.status_code == 507
    assert "disk is full" in refused.json()["detail"]
    server.rlimit(psutil.RLIMIT_FSIZE, limits)

    eventually(lambda: table.get()["status"] == "paused")
    assert table.get()["error"] == "disk_full"
    assert table.step(5)["error"] == ""
    assert len(player.rows("orders/")) == 1
    home.run("match", "verify", table.id)
