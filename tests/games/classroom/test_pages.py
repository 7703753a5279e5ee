import json
import re
from pathlib import Path

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.games.classroom.options import Room, Turns, Winning
from apps.games.models import Match
from tests.games.table import Table, history, ok, started
from tests.routes import match_routes

FORM = {
    "name": "X",
    "market": "practice",
    "start": "2030-01-02",
    "end": "2033-01-03",
    "cash": "100",
}


def test_no_player_page_asks_more_of_the_database_as_the_class_grows(host_api, client):
    rules = {"blind": True, "turns": {"length": "day"}, "room": {"public_portfolios": True}}
    table, player = started(host_api, history("AAAA3", [10] * 9), rules=rules)
    table.post(f"seats/{player.seat['id']}/team/", {"team": "Touros"})
    table.post("questions/", {"text": "Why?"})
    client.cookies[f"seat_{table.id}"] = player.token
    symbol = player.rows("quotes/")[0]["symbol"]

    def counts_after(newcomers):
        for each in [player, *map(table.join, newcomers)]:
            each.buy(symbol, 1)
            each.post("messages/", {"text": "Oi"})
            each.send("POST", "questions/1/answers/", {"text": "Because."})
        table.post("turn/close/")
        counts = {}
        for path in (route.fill(table.id) for route in match_routes()):
            if path.startswith("/matches/") and client.get(path).status_code == 200:
                with CaptureQueriesContext(connection) as queries:
                    client.get(path)
                counts[path] = len(queries)
        return counts

    few = counts_after(["First"])
    assert len(few) >= 9
    assert min(few.values()) > 0
    assert counts_after(f"Player {number}" for number in range(12)) == few


def test_the_form_sets_up_a_league(live, client, host):
    client.force_login(host)
    typed = {
        "blind-blind": "on",
        "blind-months": "6",
        "turns-length": "month",
        "turns-daily_at": "20:00",
        "turns-wait": "on",
        "class-by": "goal",
        "class-goal": "1,500.00",
        "class-team_size": "3",
        "trading-symbols": "saci3; IARA3",
        "trading-order_types": ["market", "limit"],
        "trading-orders_per_day": "4",
    }
    assert client.post("/matches/new/", FORM | typed).status_code == 302
    match = Match.objects.get()
    rules = match.setup.rules
    assert Turns.of(match) == Turns("month", daily_at="20:00", early=False)
    assert (Winning.of(match).goal, Room.of(match).team_size) == (1500, 3)
    assert (rules.blind, rules.is_sealed, len(rules.symbols)) == (True, True, 2)
    assert (rules.order_types, rules.orders_per_day) == (("market", "limit"), 4)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"trading-symbols": "SACI3 SACY3"}, "This market has no SACY3"),
        ({"turns-minutes": "5"}, "A deadline needs turns"),
        ({"class-by": "goal"}, "Give a goal"),
        ({"blind-months": "60"}, "no period of 60 months"),
    ],
)
def test_the_form_names_a_mistake(client, host, typed, message):
    client.force_login(host)
    assert message in client.post("/matches/new/", FORM | typed).text
    assert not Match.objects.exists()


def test_the_manuals_example_makes_a_match(host_api):
    manual = (Path(__file__).parents[3] / "docs/teaching.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```json\n(.*?)```", manual, re.DOTALL)
    table = Table(host_api, **json.loads(example))
    assert table.start()["today"] > "2101"
    assert ok(table.send("GET", "board/"))["turn"]["held"]
