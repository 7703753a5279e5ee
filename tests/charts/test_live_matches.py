from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from apps.charts.live import courier, hook
from apps.engine.history import Action, ActionKind
from apps.games.verify import verify
from apps.games.worker import Worker
from apps.market.feeds.base import day_time
from tests.charts.desk import Owner, eventually, past_of, station
from tests.clients import in_thread
from tests.games.table import Member, Table, ok

FRIDAY, MONDAY, TUESDAY = date(2024, 3, 8), date(2024, 3, 11), date(2024, 3, 12)
DELAY_S = 900


class League(Table):
    """The wall clock is the test's, and quotes come a quarter of an hour late."""

    def __init__(self, host_api, script):
        self.script = script
        self.go_to(FRIDAY)
        script.pasts = {"PETR4": past_of([30] * 9, day_time(FRIDAY))}
        self.desk = Owner(host_api, "PETR4")
        self.desk.warm()

    def create(self, **fields):
        body = {"name": "League", "end": str(TUESDAY), "cash": "10000"}
        created = self.desk.post("matches/", body | {"rules": {"costs": False}} | fields)
        self.id, self.code, self.url = created["id"], created["code"], None
        Member.__init__(self, self.desk.client, self.id)
        eventually(lambda: station().courier.wanted)
        self.player = self.join()
        self.start()
        return self.player

    def go_to(self, day):
        self.script.at = day_time(day) + 15 * 3600

    def quote(self, price, after_s=0):
        self.script.at += after_s
        self.script.tick("PETR4", price)
        eventually(lambda: float(self.player.rows("quotes/")[0]["close"]) == price)

    def stamped(self, order):
        """Waits for the commit that follows an order's own."""
        self.player.post("alerts/", {"symbol": "PETR4", "above": "999"})
        return order


@pytest.fixture
def clock(script, monkeypatch):
    monkeypatch.setattr(timezone, "now", lambda: datetime.fromtimestamp(script.at + DELAY_S, UTC))
    monkeypatch.setattr(courier, "BATCH_S", 0)
    monkeypatch.setattr(hook, "MARK_EVERY", timedelta())


@pytest.fixture
def league(clock, script, host_api):
    return League(host_api, script)


def test_a_league_is_played_on_later_quotes_grows_by_days_and_verifies(league, script):
    player = league.create()
    league.quote(30.5)
    assert league.stamped(player.buy("PETR4", 100))["status"] == "open"
    league.quote(31, after_s=DELAY_S - 60)
    assert player.rows("orders/")[0]["status"] == "open"
    league.quote(32, after_s=120)
    assert player.rows("orders/")[0]["average_price"] == "32.00"

    league.go_to(MONDAY)
    split = Action(ActionKind.SPLIT, MONDAY, new_shares=2)
    dividend = Action(ActionKind.DIVIDEND, MONDAY, Decimal("0.50"))
    script.pasts["PETR4"] = past_of([16] * 9, day_time(FRIDAY), actions=(dividend, split))
    league.quote(15.5)
    assert player.get()["today"] == str(MONDAY)
    assert player.get("portfolio/")["net_worth"] == "10000.00"  # 6,800 + 200 × (15.50 + 0.50).
    bars = player.rows("bars/?symbol=PETR4")[-3:]
    assert [(each["date"][-2:], each["close"]) for each in bars] == [
        ("07", "15.00"),
        ("08", "16.00"),
        ("11", "15.50"),
    ]
    assert player.get("plot/?symbol=PETR4")["columns"]["close"][-3:] == [15, 16, 15.5]
    assert verify(league.id).mismatches == []

    league.go_to(TUESDAY)
    league.quote(17)
    assert player.get()["status"] == "running"
    league.go_to(TUESDAY + timedelta(1))
    eventually(lambda: player.get()["status"] == "ended")
    assert player.rows("ranking/")[0]["net_worth"] == "10300.00"
    assert verify(league.id).mismatches == []

    debrief = player.get("debrief/")
    assert debrief["alternatives"][0] == {
        "kind": "held",
        "net_worth": "10300.00",
        "difference": "0.00",
    }
    archive = league.send("GET", "archive.zip").content
    copy = Member(league.client, ok(league.client.post("/api/v1/archives/", content=archive))["id"])
    assert verify(copy.match_id).mismatches == []
    assert copy.get("debrief/?portfolio=0")["parts"] == debrief["parts"]


