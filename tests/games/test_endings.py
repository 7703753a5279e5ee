import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import OperationalError

from apps.accounts.models import Token
from apps.games import dispatch, instructions, store
from apps.games.api import matches
from apps.games.hooks import HOOKS, DayHook
from apps.games.models import Match
from apps.games.verify import verify
from apps.realtime.runtime import ALL_ROLES, runtime
from tests.clients import PATIENCE_S, SocketClosed, http_client
from tests.games.table import Table, history, order, started

FLAT = history("AAAA3", [10] * 30)


@pytest.fixture
def each_day():
    """Runs its functions in each match's thread, as a day closes."""
    jobs = []

    class Hook(DayHook):
        def after_day(self):
            for job in jobs:
                job(self.match)

    HOOKS.append(Hook)
    yield jobs
    HOOKS.remove(Hook)


@pytest.fixture
def slow_day(each_day):
    """A day that closes only when the test lets it."""
    began, may_close = threading.Event(), threading.Event()
    each_day.append(lambda _: (began.set(), may_close.wait(PATIENCE_S)))
    yield began, may_close
    may_close.set()


def rest_an_order(player):
    return player.buy("AAAA3", 10, type="limit", limit_price="5")


def test_completion_cancels_open_orders_and_is_announced(host_api):
    table, player = started(host_api, FLAT)
    rest_an_order(player)
    socket = player.socket()
    table.speed(1000)
    assert socket.until("simulation_ended")["data"]["reason"] == "completed"
    last_frame = [each for each in socket.heard if each["event"] == "frame"][-1]
    assert last_frame["data"]["clock"]["status"] == "ended"
    assert [each["status"] for each in player.rows("orders/")] == ["cancelled"]
    assert player.get("portfolio/")["reserved"] == "0.00"
    assert verify(table.id).mismatches == []


def test_the_hosts_stop_ends_it_where_it_is(host_api):
    table, player = started(host_api, FLAT)
    rest_an_order(player)
    table.step(3)
    socket = player.socket()
    stopped = table.stop()
    assert (stopped["status"], stopped["day"]) == ("ended", 3)
    assert socket.until("simulation_ended")["data"]["reason"] == "stopped"
    assert [each["status"] for each in player.rows("orders/")] == ["cancelled"]
    assert table.send("POST", "stop/").json()["code"] == "match_ended"


def test_a_stop_answers_503_while_the_day_is_open_and_frees_nothing(
    host_api, slow_day, monkeypatch
):
    began, may_close = slow_day
    monkeypatch.setattr(matches, "STOP_TIMEOUT_S", 0.05)
    table, player = started(host_api, FLAT)
    rest_an_order(player)
    socket = player.socket()
    table.speed(1000)
    assert began.wait(PATIENCE_S)

    refused = table.send("POST", "stop/")

    assert (refused.status_code, refused.json()["code"]) == (503, "day_still_open")
    assert Match.objects.get().lease_owner
    assert [each["status"] for each in player.rows("orders/")] == ["open"]
    may_close.set()
    ended = socket.until("frame", lambda each: each["data"]["clock"]["status"] == "ended")
    assert ended["data"]["clock"]["end_reason"] == "stopped"


def test_a_command_past_its_deadline_is_never_started(host_api, slow_day, monkeypatch):
    began, may_close = slow_day
    table, player = started(host_api, FLAT)
    with ThreadPoolExecutor() as pool:
        stepping = pool.submit(table.step)
        assert began.wait(PATIENCE_S)
        with monkeypatch.context() as patch:
            patch.setitem(dispatch.hold.__kwdefaults__, "timeout_s", 0.05)
            assert player.send("POST", "orders/", order("AAAA3", "buy", 1)).status_code == 408
        may_close.set()
        stepping.result()
    table.step()
    assert player.rows("orders/") == []


def test_an_error_discards_the_day_and_leaves_other_matches_running(host_api, each_day):
    table, player = started(host_api, FLAT)
    other, _ = started(host_api, FLAT)
    rest_an_order(player)
    table.step(2)
    each_day.append(lambda match: match.row.pk == table.id and 1 / 0)
    socket = player.socket()

    table.speed(1000)

    assert socket.until("simulation_ended")["data"]["reason"] == "error"
    failed = table.get()
    assert (failed["status"], failed["day"], failed["error"]) == ("paused", 2, "internal_error")
    assert other.step(99)["end_reason"] == "completed"
    each_day.clear()
    assert table.step()["error"] == ""
    assert [each["status"] for each in player.rows("orders/")] == ["open"]
    assert verify(table.id).mismatches == []


def test_an_instruction_that_breaks_halfway_changes_nothing(host_api, monkeypatch):
    table, player = started(host_api, FLAT)
    run = instructions.PlaceOrders.run
    with monkeypatch.context() as patch:
        patch.setattr(instructions.PlaceOrders, "run", lambda *args: run(*args) and 1 / 0)
        assert player.send("POST", "orders/", order("AAAA3", "buy", 1)).status_code == 500
    player.buy("AAAA3", 2)
    assert player.get("portfolio/")["cash"] == "9980.00"
    assert verify(table.id).mismatches == []


def test_a_failed_commit_is_a_503_and_the_retry_acts_once(host_api, monkeypatch):
    table, player = started(host_api, FLAT)

    def fail(match_id, log):
        if log:
            raise OperationalError("server closed the connection unexpectedly")

    with monkeypatch.context() as patch:
        patch.setattr(store, "save_log", fail)
        assert player.send("POST", "orders/", order("AAAA3", "buy", 1), key="k").status_code == 503
    assert player.rows("orders/") == []
    player.post("orders/", order("AAAA3", "buy", 1), key="k")
    assert player.get("portfolio/")["cash"] == "9990.00"
    assert verify(table.id).mismatches == []


def test_a_worker_that_lost_its_lease_cannot_write(host_api):
    table, player = started(host_api, FLAT)
    Match.objects.update(lease_epoch=99)  # As another worker's claim would.
    player.buy("AAAA3", 1)
    assert Match.objects.get().lease_epoch == 100
    assert len(player.rows("orders/")) == 1
    assert verify(table.id).mismatches == []


def test_shutdown_only_suspends(transactional_db, host, settings):
    with runtime.in_background(ALL_ROLES):
        table, player = started(http_client(Token.issue(host)), FLAT)
        rest_an_order(player)
        table.speed(0.01)
    with runtime.in_background(ALL_ROLES):
        assert table.get()["status"] == ("paused" if settings.EMBEDDED else "running")
        assert table.step()["day"] == 1
        assert [each["status"] for each in player.rows("orders/")] == ["open"]


def test_deleting_a_match_removes_its_seats_and_closes_their_sockets(host_api):
    table = Table(host_api)
    player = table.join()
    table.start()
    table.speed(10)
    socket = player.socket()
    assert table.send("DELETE").status_code == 204
    with pytest.raises(SocketClosed):
        socket.until("never")
    assert player.send("GET").status_code == 401
    assert not Match.objects.exists()
