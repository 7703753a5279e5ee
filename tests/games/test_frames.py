from datetime import date
from decimal import Decimal
from unittest.mock import ANY

import pytest

from apps.engine.history import Action, ActionKind
from apps.games import frames
from tests.clients import Socket, SocketClosed
from tests.games.table import Table, history, order, started

RISING = history("AAAA3", list(range(10, 310)))


def on_day(day):
    return lambda frame: frame["data"]["clock"]["day"] == day


def test_an_order_reaches_an_idle_socket_with_no_tick_after_it(host_api):
    _, player = started(host_api, RISING)
    socket = player.socket()
    player.buy("AAAA3", 10)
    frame = socket.until("frame", lambda each: each["mine"].get("orders"))
    assert frame["mine"]["portfolio"]["cash"] == "9900.00"
    assert frame["mine"]["entries"][-1]["amount"] == "-100.00"


def test_a_dividend_sends_balances_and_a_split_the_whole_portfolio(host_api):
    dividend = Action(ActionKind.DIVIDEND, date(2020, 1, 3), Decimal("0.5"))
    split = Action(ActionKind.SPLIT, date(2020, 1, 6), new_shares=2)
    table, player = started(host_api, history("AAAA3", [10, 10, 5, 5], dividend, split))
    socket = player.socket()
    player.buy("AAAA3", 10)
    socket.until("frame", lambda each: each["mine"].get("orders"))
    table.step()
    paid = socket.until("frame", on_day(1))["mine"]
    assert paid.keys() == {"standing", "balances", "entries", "notices"}
    assert (paid["balances"]["cash"], paid["balances"]["net_worth"]) == ("9905.00", "10005.00")
    assert paid["balances"] | {"positions": ANY} == player.get("portfolio/")
    table.step()
    (position,) = socket.until("frame", on_day(2))["mine"]["portfolio"]["positions"]
    assert position["quantity"] == 20


def test_rows_left_out_at_speed_come_once_the_clock_has_stopped(host_api, monkeypatch):
    monkeypatch.setattr(frames, "DETAILS_EVERY", 1)  # So each frame with a day is shortened.
    paid = [Action(ActionKind.DIVIDEND, day, Decimal(1)) for day in RISING.days.tolist()[1:]]
    table, player = started(host_api, history("AAAA3", [100] * 300, *paid))
    socket = player.socket()
    player.buy("AAAA3", 1)
    socket.until("frame", lambda each: each["mine"].get("orders"))
    table.step(100)
    latest = player.get("snapshot/")["mine"]
    mine = socket.until("frame", lambda each: each["mine"].get("notices") == latest["notices"])
    assert mine["mine"]["entries"] == latest["entries"]


def test_of_many_orders_that_close_together_a_frame_has_the_newest(host_api):
    table, player = started(host_api, history("AAAA3", [10, 8, 8]))
    player.buy("AAAA3", 1)
    socket = player.socket()
    player.post("orders/", [order("AAAA3", "buy", 1, type="limit", limit_price="9")] * 24)
    player.sell("AAAA3", 1, type="stop", stop_price="9")  # Sales fill before purchases.
    socket.until("frame", lambda each: len(each["mine"].get("orders", ())) >= 25)
    table.step()
    closed = socket.until("frame", on_day(1))["mine"]["orders"]
    assert [each["id"] for each in closed] == list(range(7, 27))


def test_a_new_seat_reaches_the_lobby(host_api):
    table = Table(host_api)
    socket = table.socket()
    table.join("First")
    frame = socket.until("frame", lambda each: each["data"].get("seats"))
    assert [seat["nickname"] for seat in frame["data"]["seats"]] == ["First"]
    assert "token" not in str(frame)


def test_frames_are_numbered_without_gaps_and_lead_to_the_snapshot(host_api):
    table, player = started(host_api, RISING)
    player.buy("AAAA3", 10)
    socket = player.socket()
    first = player.get("snapshot/")["seq"]
    for days in (1, 1, 50, 3):
        table.step(days)
    last = socket.until("frame", on_day(55))
    numbers = [each["seq"] for each in socket.heard if each["event"] == "frame"]
    assert [each for each in numbers if each > first] == list(range(first + 1, last["seq"] + 1))
    snapshot = player.get("snapshot/")
    assert snapshot["seq"] == last["seq"]
    assert last["data"]["ranking"] == snapshot["ranking"]
    assert last["mine"]["standing"] == snapshot["mine"]["standing"]
    assert last["mine"]["standing"]["net_worth"] == "10550.00"