@pytest.mark.parametrize(("is_split", "worth"), [(True, "10200.00"), (False, "8600.00")])
def test_an_unexplained_jump_waits_a_day_for_its_split(league, script, is_split, worth):
    player = league.create()
    league.quote(31)
    league.stamped(player.buy("PETR4", 100))
    league.quote(30, after_s=DELAY_S + 60)
    league.go_to(MONDAY)
    script.tick("PETR4", 15)
    eventually(lambda: station().tickers["PETR4"].track.price == 15_000_000)
    eventually(lambda: not station().courier.ticks)
    league.stamped(None)
    assert player.get("portfolio/")["net_worth"] == "10000.00"
    league.go_to(TUESDAY)
    actions = (Action(ActionKind.SPLIT, MONDAY, new_shares=2),) * is_split
    script.pasts["PETR4"] = past_of([15] * 9, day_time(MONDAY), actions=actions)
    league.quote(16)
    assert player.get("portfolio/")["net_worth"] == worth


def test_a_restart_keeps_prices_stamps_and_the_clock_running(league, live):
    player = league.create()
    league.quote(31)
    league.stamped(player.buy("PETR4", 100))
    worker = next(each for each in live.services if isinstance(each, Worker))
    in_thread(worker.stop)
    live.services[live.services.index(worker)] = worker = Worker()
    in_thread(worker.start)
    league.quote(32, after_s=DELAY_S - 60)
    league.quote(33, after_s=120)
    assert player.rows("orders/")[0]["average_price"] == "33.00"
    assert (player.get()["status"], verify(league.id).mismatches) == ("running", [])


def test_a_cancellation_says_that_it_waits(league):
    player = league.create()
    league.quote(31)
    order = league.stamped(player.buy("PETR4", 100, type="limit", limit_price="29"))
    assert league.stamped(ok(player.send("DELETE", f"orders/{order['id']}/")))["status"] == "open"
    assert player.rows("notices/")[0]["code"] == "cancel_pending"
    league.quote(28, after_s=DELAY_S + 60)
    assert player.rows("orders/")[0]["status"] == "cancelled"


def test_an_alert_meets_each_quote_and_its_order_waits_like_any_other(league):
    player = league.create()
    order = {"side": "buy", "quantity": 10}
    player.post("alerts/", {"symbol": "PETR4", "below": "29", "order": order})
    league.quote(28.5)
    assert player.rows("alerts/")[0]["fired_price"] == "28.50"
    league.stamped(None)
    league.quote(29.5, after_s=DELAY_S + 60)
    assert player.rows("orders/")[0]["average_price"] == "29.50"


def test_a_live_match_has_minutes_too(league):
    player = league.create()
    socket = player.socket()
    socket.send({"watch": "PETR4/1m"})
    league.quote(31)
    league.quote(32, after_s=60)
    socket.until("prices", lambda message: message["bars"]["columns"]["close"][-1:] == [32])
    assert player.get("plot/?symbol=PETR4&interval=1m")["columns"]["close"] == [31, 32]


def test_the_host_has_no_clock_to_turn(league):
    league.create()
    for path, body in (("step/", {"days": 1}), ("speed/", {"days_per_second": 5})):
        assert league.send("POST", path, body).json()["code"] == "live_clock"
    assert league.stop()["status"] == "ended"


@pytest.mark.parametrize(
    "fields", [{"rules": {"blind": True}}, {"end": "2024-03-01"}, {"end": "2030-01-02"}]
)
def test_what_cannot_be_live_is_refused(league, fields):
    body = {"name": "League", "end": str(TUESDAY)} | fields
    assert league.desk.send("POST", "matches/", body).status_code == 400


def test_a_match_on_history_cannot_claim_to_be_live(host_api):
    body = {"name": "x", "start": "2020-01-02", "end": "2020-12-30"}
    response = host_api.post("/api/v1/matches/", json=body | {"rules": {"fill_timing": "quote"}})
    assert response.status_code == 400
