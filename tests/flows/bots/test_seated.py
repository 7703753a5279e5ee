from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from threading import Event

import pytest

from apps.flows.bots import instructions
from apps.flows.bots.script import Script
from apps.games.verify import verify
from apps.games.worker import Worker
from tests.games.table import Table, history, ok, started

SHARE = history("AAAA3", [10] * 40)
BUYS_DAILY = (
    "def on_day(day):\n    state['n'] = state.get('n', 0) + 1\n    buy('AAAA3', state['n'])"
)
ENDLESS = "def on_day(day):\n    while True: pass"
PATIENT = {"bots": {"budget_s": 30}}


def quantities(player):
    return [each["quantity"] for each in player.rows("orders/")]


def let_go_of(runtime, table):
    """As when its worker restarts."""
    worker = next(each for each in runtime.services if isinstance(each, Worker))
    loop, threads = worker.loops[table.id], list(worker.threads)
    loop.suspend()
    wait(threads, return_when=FIRST_COMPLETED)


def test_a_script_acts_on_every_day_at_top_speed_and_replays_without_it(host_api):
    table, player = started(host_api, SHARE, rules=PATIENT)
    player.post("bots/mine/", {"code": BUYS_DAILY})
    assert table.step(39)["status"] == "ended"
    assert quantities(player) == list(range(1, 40))
    assert [each["bot"] for each in table.rows("ranking/")] == [True]
    assert verify(table.id).mismatches == []


def test_its_state_survives_a_restart_and_no_day_is_played_twice(live, host_api):
    table, player = started(host_api, SHARE, rules=PATIENT)
    player.post("bots/mine/", {"code": BUYS_DAILY})
    for _ in range(3):
        table.step(13)
        let_go_of(live, table)
    assert quantities(player) == list(range(1, 40))


def test_people_trade_while_a_script_thinks_and_the_clock_waits(host_api, monkeypatch):
    thinking, go_on, play = Event(), Event(), Script.play

    def slowly(script, briefing):
        thinking.set()
        go_on.wait()
        return play(script, briefing)

    monkeypatch.setattr(Script, "play", slowly)
    table, player = started(host_api, SHARE, rules=PATIENT)
    person = table.join("Person")
    try:
        player.post("bots/mine/", {"code": BUYS_DAILY})
        table.speed(1000)
        thinking.wait()
        assert [person.buy("AAAA3", 1)["placed_on"] for _ in range(5)] == ["2020-01-02"] * 5
    finally:
        go_on.set()
    table.step(39)
    assert quantities(player) == list(range(1, 40))


def test_an_error_shows_its_line_and_stops_only_that_bot(host_api):
    table, player = started(host_api, SHARE, rules=PATIENT)
    other = table.join("Other")
    player.post("bots/mine/", {"code": BUYS_DAILY + "\n    print(1 / (2 - day.number))"})
    other.post("bots/mine/", {"code": BUYS_DAILY})
    table.step(39)
    [bot] = player.rows("bots/")
    assert (bot["status"], bot["error"]["line"]) == ("failed", 4)
    assert [each["text"] for each in bot["log"][:2]] == ["0.5", "1.0"]
    assert "ZeroDivisionError" in player.rows("notices/")[0]["text"]["en"]
    assert (len(quantities(player)), len(quantities(other))) == (2, 39)
    assert verify(table.id).mismatches == []


def test_a_script_that_keeps_missing_its_budget_is_benched_with_a_notice(host_api):
    table, player = started(host_api, SHARE, rules={"bots": {"budget_s": 0.05}})
    player.post("bots/mine/", {"code": ENDLESS})
    table.step(39)
    [bot] = player.rows("bots/")
    assert (bot["status"], bot["missed_days"]) == ("benched", 3)
    assert [(each["code"], each["date"]) for each in player.rows("notices/")] == [
        ("bot_benched", "2020-01-06")
    ]


def test_an_outside_program_acts_on_every_day_at_top_speed(host_api):
    table, player = started(host_api, SHARE, rules=PATIENT)
    clock = player.post("next-day/", {})
    table.speed(1000)
    while clock["status"] != "ended":
        assert player.buy("AAAA3", 1)["placed_on"] == clock["today"]
        clock = player.post("next-day/", {"done": clock["day"]})
    assert len({each["placed_on"] for each in player.rows("orders/")}) == 39
    assert table.rows("ranking/")[0]["bot"]


