from datetime import date

import pytest

from apps.accounts import hosts
from apps.accounts.models import Push, Token
from apps.charts.hook import Charts
from apps.charts.signals import alert_fired
from apps.engine.calendar import trading_days
from apps.engine.history import Action, ActionKind
from apps.games.hooks import HOOKS, DayHook
from apps.games.verify import verify
from tests.clients import http_client
from tests.games.table import FIRST_DAY, Member, Table, history, ok, started

DAYS = trading_days(FIRST_DAY, date(2030, 1, 1)).tolist()


def fired_on(member):
    """As the number of the day in the match."""
    days = [each["fired_on"] for each in member.rows("alerts/")]
    return [day and DAYS.index(date.fromisoformat(day)) for day in days]


def split(day, new_shares):
    return Action(ActionKind.SPLIT, DAYS[day], new_shares=new_shares)


def test_an_alert_fires_once_on_the_day_whose_range_reaches_it(host_api):
    table, player = started(host_api, history("PETR4", [29, 29.9, (29, 30, 28, 29), 31, 25, 31]))
    made = player.post("alerts/", {"symbol": "PETR4", "above": "30"})
    player.post("alerts/", {"symbol": "petr4", "below": "27.50"})
    player.post("alerts/", {"symbol": "PETR4", "below": "1"})
    assert (made["armed"], made["fired_on"], made["above"]) == (True, None, "30.00")
    table.step(5)
    assert fired_on(player) == [2, 4, None]
    assert [each["armed"] for each in player.rows("alerts/")] == [False, False, True]


def test_no_day_is_skipped_at_top_speed(host_api):
    closes = [10] * 900
    closes[613] = 12
    table, player = started(host_api, history("PETR4", closes))
    player.post("alerts/", {"symbol": "PETR4", "above": "11"})
    socket = player.socket()
    table.speed(1000)
    assert socket.until("alert_fired")["data"]["fired_on"] == str(DAYS[613])


def test_a_crossing_that_is_armed_again_waits_for_the_other_side(host_api):
    table, player = started(host_api, history("PETR4", [29, 31, 32, 29, 29]))
    player.post("alerts/", {"symbol": "PETR4", "price": "30"})
    table.step()
    (fired,) = player.rows("alerts/")
    change = {"armed": True, "version": fired["version"]}
    assert ok(player.send("PATCH", f"alerts/{fired['id']}/", change))["fired_on"] is None
    table.step(3)
    assert (fired["fired_rising"], fired_on(player)) == (True, [3])


def test_lines_alerts_and_prepared_orders_follow_a_split(host_api):
    closes = [1200, 119.5, 119.5, 118, 118]
    table, player = started(host_api, history("PETR4", closes, split(1, 10)))
    player.post("drawings/", {"symbol": "PETR4", "kind": "line", "price": "1185"})
    order = {"side": "buy", "quantity": 2, "limit_price": "1190"}
    player.post("alerts/", {"symbol": "PETR4", "below": "1185", "order": order})
    table.step(2)
    (alert,) = player.rows("alerts/")
    assert (player.rows("drawings/")[0]["price"], alert["below"]) == ("118.50", "118.50")
    assert alert["order"] == {"side": "buy", "quantity": 20, "limit_price": "119.00"}
    table.step()
    assert fired_on(player) == [3]
    assert player.get("portfolio/")["positions"][0]["quantity"] == 20


def test_an_average_is_that_of_the_days_before(host_api):
    # Before day 4 the average of three is (12 + 11 + 10) / 3 = 11, and before day 5 it is 10.5.
    closes = [13, 12, 11, 10, 10.5, 10.5, 20]
    table, player = started(host_api, history("PETR4", closes))
    player.post("alerts/", {"symbol": "PETR4", "average": 3})
    table.step(6)
    assert fired_on(player) == [5]
    assert player.rows("alerts/")[0]["fired_level"] == "10.50"


def test_a_trend_line_goes_on_past_its_end(host_api):
    table, player = started(host_api, history("PETR4", [20] * 12))
    table.step(2)
    ends = {"time": str(DAYS[0]), "price": "10", "end_time": str(DAYS[2]), "end_price": "13"}
    line = player.post("drawings/", {"symbol": "PETR4", "kind": "trend", **ends})
    player.post("alerts/", {"symbol": "PETR4", "line": line["id"]})
    table.step(9)
    assert fired_on(player) == [7]  # 10 + 1.5 a day is 19 on day 6, and 20.5 on day 7.


def test_an_alert_follows_its_line_and_goes_with_it(host_api):
    table, player = started(host_api, history("PETR4", [20, 22, 18, 18]))
    line = player.post("drawings/", {"symbol": "PETR4", "kind": "line", "price": "21"})
    player.post("alerts/", {"symbol": "PETR4", "line": line["id"]})
    ok(player.send("PATCH", f"drawings/{line['id']}/", {"price": "19", "version": 1}))
    table.step(2)
    assert fired_on(player) == [2]
    ok(player.send("DELETE", f"drawings/{line['id']}/"))
    assert player.rows("alerts/") == []


