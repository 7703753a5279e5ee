"""Pauses, questions, headlines, ways to win, scenarios and presets."""

import statistics
from datetime import date
from decimal import Decimal
from itertools import pairwise

import numpy as np
import pytest

from apps.accounts import hosts
from apps.accounts.models import Token
from apps.engine.calendar import banking_days
from apps.engine.history import AssetKind, Rates
from apps.games.classroom.scenarios import SCENARIOS
from apps.games.models import Match
from apps.market import catalogue
from tests.clients import http_client
from tests.games.table import Member, Table, history, ok, started

FLAT = history("AAAA3", [10] * 30)
PAUSES = {"lesson": {"pauses": [{"day": 0, "question": "Plan?"}, {"day": 7, "question": "Now?"}]}}


def test_the_clock_stops_at_each_pause_at_any_speed(host_api):
    table, player = started(host_api, FLAT, rules=PAUSES)
    assert [each["text"] for each in player.rows("questions/")] == ["Plan?"]
    assert "Now?" not in str(player.get("snapshot/"))
    socket = player.socket()
    table.speed(1000)
    frame = socket.until(
        "frame", lambda each: each["data"]["extras"]["classroom"]["question_id"] == 2
    )
    assert (frame["data"]["clock"]["status"], frame["data"]["clock"]["day"]) == ("paused", 7)
    assert table.step(100)["status"] == "ended"


def test_an_answer_stands_and_only_hosts_read_it(host_api):
    table, player = started(host_api, FLAT, rules=PAUSES)
    rival = table.join("Rival")
    player.post("questions/1/answers/", {"text": "Hold."})
    again = player.send("POST", "questions/1/answers/", {"text": "Sell."})
    assert again.json()["code"] == "already_answered"
    early = player.send("POST", "questions/2/answers/", {"text": "?"})
    assert early.json()["code"] == "no_such_question"
    assert rival.rows("questions/")[0]["answers"] == []
    assert table.step(20)["day"] == 7
    rival.post("questions/1/answers/", {"text": "I knew it."})
    answers = [
        (each["author"], each["date"], each["text"])
        for each in table.rows("questions/")[1]["answers"]
    ]
    assert answers == [("Player", "2020-01-02", "Hold."), ("Rival", "2020-01-13", "I knew it.")]


def test_headlines_tell_the_days_own_data(host_api):
    days = banking_days(date(2019, 12, 1), date(2020, 2, 1)).tolist()
    target = {days[0]: Decimal("0.045"), date(2020, 1, 6): Decimal("0.0425")}
    rates = Rates(cdi=dict.fromkeys(days, Decimal("0.0002")), selic_target=target)
    index = history("IBOV", [1000, 990, 742.5, 1], kind=AssetKind.INDEX)
    catalogue.save_market("news", [index, history("AAAA3", [10, 11, 11, 1])], rates)
    table = Table(host_api, market="news", end="2020-01-07", rules={"lesson": {"headlines": True}})
    table.start()
    table.step()
    news = table.get("board/")["headlines"]
    assert [each["en"] for each in news] == ["The market closes down 1.0%", "AAAA3 soars 10.0%"]
    assert news[1]["pt-br"] == "AAAA3 dispara 10,0%"
    table.step()
    assert [each["en"] for each in table.get("board/")["headlines"]] == [
        "The Selic is cut to 4.25% a year",
        "The market tumbles 25.0% in one day",
        "Shares stand 26% below their peak",
    ]


def test_the_steadier_gain_wins_by_risk_adjusted_return(host_api, live):
    noise = np.random.default_rng(1).normal(0, 1, 41)
    calm, wild = (
        [10, *(10 * np.exp(rise * np.arange(1, 42) + swing * noise)).round(2).tolist()]
        for rise, swing in ((0.004, 0.004), (0.01, 0.08))
    )
    rules = {"winning": {"by": "risk_adjusted"}}
    table, steady = started(host_api, history("CALM3", calm), history("WILD3", wild), rules=rules)
    steady.buy("CALM3", 1000)
    table.join("Gambler").buy("WILD3", 1000)
    table.step(10)
    table.join("Late")
    for service in live.services:  # The running sums are rebuilt when the match opens again.
        for loop in list(getattr(service, "loops", {}).values()):
            loop.suspend()
    table.step(30)
    first, second, third = table.rows("ranking/")
    assert (first["nickname"], second["nickname"], third["score"]) == ("Player", "Gambler", 0)
    assert Decimal(first["return"]) < Decimal(second["return"])
    for standing, closes in ((first, calm), (second, wild)):
        returns = [after / before - 1 for before, after in pairwise(closes[:41])]
        sharpe = statistics.mean(returns) / statistics.stdev(returns) * 252**0.5
        assert standing["score"] == pytest.approx(sharpe, abs=1e-4)


