import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import pytest

from apps.engine.history import Action, ActionKind, AssetKind
from apps.realtime.held import waits
from apps.realtime.runtime import REQUEST_THREADS
from apps.reports import debrief
from apps.reports.debrief import Debrief
from apps.reports.pages.sections import class_figures
from apps.reports.present import Reading
from tests.games.table import Table, history, started
from tests.reports.matches import kinds


def worths(player):
    return {
        each["kind"]: Decimal(each["net_worth"]) for each in player.get("debrief/")["alternatives"]
    }


def decisions(rows):
    return [(each["side"], each["symbol"], each["effect"], each["reason"]) for each in rows]


def test_never_trading_again_keeps_the_first_days_shares_through_splits_and_dividends(host_api):
    split = Action(ActionKind.SPLIT, date(2020, 1, 7), new_shares=2)
    dividend = Action(ActionKind.DIVIDEND, date(2020, 1, 8), Decimal("0.5"))
    table, player = started(host_api, history("AAAA3", [10, 10, 8, 4, 6], split, dividend))
    table.step()
    player.buy("AAAA3", 100)
    table.step()
    player.sell("AAAA3", 100)
    table.step(2)

    found = player.get("debrief/")

    assert found["first_invested"] == "2020-01-03"
    assert found["alternatives"] == [
        {"kind": "held", "net_worth": "10300.00", "difference": "-500.00"}
    ]


def test_an_order_cancelled_on_the_first_day_stays_cancelled_without_the_rivals_trades(host_api):
    table, player = started(host_api, history("AAAA3", [10, 10, 10, 5, 20]))
    rival = table.join("Rival")
    rival.buy("AAAA3", 1)
    table.step()
    rival.buy("AAAA3", 1)
    table.step()
    player.buy("AAAA3", 10)
    resting = player.buy("AAAA3", 100, type="limit", limit_price="6")
    player.send("DELETE", f"orders/{resting['id']}/").raise_for_status()
    table.step(2)
    assert worths(player)["held"] == 10_100


def test_the_percentile_is_that_of_five_blind_draws(host_api):
    market = history("AAAA3", [10, 20]), history("BBBB3", [10, 10])
    late = history("IPOO3", [1], first=date(2020, 1, 3))
    table, player = started(host_api, *market, late, history("IBOV", [1, 9], kind=AssetKind.INDEX))
    idle = table.join("Idle")
    player.buy("AAAA3", 700)
    table.step()

    # Binomial: 26 in 32 draw the winner at most three times, and 1 in 32 never does.
    assert player.get("debrief/")["percentile"] == pytest.approx(100 * 26 / 32, abs=4)
    assert idle.get("debrief/")["percentile"] == pytest.approx(100 / 32 / 2, abs=1)
    assert worths(player)["random"] in (14_000, 16_000)


def test_random_portfolios_get_the_contributions_and_only_what_the_rules_allow(host_api):
    prices = [10] * 10 + [20] * 20 + [40]
    market = history("AAAA3", prices), history("BBBB3", prices), history("NOPE3", [10] * 31)
    rules = {"symbols": ["AAAA3", "BBBB3"]}
    table, player = started(host_api, *market, rules=rules, monthly_contribution="1000")
    table.step(30)
    lines = player.get("debrief/chart/")["lines"]
    assert lines["low"][-1] == lines["high"][-1] == 4 * 10_000 + 2 * 1000


def test_best_and_worst_decisions_come_with_their_reasons(host_api):
    split = Action(ActionKind.SPLIT, date(2020, 1, 3), new_shares=2)
    market = history("AAAA3", [10, 6, 7, 9], split), history("BBBB3", [10, 9, 8, 7])
    table, player = started(host_api, *market)
    player.buy("AAAA3", 100, reason="Good results")
    player.buy("BBBB3", 100, reason="A tip")
    table.step(2)
    player.sell("AAAA3", 50, reason="Enough")
    player.sell("BBBB3", 100)
    table.step()

    found = player.get("debrief/")

    assert decisions(found["best"]) == [
        ("buy", "AAAA3", "700.00", "Good results"),  # 50 × 7 + 150 × 9 − 1,000.
        ("sell", "BBBB3", "100.00", ""),
    ]
    assert decisions(found["worst"]) == [
        ("buy", "BBBB3", "-200.00", "A tip"),
        ("sell", "AAAA3", "-100.00", "Enough"),
    ]


def test_a_short_sale_is_followed_until_it_is_covered(host_api):
    table, player = started(host_api, history("AAAA3", [10, 7, 8]), rules={"short_selling": True})
    player.sell("AAAA3", 100)
    table.step()
    player.buy("AAAA3", 100)
    table.step()
    assert [each["effect"] for each in player.get("debrief/")["best"]] == ["300.00", "100.00"]


