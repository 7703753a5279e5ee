import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from apps.accounts import hosts
from apps.accounts.models import Token
from apps.charts import marks
from apps.charts.models import Drawing, FeedLease
from apps.charts.stream import service
from tests.charts.desk import Owner, Sitter, eventually, past_of
from tests.clients import PATIENCE_S, SocketClosed, http_client
from tests.games.table import ok

LINE = {"symbol": "PETR4", "kind": "line", "price": "30"}
TREND = LINE | {"kind": "trend", "time": "2024-01-02", "end_time": "2024-02-01", "end_price": "31"}


@pytest.fixture
def desk(script, host_api):
    script.pasts["PETR4"] = past_of([30, 30])
    return Owner(host_api, "PETR4")


def guest_at(desk, nickname="Ipê"):
    guest = desk.invite(nickname)
    guest.client.get(f"/desk/{desk.id}/")
    return guest


def test_a_new_desk_is_on_the_offline_replay(host_api):
    desk = Owner(host_api)
    desk.warm()
    assert desk.get()["feed"] == "replay"
    assert all(row["price"] for row in desk.rows("watchlist/"))
    assert desk.send("PATCH", "", {"feed": "schwab"}).status_code == 400  # It has no keys.


def test_the_server_answers_while_history_loads_and_says_so(script, host_api):
    arrived = threading.Event()
    script.pasts["PETR4"] = lambda: arrived.wait(PATIENCE_S) and past_of([30, 30])
    desk = Owner(host_api, "PETR4")
    eventually(lambda: desk.send("GET", "watchlist/").json().get("results"))
    assert desk.send("GET", "plot/?symbol=PETR4").json()["code"] == "warming"
    assert host_api.get("/api/status").json()["warm"]["feeds"] is False
    arrived.set()
    eventually(lambda: host_api.get("/api/status").json()["warm"]["feeds"])
    assert desk.get("plot/?symbol=PETR4")["columns"]["close"] == [30, 30]


def test_a_drawing_reaches_another_socket_with_no_tick(desk):
    socket = guest_at(desk).socket()
    made = desk.post("drawings/", TREND | {"shared": "room"})
    assert socket.until("drawing")["data"] == made
    ok(desk.send("PATCH", f"drawings/{made['id']}/", {"version": 1, "end_price": "32"}))
    assert socket.until("drawing")["data"] == made | {"version": 2, "end_price": "32.00"}
    ok(desk.send("DELETE", f"drawings/{made['id']}/"))
    assert socket.until("drawing_gone")["data"] == {"id": made["id"], "version": 2}


def test_of_simultaneous_edits_one_wins_and_the_others_are_told(desk):
    path = f"drawings/{desk.post('drawings/', LINE)['id']}/"

    def move(price):
        return desk.send("PATCH", path, {"version": 1, "price": str(price)})

    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(move, range(1, 9)))
    assert sorted(each.status_code for each in replies) == [200] + [409] * 7
    assert desk.rows("drawings/") == [each.json() for each in replies if each.is_success]
    assert desk.send("DELETE", f"{path}?version=1").json()["code"] == "conflict"


def test_a_line_that_is_made_private_takes_others_alerts_with_it(desk):
    guest, line = guest_at(desk), desk.post("drawings/", LINE | {"shared": "room"})
    path, hide = f"drawings/{line['id']}/", {"version": 1, "shared": "private"}
    guest.post("alerts/", {"symbol": "PETR4", "line": line["id"]})
    socket = guest.socket()
    assert guest.send("PATCH", path, hide).status_code == 403
    ok(desk.send("PATCH", path, hide))
    socket.until("alert_gone")
    assert "drawing" not in [each["event"] for each in socket.heard]
    assert guest.rows("drawings/") == guest.rows("alerts/") == []


def test_only_its_author_rewords_a_comment(desk):
    comment = LINE | {"kind": "comment", "time": "2024-01-02T13:05:20-03:00", "text": "Hi"}
    made, guest = desk.post("drawings/", comment | {"shared": "room"}), guest_at(desk)
    path = f"drawings/{made['id']}/"
    assert made["time"] == "2024-01-02T16:05:00+00:00"
    assert guest.send("PATCH", path, {"version": 1, "text": "Bye"}).status_code == 403
    assert guest.send("PATCH", path, {"version": 1, "price": "29"}).status_code == 200