def test_the_first_to_reach_the_goal_wins_whatever_comes_after(host_api):
    early, late = history("AAAA3", [10, 12, 9, 9]), history("BBBB3", [10, 11, 15, 15])
    table, player = started(
        host_api, early, late, rules={"winning": {"by": "goal", "goal": 12_000}}
    )
    player.buy("AAAA3", 1000)
    table.join("Second").buy("BBBB3", 1000)
    table.join("Idle")
    table.step(3)
    ranking = [(each["rank"], each["nickname"], each["score"]) for each in table.rows("ranking/")]
    assert ranking == [(1, "Player", 1), (2, "Second", 1), (3, "Idle", 0.8333)]


def test_a_lesson_on_real_history_says_what_it_needs(host_api):
    listed = {
        each["id"]: each["available"] for each in ok(host_api.get("/api/v1/scenarios/"))["results"]
    }
    assert [key for key in listed if not listed[key]] == ["crash", "selic"]
    assert host_api.post("/api/v1/scenarios/crash/matches/").json()["code"] == "needs_history"
    assert host_api.post("/api/v1/scenarios/none/matches/").status_code == 404


@pytest.mark.parametrize("key", SCENARIOS)
def test_each_scenario_plays_through_all_its_pauses(host_api, key):
    days = banking_days(date(2015, 1, 2), date(2024, 1, 2)).tolist()
    rates = Rates(cdi=dict.fromkeys(days, Decimal("0.0003")))
    catalogue.save_market("real", [history("AAAA3", [10] * 2200, first=days[0])], rates)
    table = Member(host_api, ok(host_api.post(f"/api/v1/scenarios/{key}/matches/"))["id"])
    table.post("start/")
    while table.post("step/", {"days": 10_000})["status"] != "ended":
        pass
    questions, pauses = table.rows("questions/")[::-1], SCENARIOS[key].pauses
    assert [each["text"] for each in questions] == list(pauses.values())
    for question, at in zip(questions, pauses, strict=True):
        assert isinstance(at, int) or question["date"] == str(at)


def test_a_preset_keeps_rules_and_questions_and_draws_anew(host_api):
    rules = {"blind": True, "draw": {"months": 3}, "symbols": ["SACI3"], "orders_per_day": 2}
    table = Table(host_api, start="2001-06-01", end="2050-01-03", rules=rules)
    table.start()
    table.step(5)
    table.post("questions/", {"text": "And now?"})
    ok(table.send("PATCH", "room/", {"locked": True, "chat": False}))
    path = f"/api/v1/presets/{table.post('preset/', {'name': 'Mine'})['id']}/"
    assert (
        http_client(Token.issue(hosts.find_or_create("other"))).post(f"{path}matches/").status_code
        == 404
    )

    again = Member(host_api, ok(host_api.post(f"{path}matches/"))["id"])
    ok(host_api.post(f"{path}matches/"))
    assert len({match.setup.start for match in Match.objects.all()}) > 1
    again.post("start/")
    assert again.post("step/", {"days": 50})["day"] == 5
    board = again.get("board/")
    assert (board["question"], board["room"]["locked"], board["room"]["chat"]) == (
        "And now?",
        False,
        False,
    )
    again.post("stop/")
    assert (again.get()["rules"]["symbols"], again.get()["rules"]["orders_per_day"]) == (
        ["SACI3"],
        2,
    )
    ok(host_api.delete(path))
    assert ok(host_api.get("/api/v1/presets/"))["results"] == []
