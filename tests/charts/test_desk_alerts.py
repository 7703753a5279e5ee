import threading

import numpy as np

from apps.charts import firing
from apps.charts.models import Alert, Listing
from apps.charts.stream.clerk import reanchor
from apps.charts.stream.service import Streams
from apps.market.feeds.base import DAY_S, FeedError, trading_day
from tests.charts.desk import Owner, eventually, past_of, until_price, until_watched
from tests.clients import PATIENCE_S, in_thread
from tests.games.table import ok


def warm_desk(host_api, script, closes):
    script.pasts["PETR4"] = past_of(closes)
    desk = Owner(host_api, "PETR4")
    return desk, desk.warm()


def restart_the_feeds(live):
    streams = next(each for each in live.services if isinstance(each, Streams))
    live.services.remove(streams)
    in_thread(streams.stop)
    live.services.append(streams := Streams())
    in_thread(streams.start)
    eventually(streams.is_warm)


def test_one_notification_and_none_after_a_restart(script, live, host_api, ntfy_server):
    desk, socket = warm_desk(host_api, script, [29.5, 29.5])
    ok(desk.send("PUT", "notifications/", {"address": ntfy_server.address}))
    ntfy_server.next()
    desk.alert("PETR4", above="30")
    script.tick("PETR4", 29.90, 30.05, *[29.95] * 10)
    assert socket.until("alert_fired")["data"]["fired_price"] == "30.05"
    assert ntfy_server.next()["title"] == "PETR4 rose to 30.00"
    restart_the_feeds(live)
    desk.alert("PETR4", above="40")
    script.tick("PETR4", 31, 41)
    assert ntfy_server.next()["title"] == "PETR4 rose to 40.00"
    assert ntfy_server.received.empty()


def test_history_fires_nothing_and_a_gap_does(script, live, host_api):
    desk, socket = warm_desk(host_api, script, [29, 29])
    desk.alert("PETR4", price="30")
    eventually(Alert.objects.filter(rising=True).exists)
    script.pasts["PETR4"] = past_of([29, 35])
    restart_the_feeds(live)
    assert desk.rows("alerts/")[0]["armed"]
    script.tick("PETR4", 36)
    assert socket.until("alert_fired")["data"]["fired_price"] == "36.00"


def test_an_alert_can_be_armed_again(script, host_api):
    desk, socket = warm_desk(host_api, script, [29, 29])
    desk.alert("PETR4", price="30")
    script.tick("PETR4", 31)
    fired = socket.until("alert_fired")["data"]
    change = {"armed": True, "version": fired["version"]}
    until_watched(ok(desk.send("PATCH", f"alerts/{fired['id']}/", change)))
    script.tick("PETR4", 32, 29.5)
    assert socket.until("alert_fired")["data"]["fired_price"] == "29.50"


def test_averages_and_clusters_are_of_the_closed_days(script, host_api):
    desk, socket = warm_desk(host_api, script, [30] * 40 + [20] * 10 + [25])
    desk.alert("PETR4", average=50)  # (40 × 30 + 10 × 20) / 50 = 28.
    desk.post("drawings/", {"symbol": "PETR4", "kind": "line", "price": "20.10"})
    desk.alert("PETR4", cluster=True)  # That line and the average of ten, which is 20.
    script.tick("PETR4", 27.99, 28.5, 20.11, 15)
    fired = [socket.until("alert_fired")["data"] for _ in range(2)]
    expected = [("28.00", "28.50"), ("20.10", "15.00")]
    assert [(each["fired_level"], each["fired_price"]) for each in fired] == expected


def test_an_opening_gap_over_a_cluster_counts_though_history_has_it_first(script, host_api):
    desk, socket = warm_desk(host_api, script, [20, 20])
    for price in ("25", "25.10"):
        desk.post("drawings/", {"symbol": "PETR4", "kind": "line", "price": price})
    desk.alert("PETR4", cluster=True)
    script.tick("PETR4", 21)
    script.at += DAY_S
    script.pasts["PETR4"] = past_of([20, 21, 30], trading_day(script.at), at=script.at + 60)
    script.tick("PETR4", 30)
    assert socket.until("alert_fired")["data"]["fired_level"] == "25.00"


def test_a_split_overnight_rescales_marks_and_fires_nothing(script, host_api):
    desk, socket = warm_desk(host_api, script, [1200, 1200, 1200])
    desk.post("drawings/", {"symbol": "PETR4", "kind": "line", "price": "1185"})
    desk.alert("PETR4", below="1185")
    script.at += DAY_S
    script.pasts["PETR4"] = past_of([120, 120, 120])
    script.tick("PETR4", 119.5)
    until_price(socket, "PETR4", 119.5)
    assert desk.rows("drawings/")[0]["price"] == desk.rows("alerts/")[0]["below"] == "118.50"
    script.tick("PETR4", 118)
    assert socket.until("alert_fired")["data"]["fired_price"] == "118.00"