@pytest.mark.parametrize(
    "body",
    [
        LINE | {"price": "-1"},
        LINE | {"time": "2024-01-02"},
        LINE | {"kind": "comment", "time": "2024-01-02"},
        LINE | {"kind": "trend"},
        LINE | {"shared": "team"},
        LINE | {"text": "a\0b"},
        TREND | {"end_time": "2024-01-02"},
        TREND | {"end_time": "2024-02-01T10:00Z"},
        TREND | {"time": "2024-01-02T10:00"},
        TREND | {"time": "0001-01-01"},
        [LINE],
    ],
)
def test_a_malformed_drawing_is_refused(desk, body):
    assert desk.send("POST", "drawings/", body).status_code == 400
    assert not Drawing.objects.exists()


def test_there_is_a_limit_to_drawings_and_to_symbols(desk, monkeypatch):
    monkeypatch.setattr(marks, "MOST_DRAWINGS", 1)
    assert [desk.send("POST", "drawings/", LINE).status_code for _ in "ab"] == [201, 409]
    many = " ".join(f"S{number}" for number in range(200))
    assert desk.send("POST", "watchlist/", {"symbols": many}).json()["code"] == "too_many"
    assert desk.get()["watchlist"] == ["PETR4"]


def test_symbols_may_be_typed_in_any_way_and_keep_their_drawings(desk):
    desk.post("drawings/", LINE)
    ok(desk.send("DELETE", "watchlist/PETR4/"))
    assert desk.send("POST", "drawings/", LINE).json()["code"] == "unknown_symbol"
    typed = {"symbols": " petr4.sa; BVMF:VALE3,^bvsp\npetr4"}
    assert desk.post("watchlist/", typed)["watchlist"] == ["PETR4", "VALE3", "IBOV"]
    assert len(desk.rows("drawings/?symbol=petr4")) == 1


def test_a_stranger_sees_nothing(desk):
    other_host = http_client(Token.issue(hosts.find_or_create("other")))
    for client, status in ((http_client(), 401), (other_host, 404)):
        stranger = Sitter(client, desk.id)
        for path in ("", "watchlist/", "drawings/", "alerts/", "notifications/", "plot/?symbol=X"):
            assert stranger.send("GET", path).status_code == status
        with pytest.raises(SocketClosed):
            stranger.socket()


def test_a_guest_needs_the_csrf_token_and_cannot_change_the_desk(desk):
    guest = guest_at(desk)
    assert guest.client.post(f"/api/v1/desks/{desk.id}/drawings/", json=LINE).status_code == 403
    for method, path in (("PATCH", ""), ("DELETE", ""), ("POST", "matches/")):
        assert guest.send(method, path, {"name": "Mine"}).status_code == 403
    assert "/desk/join/" not in guest.client.get(f"/desk/{desk.id}/").text


def test_a_guest_returns_by_their_own_link_until_they_are_removed(desk):
    guest, invite = guest_at(desk), desk.invite_path()
    guest.post("drawings/", LINE)
    page = guest.client.get(f"/desk/{desk.id}/").text
    phone = Sitter(http_client(), desk.id)
    phone.client.get("/desk/member/" + page.split("/desk/member/")[1].split('"')[0])
    assert len(phone.rows("drawings/")) == 1
    socket = phone.socket()
    ok(desk.send("DELETE", f"members/{desk.get()['members'][1]['id']}/"))
    with pytest.raises(SocketClosed):
        socket.until("never")
    assert (phone.send("GET").status_code, phone.client.get(invite).status_code) == (401, 404)
    assert not Drawing.objects.exists()


def test_the_owner_chooses_the_averages(desk):
    desk.warm()
    ok(desk.send("PATCH", "", {"averages": [21, 9, 9]}))
    eventually(lambda: list(desk.get("plot/?symbol=PETR4")["averages"]) == ["9", "21"])


def test_a_feeds_lease_has_one_holder_until_it_runs_out(db):
    assert [service.claim("yahoo", each) for each in "aba"] == [True, False, True]
    assert service.claim("brapi", "b")
    FeedLease.objects.update(expires=0)
    assert [service.claim("yahoo", each) for each in "ba"] == [True, False]