def test_a_watched_symbol_misses_no_bar_when_days_merge(host_api):
    table, player = started(host_api, RISING)
    socket = player.socket()
    socket.send({"watch": "AAAA3"})
    socket.send("not a message")
    socket.until("error")  # So the watch was heard too.
    table.speed(1000)
    socket.until("simulation_ended")
    told = [each for each in socket.heard if "bars" in each]
    closes = [bar["close"] for each in told for bar in each["bars"]["bars"]]
    assert closes == [f"{price}.00" for price in range(11, 310)]
    assert len(told) < len(closes)


def test_a_split_tells_the_chart_to_rescale(host_api):
    split = Action(ActionKind.SPLIT, date(2020, 1, 3), new_shares=4)
    table, player = started(host_api, history("AAAA3", [40, 10, 10], split))
    socket = player.socket()
    socket.send({"watch": "AAAA3"})
    socket.send("not a message")
    socket.until("error")
    table.step()
    assert socket.until("frame", on_day(1))["bars"]["factor"] == 0.25


def test_a_listing_is_told_on_its_day_and_not_before(host_api):
    newcomer = history("NOVA3", [7, 7, 7], first=date(2020, 1, 6))
    table, player = started(host_api, history("AAAA3", [10] * 5), newcomer)
    socket = player.socket()
    socket.send({"watch": "NOVA3"})
    table.step()
    socket.until("frame", on_day(1))
    assert "NOVA3" not in str(socket.heard)
    table.step()
    assert [each["symbol"] for each in socket.until("frame", on_day(2))["data"]["listings"]] == [
        "NOVA3"
    ]


def test_presence_spans_tabs_and_drops_who_left(host_api):
    table = Table(host_api)
    player, lobby = table.join(), table.socket()
    name = f"seat:{player.seat['id']}"
    first, second = player.socket(), player.socket()
    lobby.until("presence", lambda each: name in each["data"]["present"])
    first.close()
    witness = table.join("Witness").socket()
    assert name in witness.until("presence")["data"]["present"]
    second.close()
    lobby.until("presence", lambda each: name not in each["data"]["present"])


def test_a_client_that_stalled_ends_with_the_right_portfolio(host_api):
    table, player = started(host_api, RISING)
    player.buy("AAAA3", 10, type="stop", stop_price="99.50")
    table.step(150)
    socket = player.socket()
    assert player.get("snapshot/")["mine"]["portfolio"]["cash"] == "9000.00"
    table.step()
    assert socket.until("frame", on_day(151))["mine"]["standing"]["net_worth"] == "10610.00"


def test_a_frame_that_fails_does_not_fail_the_day(host_api, monkeypatch):
    table, _ = started(host_api, RISING)
    monkeypatch.setattr(frames.Framer, "send", lambda *_: 1 / 0)
    assert table.step(300)["end_reason"] == "completed"


@pytest.mark.parametrize("headers", [{}, {"authorization": "Bearer seat_wrong"}])
def test_a_socket_needs_a_seat(host_api, headers):
    with pytest.raises(SocketClosed):
        Socket(f"/ws/matches/{Table(host_api).id}/", headers=headers)


def test_a_socket_from_another_site_is_refused(host_api):
    table = Table(host_api)
    cookie = {"cookie": f"seat_{table.id}={table.join().token}"}
    Socket(f"/ws/matches/{table.id}/", headers=cookie | {"origin": "http://localhost"})
    with pytest.raises(SocketClosed):
        Socket(f"/ws/matches/{table.id}/", headers=cookie | {"origin": "http://other.example"})


def test_between_two_days_only_its_owner_hears_of_an_order(host_api, monkeypatch):
    monkeypatch.setattr("apps.games.running.QUIET_S", 1000)
    table, player = started(host_api, RISING)
    own, rivals = player.socket(), table.join("Rival").socket()
    table.speed(0.01)
    for socket in (own, rivals):
        socket.until("frame", lambda each: each["data"]["clock"]["status"] == "running")
    rivals.heard.clear()
    player.buy("AAAA3", 10)
    assert own.until("mine")["mine"]["portfolio"]["cash"] == "9900.00"
    table.step()
    assert own.until("frame", on_day(1))["mine"]["portfolio"]["cash"] == "9900.00"
    rivals.until("frame", on_day(1))
    assert [each["event"] for each in rivals.heard if each["event"] in ("frame", "mine")] == [
        "frame"
    ]