def open_unadjusted(desk, socket, script, price):
    """The day after three closes of 100, with an alert under them."""
    desk.alert("PETR4", below="95")
    script.at += DAY_S
    script.tick("PETR4", price)
    until_price(socket, "PETR4", price)


def test_a_split_that_the_feed_adjusts_for_late_fires_nothing(script, host_api):
    desk, socket = warm_desk(host_api, script, [100, 100, 100])
    open_unadjusted(desk, socket, script, 49)
    assert desk.rows("watchlist/")[0]["problem"] == "like_a_split"
    script.pasts["PETR4"] = past_of([50, 50, 50, 49], trading_day(script.at))
    script.tick("PETR4", 48)
    eventually(lambda: desk.rows("watchlist/")[0]["problem"] == "")
    script.tick("PETR4", 47)
    fired = socket.until("alert_fired")["data"]
    assert (fired["fired_level"], fired["fired_price"]) == ("47.50", "47.00")


def test_a_true_fall_that_looks_like_a_split_fires_the_next_day(script, host_api):
    desk, socket = warm_desk(host_api, script, [100, 100, 100])
    open_unadjusted(desk, socket, script, 49)
    script.pasts["PETR4"] = past_of([100, 100, 100, 49], trading_day(script.at))
    script.at += DAY_S
    script.tick("PETR4", 46)
    assert socket.until("alert_fired")["data"]["fired_price"] == "46.00"


def test_a_fall_that_no_split_would_give_fires_at_once(script, host_api):
    desk, socket = warm_desk(host_api, script, [100, 100, 100])
    open_unadjusted(desk, socket, script, 40)
    assert eventually(lambda: desk.rows("alerts/")[0]["fired_price"]) == "40.00"


def test_marks_follow_a_split_that_is_adjusted_for_days_later():
    listing = Listing()
    for closes in ([100, 100], [100, 100, 50, 51, 52], [50, 50, 50, 51, 52, 53]):
        reanchor(listing, np.array([*enumerate(closes, 1)], float))
    assert listing.shares == 2


def test_without_its_history_a_new_day_goes_on_unless_it_looks_like_a_split(script, host_api):
    script.pasts["VALE3"] = past_of([60, 60])
    script.pasts["PETR4"] = past_of([30, 30])
    desk = Owner(host_api, "PETR4 VALE3")
    socket = desk.warm()
    desk.alert("VALE3", below="59")
    desk.alert("PETR4", below="29")
    script.at += DAY_S
    script.pasts = dict.fromkeys(script.pasts, FeedError("unreachable"))
    script.tick("VALE3", 30)
    script.tick("PETR4", 28)
    assert socket.until("alert_fired")["data"]["symbol"] == "PETR4"
    assert desk.rows("alerts/")[0]["armed"]


def test_a_slow_disk_or_ntfy_delays_no_tick(script, host_api, ntfy_server, monkeypatch):
    desk, socket = warm_desk(host_api, script, [29, 29])
    ntfy_server.answering.clear()
    ok(desk.send("PUT", "notifications/", {"address": ntfy_server.address}))
    desk.alert("PETR4", above="30")
    writing, disk, record = threading.Event(), threading.Event(), firing.record

    def slow(*args):
        writing.set()
        disk.wait(PATIENCE_S)
        return record(*args)

    monkeypatch.setattr(firing, "record", slow)
    script.tick("PETR4", 31)
    assert writing.wait(PATIENCE_S)
    script.tick("PETR4", 32)
    until_price(socket, "PETR4", 32)
    assert "alert_fired" not in [each["event"] for each in socket.heard]
    disk.set()
    socket.until("alert_fired")


def test_a_failed_write_is_retried(script, host_api, monkeypatch):
    desk, socket = warm_desk(host_api, script, [29, 29])
    desk.alert("PETR4", above="30")
    record = firing.record

    def full_disk(*args):
        monkeypatch.setattr(firing, "record", record)
        raise OSError

    monkeypatch.setattr(firing, "record", full_disk)
    script.tick("PETR4", 31, 29)
    fired = socket.until("alert_fired")["data"]
    assert fired["fired_price"] == "31.00"
    assert trading_day(script.at) // DAY_S == Alert.objects.get().fired_on.toordinal() - 719_163
