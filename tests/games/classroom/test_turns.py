import json
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone
from websockets.sync.client import connect

from apps.accounts.models import Push
from apps.games.classroom.options import Turns
from apps.games.classroom.turns import deadline_after
from apps.games.hooks import HOOKS, DayHook
from apps.games.verify import verify
from tests.clients import http_client
from tests.games.table import Table, history, order, started

RISING = history("AAAA3", [(10 + day, 11 + day, 10 + day, 10.5 + day) for day in range(70)])


def in_turns(host_api, rules=None, **turns):
    return started(host_api, RISING, rules={"turns": {"length": "week"} | turns} | (rules or {}))


def turn_in(message):
    return message["data"]["extras"]["classroom"]["turn"]


def until_turn(socket, number):
    return socket.until("frame", lambda message: turn_in(message)["number"] >= number)


def test_sealed_orders_fill_alike_at_the_next_open_once_all_are_ready(host_api):
    table, quick = in_turns(host_api)
    slow, socket = table.join("Slow"), table.socket()
    assert quick.buy("AAAA3", 100)["status"] == "open"
    assert quick.post("turn/ready/")["ready"] == 1
    assert table.rows("trades/") == []
    assert table.get("holdings/0/")["cash"] == "10000.00"
    slow.buy("AAAA3", 100)
    assert table.get()["day"] == 0
    slow.post("turn/ready/", {"turn": 1})
    opened = until_turn(socket, 2)
    assert (opened["data"]["clock"]["today"], turn_in(opened)["ready"]) == ("2020-01-03", 0)
    assert [each.rows("orders/")[0]["average_price"] for each in (quick, slow)] == ["11.00"] * 2
    assert slow.send("POST", "turn/ready/", {"turn": 1}).json()["code"] == "turn_closed"
    assert verify(table.id).mismatches == []


@pytest.mark.parametrize(
    ("length", "ends"),
    [
        ("day", ["2020-01-03", "2020-01-06", "2020-01-07"]),
        ("week", ["2020-01-03", "2020-01-10", "2020-01-17"]),
        ("month", ["2020-01-31", "2020-02-28", "2020-03-31", "2020-04-13"]),
    ],
)
def test_a_turn_ends_with_the_calendar(host_api, length, ends):
    table, _ = in_turns(host_api, length=length)
    assert [table.post("turn/close/")["today"] for _ in ends] == ends
    assert (table.get()["status"] == "ended") == (length == "month")


class StallsMidTurn(DayHook):
    def hold_s(self):
        return 60 if self.match.game.day == self.match.game.first_day + 3 else 0


def test_nobody_trades_on_the_first_days_of_a_closed_turn(host_api, request):
    HOOKS.append(StallsMidTurn)
    request.addfinalizer(lambda: HOOKS.remove(StallsMidTurn))
    table, player = in_turns(host_api, length="month")
    resting, socket = player.buy("AAAA3", 1, type="limit", limit_price="1"), player.socket()
    player.post("turn/ready/")
    socket.until("frame", lambda message: message["data"]["clock"]["day"] == 3)
    assert player.send("POST", "orders/", order("AAAA3", "buy", 1)).json()["code"] == "turn_closed"
    assert player.send("DELETE", f"orders/{resting['id']}/").json()["code"] == "turn_closed"
    assert table.send("POST", "speed/", {"days_per_second": 1}).json()["code"] == "played_in_turns"


def test_being_ready_can_be_taken_back_and_a_removed_player_holds_nobody_up(host_api):
    table, player = in_turns(host_api)
    absent, socket = table.join("Absent"), table.socket()
    player.post("turn/ready/")
    assert player.post("turn/ready/", {"ready": False})["ready"] == 0
    player.post("turn/ready/")
    table.send("DELETE", f"seats/{absent.seat['id']}/")
    assert turn_in(until_turn(socket, 2))["players"] == 1


def test_a_lessons_pause_cuts_a_turn_short_and_holds_the_next(host_api):
    lesson = {"lesson": {"pauses": [{"day": 4, "question": "And now?"}]}}
    table, player = in_turns(host_api, lesson, length="month", seconds=3600)
    assert table.post("turn/close/")["day"] == 4
    turn = player.post("turn/ready/")
    assert (turn["number"], turn["held"], turn["deadline"], turn["playing"]) == (
        2,
        True,
        None,
        False,
    )
    assert table.post("turn/hold/", {"held": False})["playing"]


def test_a_league_reminds_those_who_are_not_ready_and_then_closes(
    host_api, ntfy_server, monkeypatch
):
    table, player = in_turns(host_api, seconds=3600, early=False)
    ready, socket = table.join("Ready"), table.socket()
    player.post("reminder/", {"address": ntfy_server.address})
    table.post("turn/close/")
    assert ntfy_server.next()["message"].startswith("Turn 2 is open until")
    ready.post("reminder/", {"address": f"{ntfy_server.url}/another"})
    ready.post("turn/ready/")
    now = timezone.now

    monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(minutes=50))
    table.send("PATCH", "room/", {})  # Wakes the match.
    assert "not ready yet" in ntfy_server.next()["message"]
    assert not Push.objects.filter(topic="another").exists()
    assert table.get("board/")["turn"]["number"] == 2

    monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(minutes=61))
    table.send("PATCH", "room/", {})
    assert until_turn(socket, 3)["data"]["clock"]["today"] == "2020-01-10"
    table.send("DELETE")
    assert not Push.objects.exists()


def test_a_deadline_outlives_a_killed_server(home):
    home.play()
    token = home.token()
    table = Table(
        http_client(token, home.url), home.url, rules={"turns": {"length": "day", "seconds": 1}}
    )
    player = table.join()
    table.start()
    player.buy("SACI3", 1)
    day = table.get()["day"]
    home.server.kill()
    home.server.wait()
    home.play(port=home.port)
    with connect(
        f"ws://localhost:{home.port}/ws/matches/{table.id}/",
        proxy=None,
        additional_headers=player.client.headers,
    ) as socket:
        frames = (each for each in map(json.loads, socket) if each["event"] == "frame")
        assert any(frame["data"]["clock"]["day"] > day + 1 for frame in frames)
    assert player.rows("orders/")[0]["status"] == "filled"


@pytest.mark.parametrize(
    ("opened", "closes"), [((5, 9, 0), (5, 20)), ((5, 20, 0), (6, 20)), ((5, 19, 30), (6, 20))]
)
def test_a_daily_deadline_is_in_brasilia_time(opened, closes):
    def at(*when):
        return datetime(2027, 1, *when, tzinfo=ZoneInfo("America/Sao_Paulo"))

    now = at(*opened).astimezone(ZoneInfo("UTC"))
    assert deadline_after(now, Turns("month", daily_at="20:00")) == at(*closes)


@pytest.mark.parametrize(
    "rules",
    [
        {"turns": {"length": "year"}},
        {"turns": {"seconds": 5}},
        {"turns": {"length": "day", "daily_at": "25:00"}},
        {"turns": {"length": "day", "daily_at": "20:00", "seconds": 5}},
        {"turns": {"length": "day"}, "shared_market": True},
        {"winning": {"by": "goal"}},
        {"winning": {"by": "goal", "goal": "NaN"}},
        {"lesson": {"pauses": [{"day": -1}]}},
        {"_turn": {"number": 3}},
    ],
)
def test_bad_options_are_refused(host_api, rules):
    body = {"name": "X", "start": "2030-01-02", "end": "2030-02-01", "rules": rules}
    assert "rules" in host_api.post("/api/v1/matches/", json=body).json()["fields"]
