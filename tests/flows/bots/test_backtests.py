import time
from queue import SimpleQueue

import pytest

from apps.accounts import hosts
from apps.accounts.models import Token
from apps.flows import bus
from apps.flows.bots import backtests
from apps.flows.bots.models import Backtest
from apps.flows.bots.rivals import RIVALS
from apps.games.api.serializers import NewMatch
from apps.games.models import Match
from apps.games.verify import verify
from tests.clients import http_client
from tests.games.table import Member, Table, history, ok, small_market, started

# Up for twenty days, and then down.
TENT = history("AAAA3", [*range(10, 30), *range(30, 19, -1)])
HOLDS = "shares = param('shares', 1)\ndef on_day(day):\n    if not day.number: buy('AAAA3', shares)"
FREE = {"costs": False, "taxes": False}


@pytest.fixture
def jobs(live, monkeypatch):
    """Holds back the bus. `jobs()` does all that was sent, as a runner would."""
    sent, send = SimpleQueue(), bus.send
    mine = (backtests.SINGLE, backtests.SWEEP)
    monkeypatch.setattr(bus, "send", lambda job: (sent.put if job.name in mine else send)(job))

    def do(lose=False):
        while not sent.empty():
            job = sent.get()
            if not lose:
                live.pool.submit(bus.JOBS[job.name], job.argument).result()

    return do


class Lab(Member):
    """A host's own strategies and backtests."""

    def send(self, method, path="", body=None, key=None):
        return self.client.request(method, f"/api/v1/{path}", json=body)


@pytest.fixture
def lab(host_api):
    return Lab(host_api, None)


def tried(member, jobs, **body):
    made = member.post("backtests/", body)
    jobs()
    return member.get(f"backtests/{made['id']}/")


def test_a_hosts_backtest_is_a_stored_match_with_a_debrief(lab, jobs):
    ground = small_market(TENT) | {"cash": "1000", "rules": FREE}
    done = tried(lab, jobs, code=HOLDS, params={"shares": 50}, **ground)
    report = done["report"]
    assert (done["status"], done["progress"], report["net_worth"]) == ("done", 1, "1500.00")
    assert (report["parts"]["market"], report["parts"]["fees"]) == ("500.00", "0.00")
    assert report["summary"]["drawdown"] == pytest.approx(1500 / 2000 - 1)
    assert [point[1] for point in report["curve"][:3]] == [0, 0.05, 0.1]
    assert lab.client.get(done["debrief_url"]).status_code == 200
    assert verify(done["match"]).mismatches == []
    assert lab.rows("matches/") == []
    ok(lab.send("DELETE", f"backtests/{done['id']}/"))
    assert not Match.objects.exists()


@pytest.mark.parametrize("name", RIVALS)
def test_a_strategy_trades_the_same_in_a_backtest_as_seated_alone(lab, host, jobs, name):
    ground = {"start": "2020-01-02", "end": "2020-07-31", "monthly_contribution": "500"}
    done = tried(lab, jobs, strategy=name, seed=5, **ground)
    rules = {"bots": {"budget_s": 30}}
    match = NewMatch(data=ground | {"name": "Alone", "rules": rules}).create_for(host, seed=5)
    table = Member(lab.client, match.pk)
    table.post("bots/", {"strategy": name})
    table.post("start/")
    table.post("step/", {"days": 1000})
    fields = ("date", "kind", "symbol", "quantity", "amount_cents")
    seated, alone = (
        list(Match.objects.get(pk=each).entries.order_by("number").values_list(*fields))
        for each in (match.pk, done["match"])
    )
    assert {"buy", "deposit"} & {each[1] for each in seated}
    assert seated == alone


def test_a_failure_shows_its_line_and_the_days_before_it(lab, jobs):
    done = tried(lab, jobs, code=HOLDS + "\n    1 / (3 - day.number)", **small_market(TENT))
    assert (done["status"], done["debrief_url"]) == ("failed", None)
    assert (done["report"]["error"]["line"], len(done["report"]["curve"])) == (4, 4)


def test_it_shows_its_progress_and_stops_when_cancelled(lab, jobs, monkeypatch):
    progress, update = [], backtests.update

    def cancel_midway(backtest_id, **values):
        progress.append(Backtest.objects.get().progress)
        if len(progress) == 16:
            update(backtest_id, status="cancelled")
        return update(backtest_id, **values)

    monkeypatch.setattr(backtests, "BEAT_S", 0)
    monkeypatch.setattr(backtests, "update", cancel_midway)
    done = tried(lab, jobs, code=HOLDS, **small_market(TENT))
    assert (done["status"], done["progress"], done["report"]) == ("cancelled", 0.5, None)
    assert progress == [day / 30 for day in range(16)]


