from datetime import date

import pytest

from apps.engine.history import Action, ActionKind
from tests.games.table import history, started

SPLIT = Action(ActionKind.SPLIT, date(2020, 1, 7), new_shares=2)
MARKET = history("AAAA3", [10, 12, 8, 3, 5], SPLIT), history("BBBB3", [10, 10, 11, 12, 9])


@pytest.mark.parametrize("winning", [{}, {"by": "risk_adjusted"}, {"by": "goal", "goal": "10100"}])
def test_any_day_has_the_ranking_that_was_shown_on_it(host_api, winning):
    table, player = started(host_api, *MARKET, rules={"winning": winning})
    player.buy("AAAA3", 100)
    table.join("Rival").buy("BBBB3", 100)
    shown = {}
    for day in range(5):
        if day == 2:
            table.join("Late")
        shown[table.get()["today"]] = table.rows("ranking/")
        if day < 4:
            assert table.send("GET", "time-travel/?date=2020-01-02").json()["code"] == "not_ended"
            table.step()
    assert {day: table.get(f"time-travel/?date={day}")["ranking"] for day in shown} == shown


def test_trades_are_marked_on_a_chart_that_a_split_does_not_break(host_api):
    table, player = started(host_api, *MARKET)
    player.buy("AAAA3", 100, reason="Cheap")
    rival = table.join("Rival")
    rival.buy("AAAA3", 1)
    table.step(2)
    rival.buy("BBBB3", 5)
    player.sell("AAAA3", 30)
    table.step(2)

    tape = table.get("time-travel/chart/?symbol=AAAA3")

    assert tape["closes"] == [5, 6, 4, 3, 5]
    assert [tuple(each.values()) for each in tape["marks"]] == [
        ("2020-01-02", "buy", 2, "Player"),
        ("2020-01-06", "sell", 1, "Player"),
    ]
    assert len(table.get("time-travel/chart/")["marks"]) == 3
    weekend = table.get("time-travel/?date=2020-01-05")
    assert weekend["date"] == "2020-01-03"
    assert [each["reason"] for each in weekend["trades"]] == ["", "Cheap"]
    assert table.get("time-travel/?date=0001-01-01")["date"] == "2020-01-02"
    assert table.send("GET", "time-travel/chart/?symbol=NONE3").status_code == 404