def test_the_next_day_call_waits_for_the_start_and_never_moves_the_clock(host_api):
    table = Table(host_api, rules=PATIENT)
    player = table.join()
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(player.post, "next-day/", {})
        table.start()
        assert (first.result()["status"], first.result()["day"]) == ("paused", 0)
        second = pool.submit(player.post, "next-day/", {"done": 0})
        assert table.step()["day"] == second.result()["day"] == 1
    assert player.send("POST", "next-day/", {"done": 2}).json()["code"] == "day_not_reached"


def test_a_silent_program_is_benched_and_may_enrol_again(host_api):
    table, player = started(host_api, SHARE, rules={"bots": {"budget_s": 0.05}})
    player.post("next-day/", {})
    table.step(20)
    assert [(each["status"], each["missed_days"]) for each in table.rows("bots/")] == [
        ("benched", 3)
    ]
    assert player.post("next-day/", {"done": 0})["day"] == 20
    assert player.rows("bots/")[0]["status"] == "benched"
    player.post("next-day/", {})
    assert player.rows("bots/")[0]["status"] == "active"


def test_the_host_may_forbid_bots_and_still_add_rivals(host_api):
    table, player = started(host_api, SHARE)
    player.post("bots/mine/", {"code": BUYS_DAILY})
    ok(table.send("PUT", "bots/options/", {"allowed": False, "budget_s": 30}))
    for path, body in [("bots/mine/", {"code": BUYS_DAILY}), ("next-day/", {}), ("backtests/", {})]:
        assert player.send("POST", path, body).json()["code"] == "bots_not_allowed"
    for _ in range(2):
        table.post("bots/", {"strategy": "buy_and_hold", "name": "Holder"})
    table.step(39)
    found = [(each["nickname"], each["status"]) for each in table.rows("bots/")]
    assert found == [("Player", "stopped"), ("Holder", "active"), ("Holder 2", "active")]
    assert len(quantities(player)) <= 1


def test_a_seat_reaches_only_its_own_bot(host_api):
    table, player = started(host_api, SHARE)
    other = table.join("Other")
    player.post("bots/mine/", {"code": BUYS_DAILY})
    assert other.rows("bots/") == []
    assert other.send("DELETE", f"bots/{player.seat['id']}/").status_code == 404
    assert other.send("POST", "bots/", {"strategy": "cdi"}).status_code == 403
    assert other.send("PUT", "bots/options/", {"allowed": True, "budget_s": 9}).status_code == 403
    assert ok(player.send("DELETE", f"bots/{player.seat['id']}/"))["status"] == "stopped"


def test_a_new_script_replaces_the_old_and_a_match_has_a_limit(host_api, monkeypatch):
    monkeypatch.setattr(instructions, "MAX_SCRIPTS", 1)
    table, player = started(host_api, SHARE)
    for name in ("First", "Second"):
        player.post("bots/mine/", {"code": "def on_day(day): pass", "name": name})
    assert [each["name"] for each in table.rows("bots/")] == ["Second"]
    assert table.send("POST", "bots/", {"strategy": "cdi"}).json()["code"] == "too_many_scripts"


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"strategy": "nope"},
        {"strategy": "cdi", "code": "x"},
        {"code": "def on_day(:"},
        {"code": "while True: pass"},
        {"strategy": "momentum", "params": {"dayz": 1}},
        {"strategy": "momentum", "params": {"days": [1]}},
        {"strategy": "momentum", "params": {"days": 0}},
    ],
)
def test_a_script_that_cannot_begin_is_refused_at_once(host_api, body):
    table, player = started(host_api, SHARE)
    assert player.send("POST", "bots/mine/", body).status_code == 400
    assert not table.rows("ranking/")[0]["bot"]


def test_in_a_blind_match_a_script_sees_only_the_disguise(host_api):
    table, player = started(host_api, SHARE, rules=PATIENT | {"blind": True})
    code = (
        "import datetime\ndef on_day(day):\n    print(day.date, datetime.date.today(), day.close)"
    )
    player.post("bots/mine/", {"code": code})
    first, [quote] = player.get()["today"], player.rows("quotes/")
    table.step(2)
    line = player.rows("bots/")[0]["log"][0]
    assert not first.startswith("2020")
    assert line["date"] == first
    assert line["text"] == f"{first} {first} { ({quote['symbol']: float(quote['close'])}) }"


def test_in_turns_a_script_trades_only_when_people_can(host_api):
    table, player = started(host_api, SHARE, rules=PATIENT | {"turns": {"length": "week"}})
    player.post("bots/mine/", {"code": BUYS_DAILY})
    table.step(5)
    table.step(34)
    assert [each["placed_on"] for each in player.rows("orders/")] == ["2020-01-02", "2020-01-09"]