def test_only_two_wait_at_once_and_a_lost_one_is_given_out_again(lab, jobs):
    body = small_market(TENT) | {"code": HOLDS}
    first, second = lab.post("backtests/", body), lab.post("backtests/", body)
    assert lab.send("POST", "backtests/", body).json()["code"] == "too_many_backtests"
    assert lab.post(f"backtests/{first['id']}/cancel/")["status"] == "cancelled"
    jobs(lose=True)
    backtests.give_out_the_silent(time.time() + backtests.SILENT_S + 1)
    jobs()
    found = [(each["id"], each["status"]) for each in lab.rows("backtests/")]
    assert found == [(second["id"], "done"), (first["id"], "cancelled")]


def test_a_sweep_shows_that_the_best_fit_is_the_worst_held_out(lab, jobs):
    code = HOLDS + "\n    1 / shares"
    ground = small_market(TENT) | {"cash": "3000", "rules": FREE}
    done = tried(
        lab, jobs, code=code, sweep={"shares": [30, 0, 60]}, held_out_from="2020-01-30", **ground
    )
    assert (done["status"], done["progress"]) == ("done", 1)
    best, second, broken = done["variants"]
    assert (best["params"], best["held_out_rank"], second["held_out_rank"]) == (
        {"shares": 60},
        2,
        1,
    )
    # 60 shares gain 20 each up to the peak. Bought again there, they lose 10 each.
    assert best["fitted"]["total_return"] == pytest.approx(0.4)
    assert best["held_out"]["total_return"] == pytest.approx(-0.2)
    assert broken["error"]["line"] == 4


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"sweep": {"fast": list(range(1, 21)), "slow": list(range(1, 21))}}, "sweep"),
        ({"sweep": {"fast": [5, {}]}}, "sweep"),
        ({"sweep": {"nope": [5, 6]}}, "code"),
        ({"sweep": {"fast": [5, 6]}, "held_out_from": "2031-01-01"}, "held_out_from"),
        ({"market": "nope"}, "market"),
        ({"rules": {"turns": {}}}, "rules"),
        ({"start": "2021-01-01", "end": "2020-01-01"}, "end"),
    ],
)
def test_a_bad_backtest_names_its_field_and_leaves_nothing(lab, body, field):
    response = lab.send("POST", "backtests/", {"strategy": "ma_cross"} | body)
    assert (response.status_code, list(response.json()["fields"])) == (400, [field])
    assert not Match.objects.exists()


@pytest.mark.parametrize("blind", [False, True])
def test_a_seat_tests_only_what_it_has_seen(host_api, jobs, blind):
    table, player = started(host_api, TENT, rules={"blind": blind})
    code = "def on_day(day): print(day.date, day.symbols)"
    assert player.send("POST", "backtests/", {"code": code}).status_code == 400
    clock = table.step(5)
    for ahead in ({"end": clock["end"]}, {"start": clock["end"]}, {"end": "9999-12-31"}):
        assert player.send("POST", "backtests/", {"code": code} | ahead).status_code == 400
    done = tried(player, jobs, code=code)
    assert (done["start"], done["end"]) == (clock["start"], clock["today"])
    assert (done["match"], done["report"]["curve"][-1][0]) == (None, clock["today"])
    swept = tried(player, jobs, code="x = param('x', 1)\n" + code, sweep={"x": [1, 2]})
    assert [each["error"] for each in swept["variants"]] == [None, None]
    if blind:
        shown = str([done | {"created_at": 0}, swept | {"created_at": 0}])
        assert "2020-" not in shown
        assert "AAAA3" not in shown
    assert table.join("Other").send("GET", f"backtests/{done['id']}/").status_code == 404
    ok(player.send("DELETE", f"backtests/{done['id']}/"))
    assert table.get()["day"] == 5


def test_strategies_are_saved_for_their_owner_alone(lab, host_api):
    saved = lab.post("strategies/", {"name": "Mine", "code": "  unfinished("})
    path = f"strategies/{saved['id']}/"
    assert ok(lab.send("PUT", path, {"name": "Mine", "code": HOLDS}))["code"] == HOLDS
    assert [each["id"] for each in lab.rows("strategies/")] == [saved["id"], *RIVALS]
    player = Table(host_api).join()
    stranger = Lab(http_client(Token.issue(hosts.find_or_create("other"))), None)
    for other in (player, stranger):
        assert [each["id"] for each in other.rows("strategies/")] == list(RIVALS)
        assert other.send("PUT", path, {"name": "x", "code": "x"}).status_code == 404
        assert other.send("POST", "backtests/", {"strategy": saved["id"]}).status_code == 400
    assert player.post("strategies/check/", {"code": HOLDS})["params"] == {"shares": 1}
    ok(lab.send("DELETE", path))