def test_a_cluster_is_made_of_the_lines_that_its_owner_sees(host_api):
    table, player = started(host_api, history("PETR4", [20, 26, 31, 31]))
    rival = table.join("Rival")
    for who, price in ((player, "25"), (rival, "25.10"), (player, "30"), (player, "30.20")):
        who.post("drawings/", {"symbol": "PETR4", "kind": "line", "price": price})
    player.post("alerts/", {"symbol": "PETR4", "cluster": True})
    table.step(3)
    assert (fired_on(player), player.rows("alerts/")[0]["fired_level"]) == ([2], "30.00")


def test_a_prepared_order_fills_at_that_close_and_the_match_verifies(host_api):
    table, player = started(host_api, history("PETR4", [30, (30, 30, 27, 29), 35, 35]))
    for quantity in (100, 100_000):
        order = {"side": "buy", "quantity": quantity}
        player.post("alerts/", {"symbol": "PETR4", "below": "28", "order": order})
    table.step(2)
    (order,), (placed, refused) = player.rows("orders/"), player.rows("alerts/")
    assert (order["average_price"], order["id"]) == ("29.00", placed["placed_order"])
    assert refused["refusal"]["en"]
    assert verify(table.id).mismatches == []


def test_only_the_host_may_pause_the_room_by_an_alert(host_api):
    table, player = started(host_api, history("PETR4", [30] * 40 + [20] + [30] * 40))
    alert = {"symbol": "PETR4", "below": "25", "pause": True}
    assert player.send("POST", "alerts/", alert).status_code == 403
    table.post("alerts/", alert)
    assert table.step(70)["today"] == str(DAYS[40])


@pytest.mark.parametrize("day", [4, 21])  # Within January's turn, and its last.
def test_the_hosts_alert_ends_a_turn_and_holds_the_next(host_api, day):
    rules = {"turns": {"length": "month", "seconds": 60}}
    table, player = started(host_api, history("PETR4", [30] * day + [20] * 40), rules=rules)
    table.post("alerts/", {"symbol": "PETR4", "below": "25", "pause": True})
    assert table.post("turn/close/")["day"] == day
    turn = table.get("board/")["turn"]
    assert (turn["number"], turn["held"], turn["playing"]) == (2, True, False)
    assert player.buy("PETR4", 1)["status"] == "open"


def test_an_alert_that_is_moved_during_a_turn_fires_at_its_new_price(host_api, request):
    class WaitsForTheEdit(DayHook):
        def hold_s(self):
            is_first_day = self.match.game.day == self.match.game.first_day
            return 60 if is_first_day and not self.match.hook(Charts).outdated else 0

    HOOKS.append(WaitsForTheEdit)
    request.addfinalizer(lambda: HOOKS.remove(WaitsForTheEdit))
    rules = {"turns": {"length": "day"}}
    table, player = started(host_api, history("PETR4", [29, 31, 41, 41]), rules=rules)
    alert, socket = player.post("alerts/", {"symbol": "PETR4", "above": "30"}), player.socket()
    player.post("turn/ready/")
    ok(player.send("PATCH", f"alerts/{alert['id']}/", {"above": "40", "version": 1}))
    socket.until("frame", lambda message: message["data"]["clock"]["day"] == 1)
    table.post("turn/close/")
    assert fired_on(player) == [2]


def test_the_largest_prepared_order_is_refused_and_the_match_goes_on(host_api):
    table, player = started(host_api, history("PETR4", [30] * 5), rules={"costs": True})
    order = {"side": "buy", "quantity": 10**9, "limit_price": "100000000"}
    player.post("alerts/", {"symbol": "PETR4", "above": "1", "order": order})
    assert table.step(2)["day"] == 2
    assert player.rows("alerts/")[0]["refusal"]["en"]


def test_a_cohosts_phone_hears_the_rooms_alerts(host_api, ntfy_server):
    table, player = started(host_api, history("PETR4", [29, 31, 31]))
    aide = Member(http_client(Token.issue(hosts.find_or_create("aide"))), table.id)
    table.post("cohosts/", {"username": "aide"})
    ok(aide.send("PUT", "notifications/", {"address": ntfy_server.address}))
    ntfy_server.next()
    player.post("alerts/", {"symbol": "PETR4", "above": "30", "shared": "room"})
    table.step()
    assert Push.objects.filter(title="PETR4 rose to 30.00").exists()


def test_a_firing_reaches_ntfy_and_the_signal(host_api, ntfy_server):
    table, player = started(host_api, history("PETR4", [29, 1031, 31]))
    heard = []
    receiver = lambda **facts: heard.append(facts)  # noqa: E731
    alert_fired.connect(receiver)
    ok(player.send("PUT", "notifications/", {"address": ntfy_server.address}))
    assert "Class" in ntfy_server.next()["message"]
    player.post("alerts/", {"symbol": "PETR4", "above": "1030", "text": "Média 📈"})
    table.step()
    table.step()
    message = ntfy_server.next()
    assert (message["title"], message["message"][:7]) == ("PETR4 rose to 1,030.00", "Média 📈")
    assert [(e["seat_id"], e["alert"]["price"]) for e in heard] == [(player.seat["id"], "1031.00")]


