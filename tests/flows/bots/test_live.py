# ruff: noqa: F401, F811
from tests.charts.conftest import impatient, script
from tests.charts.desk import eventually
from tests.charts.test_live_matches import MONDAY, clock, league


def test_in_a_live_match_a_script_sees_the_quotes_that_came_since_it_began(league):
    player = league.create(rules={"bots": {"budget_s": 30}})
    player.post("bots/mine/", {"code": "def on_day(day): print(day.close['PETR4'])"})
    league.quote(31)
    league.go_to(MONDAY)
    league.quote(33)
    eventually(lambda: len(player.rows("bots/")[0]["log"]) == 2)
    assert [each["text"] for each in player.rows("bots/")[0]["log"]] == ["30.0", "31.0"]
