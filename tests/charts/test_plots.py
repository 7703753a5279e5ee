import numpy as np
import pytest

from apps.charts import indicators, tracks
from apps.charts.levels import Zone, clusters
from apps.charts.plots import Plot
from apps.charts.tracks import INTERVALS, Track
from apps.market.feeds.base import DAY_S, Past, Quote
from tests.charts.desk import Owner, micros, past_of, until_price

MONDAY = 19_793 * DAY_S  # 2024-03-11.
AVERAGES = (10, 200)


def walk(count):
    return np.round(30 * np.exp(np.random.default_rng(1).normal(0, 0.01, count).cumsum()), 2)


@pytest.mark.parametrize("interval", INTERVALS)
def test_incremental_values_equal_a_full_recomputation(interval):
    track = Track(past_of(walk(300), MONDAY), "")
    plot = Plot(track, interval, AVERAGES)
    columns, prices = plot.changes()["columns"], iter(walk(1000))
    for day in range(1, 80):
        for second in range(0, 240, 25):
            at = MONDAY + day * DAY_S + 15 * 3600 + second
            track.add_quote(Quote("X", at, micros(next(prices)), second))
            changes = plot.changes()
            assert len(changes["columns"]["time"]) <= 2
            for name, values in changes["columns"].items():
                columns[name][changes["start"] :] = values
    again = Track(Past(track.days.table.copy(), track.minutes.table.copy()), "")
    for name, values in Plot(again, interval, AVERAGES).changes()["columns"].items():
        assert columns[name] == pytest.approx(values, abs=2e-4, nan_ok=True), name
    closes = track.days.table[:-1, 4] / 1e6
    assert changes["averages"] == pytest.approx({n: closes[-n:].mean() for n in AVERAGES})


def test_a_week_runs_from_monday():
    days = Plot(Track(past_of([1, 2, 3, 4, 5, 6, 7, 8, 9], MONDAY), ""), "1w", ()).changes()
    columns = days["columns"]
    assert columns["time"] == [MONDAY - 14 * DAY_S, MONDAY - 7 * DAY_S, MONDAY]
    assert (columns["open"], columns["close"]) == ([1, 2, 9], [1, 8, 9])
    assert columns["volume"] == [1000, 7000, 1000]


def test_what_did_not_change_is_not_serialised(monkeypatch):
    plot = Plot(Track(past_of(walk(300), MONDAY), ""), "1d", AVERAGES)
    plot.changes()
    monkeypatch.delattr(Plot, "_columns")
    assert plot.changes() is None


def test_closing_a_bar_reads_no_history(monkeypatch):
    track = Track(past_of(walk(5000), MONDAY), "")
    plot = Plot(track, "1d", AVERAGES)
    track.turn_to(MONDAY)
    plot.changes()
    sizes, window = [], indicators.Window.__call__
    monkeypatch.setattr(
        indicators.Window, "__call__", lambda self, new: sizes.append(len(new)) or window(self, new)
    )
    track.add_quote(Quote("X", MONDAY + 1.5 * DAY_S, 1))
    plot.changes()
    assert set(sizes) == {1}


@pytest.mark.parametrize("count", [1, 300, 20_000])
def test_loading_any_number_of_bars_rebuilds_once(script, host_api, monkeypatch, count):
    rebuilt, weeks_of = [], tracks.weeks_of
    monkeypatch.setattr(
        tracks, "weeks_of", lambda days: rebuilt.append(len(days)) or weeks_of(days)
    )
    script.pasts["PETR4"] = past_of([30] * count)
    socket = Owner(host_api, "PETR4").warm()
    script.tick("PETR4", 31, 32)
    until_price(socket, "PETR4", 32)
    assert rebuilt == [count]


def test_a_socket_gets_only_the_symbols_and_rows_that_changed(script, host_api):
    script.pasts = {"PETR4": past_of(walk(300)), "VALE3": past_of([60, 60])}
    desk = Owner(host_api, "PETR4 VALE3")
    socket = desk.warm()
    socket.send({"watch": "PETR4/1d"})
    socket.until("prices", lambda message: "bars" in message)
    script.tick("VALE3", 61)
    assert "bars" not in until_price(socket, "VALE3", 61)
    script.tick("PETR4", 31)
    frame = until_price(socket, "PETR4", 31)
    assert [row["symbol"] for row in frame["data"]] == ["PETR4"]
    assert (frame["bars"]["start"], frame["bars"]["columns"]["close"]) == (299, [31])


def test_a_cluster_is_two_or_more_levels_within_the_percentage_of_its_lowest():
    levels = [100.9, 100, float("nan"), 101.1, 50, 102, 100.5]
    assert clusters(levels, 1) == [Zone(100, 100.9, 3), Zone(101.1, 102, 2)]