def test_habits_and_achievements_tell_players_apart(host_api):
    crash = [10] * 5 + [8] * 5 + [10] * 20
    table, panicky = started(host_api, *(history(f"AAA{each}3", crash) for each in "ABCDE"))
    calm, busy, idle, planner, chaser = map(table.join, ("Calm", "Busy", "Idle", "Plan", "Chase"))
    panicky.buy("AAAA3", 300)
    planner.buy("AAAA3", 300)
    planner.sell("AAAA3", 300, type="stop", stop_price="9")
    for letter in "ABCDE":
        calm.buy(f"AAA{letter}3", 200, reason="For the long run")
        busy.buy("AAAA3", 900)
        busy.sell("AAAA3", 900)
    table.step(5)
    panicky.sell("AAAA3", 300)
    table.step(10)
    chaser.buy("AAAA3", 900)
    table.step(14)

    found = {each["standing"]["nickname"]: each for each in table.rows("debriefs/")}

    assert {name: each["habits"] for name, each in found.items()} == {
        "Player": ["panic"],
        "Calm": [],
        "Busy": ["overtrading"],
        "Idle": ["never_invested"],
        "Plan": [],
        "Chase": ["chasing", "concentration"],
    }
    assert found["Calm"]["achievements"] == ["diversified", "steady", "patient", "reasoned"]
    assert found["Busy"]["achievements"] == kinds(idle.get("debrief/")["achievements"]) == []
    assert "100%" in panicky.get("debrief/")["habits"][0]["text"]


def test_one_bet_that_ruins_a_player_early_is_concentration(host_api):
    prices = history("AAAA3", [10] * 5 + [2] * 60)
    table, player = started(host_api, prices, rules={"margin": True, "costs": False})
    player.buy("AAAA3", 1900)
    table.step(64)

    [habit] = player.get("debrief/")["habits"]

    assert (habit["kind"], "190%" in habit["text"]) == ("concentration", True)


def test_the_typical_return_of_a_class_leaves_out_who_came_late(host_api):
    table, player = started(host_api, history("AAAA3", [10, 11, 11, 11]))
    player.buy("AAAA3", 1000)
    table.step()
    table.join("Late")
    table.step()

    figures = class_figures(Reading(Debrief(table.id)).grades())

    assert (figures["players"], figures["return"]) == (2, pytest.approx(0.1))


def test_a_seat_reads_its_own_reports_and_the_host_anyones(host_api):
    table, player = started(host_api, history("AAAA3", [10, 11]))
    table.join("Rival")
    table.step()
    for path in ("debrief/", "debrief/chart/", "performance/", "statements.csv"):
        assert player.send("GET", f"{path}?portfolio=1").status_code == 403
        statuses = [table.send("GET", f"{path}?portfolio={n}").status_code for n in (1, 2, "x")]
        assert statuses == [200, 404, 400]
    for path in (
        "debriefs/",
        "gradebook.csv",
        "gradebook.xlsx",
        "archive.zip",
        "time-travel/chart/",
    ):
        assert player.send("GET", path).status_code == 403
    assert table.get("debrief/") == table.get("debriefs/")


def test_a_debrief_follows_its_match(host_api):
    table, player = started(host_api, history("AAAA3", [10, 11, 12]))
    assert player.get("debrief/")["first_invested"] is None
    player.buy("AAAA3", 100)
    assert player.get("debrief/")["first_invested"] == "2020-01-02"
    table.step()
    assert player.get("debrief/")["result"] == "100.00"


def test_a_class_waiting_for_its_debrief_holds_up_no_order_and_shares_one(host_api, monkeypatch):
    table, player = started(host_api, history("AAAA3", [10, 11]))
    table.step()
    running = Table(host_api)
    trader = running.join()
    running.start()
    go_on, made, make = threading.Event(), [], debrief.Debrief

    def slow(match_id):
        made.append(match_id)
        assert go_on.wait(60)
        return make(match_id)

    monkeypatch.setattr(debrief, "Debrief", slow)
    readers = 2 * REQUEST_THREADS
    with ThreadPoolExecutor(readers) as pool:
        replies = [pool.submit(player.get, "debrief/") for _ in range(readers)]
        while waits.count < readers:
            assert running.get()["status"] == "paused"
        symbol = next(q["symbol"] for q in trader.rows("quotes/") if q["kind"] == "stock")
        assert trader.buy(symbol, 1)["status"] == "filled"
        go_on.set()
        assert {each.result()["result"] for each in replies} == {"0.00"}
    assert made == [table.id]