def test_private_marks_reach_nobody_else(host_api):
    table, player = started(host_api, history("PETR4", [20, 22, 22]))
    rival = table.join("Rival")
    socket = rival.socket()
    line = player.post("drawings/", {"symbol": "PETR4", "kind": "line", "price": "21"})
    player.post("alerts/", {"symbol": "PETR4", "above": "21"})
    table.step()
    player.post("drawings/", {"symbol": "PETR4", "kind": "line", "price": "5", "shared": "room"})
    assert socket.until("drawing")["data"]["price"] == "5.00"
    assert not [each for each in socket.heard if "alert" in each["event"]]
    assert rival.rows("alerts/") == table.rows("alerts/") == []
    assert rival.send("DELETE", f"drawings/{line['id']}/").status_code == 404
    on_it = {"symbol": "PETR4", "line": line["id"]}
    assert rival.send("POST", "alerts/", on_it).status_code == 400


def test_a_teams_marks_reach_its_members_alone(host_api):
    table = Table(host_api, rules={"room": {"team_size": 2}})
    first, second, rival = (table.join(name) for name in ("Ipê", "Jatobá", "Rival"))
    for each in (first, second):
        each.post("team/", {"team": "Touros"})
    sockets = [each.socket() for each in (second, rival)]
    for price, shared in (("1", "team"), ("2", "room")):
        line = {"symbol": "BOIT4", "kind": "line", "price": price, "shared": shared}
        first.post("drawings/", line)
    assert [each.until("drawing")["data"]["shared"] for each in sockets] == ["team", "room"]
    assert [len(each.rows("drawings/")) for each in (second, rival, table)] == [2, 1, 1]


def test_players_cannot_move_what_the_host_drew(host_api):
    table, player = started(host_api, history("PETR4", [20, 22]))
    body = {"symbol": "PETR4", "kind": "line", "price": "21", "shared": "room"}
    assert (
        player.send("DELETE", f"drawings/{table.post('drawings/', body)['id']}/").status_code == 403
    )


def test_a_future_listing_is_as_unknown_as_no_listing(host_api):
    late = history("NOVA3", [5, 5], first=DAYS[3])
    _, player = started(host_api, history("PETR4", [20] * 5), late)
    replies = [
        (player.send("POST", "alerts/", {"symbol": each, "above": "1"}).json(),
         player.send("GET", f"plot/?symbol={each}").json())
        for each in ("NOVA3", "NADA3")
    ]  # fmt: skip
    assert replies[0] == replies[1]
    assert replies[0][0]["code"] == "unknown_symbol"


@pytest.mark.parametrize("interval", ["1d", "1w"])
@pytest.mark.parametrize("blind", [False, True])
def test_a_plot_plus_its_frames_equals_a_fresh_plot(host_api, interval, blind):
    table = Table(host_api, rules={"blind": blind})
    player = table.join()
    table.start()
    symbol = player.rows("quotes/")[3]["symbol"]
    socket, path = player.socket(), f"plot/?symbol={symbol}&interval={interval}"
    socket.send({"watch": f"{symbol}/{interval}"})
    plot = player.get(path)
    for days in (1, 3, 9):
        today = table.step(days)["today"]
        fresh = player.get(path)
        while plot["revision"] < fresh["revision"]:
            part = socket.until("prices", lambda message: "bars" in message)["bars"]
            if part["epoch"] != plot["epoch"]:  # A split.
                plot = fresh
                break
            assert len(part["columns"]["time"]) <= days + 2
            for name, values in part["columns"].items():
                plot["columns"][name][part["start"] :] = values
            plot["revision"] = part["revision"]
        for name, values in fresh["columns"].items():
            assert plot["columns"][name] == pytest.approx(values, abs=2e-4), name
        last_day = fresh.get("days", fresh["columns"])["time"][-1]
        assert last_day == (date.fromisoformat(today) - date(1970, 1, 1)).total_seconds()


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"above": "1", "below": "2"},
        {"above": "0"},
        {"above": "NaN"},
        {"above": "1e400"},
        {"above": "1", "direction": "below"},
        {"average": 1},
        {"cluster": False},
        {"above": "1", "text": "x" * 501},
        {"above": "1", "shared": "room", "order": {"side": "buy", "quantity": 1}},
        {"abve": "1"},
    ],
)
def test_a_malformed_alert_is_refused(host_api, body):
    _, player = started(host_api, history("PETR4", [20, 22]))
    assert player.send("POST", "alerts/", {"symbol": "PETR4", **body}).status_code == 400


def test_a_request_sent_twice_makes_one_alert(host_api):
    table, player = started(host_api, history("PETR4", [20, 22]))
    for _ in range(2):
        player.post("alerts/", {"symbol": "PETR4", "above": "21"}, key="same")
    table.step()
    assert fired_on(player) == [1]
