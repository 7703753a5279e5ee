"""Schedules, overdue runs and retention. The tests give the time, and play the runners."""

import time
from datetime import UTC, datetime

from apps.flows import housekeeping, limits, orchestrator, triggers, turn
from apps.flows.definition import Schedule
from apps.flows.models import Document, Flow, Run
from apps.flows.state import State
from tests.clients import in_thread
from tests.flows.studio import SavedFlow, command, script, wait
from tests.games.table import history, ok, order, started

DAY_S = 86_400


def test_a_schedule_follows_its_time_zone():
    def after(zone, *moment):
        at = Schedule("0 22 * * 1-5", zone).after(datetime(*moment, tzinfo=UTC).timestamp())
        return datetime.fromtimestamp(at, UTC).strftime("%a %d %H:%M")

    assert after("America/Sao_Paulo", 2026, 3, 6, 12) == "Sat 07 01:00"
    # New York's clocks went forward on Sunday the 8th.
    assert after("America/New_York", 2026, 3, 6, 12) == "Sat 07 03:00"
    assert after("America/New_York", 2026, 3, 7, 12) == "Tue 10 02:00"


def test_a_runner_fires_a_schedule_that_is_due(flow):
    saved = flow(script("inputs"), scope="scheduler", schedule={"cron": "0 0 29 2 *"})
    Flow.objects.update(fires_at=datetime(2024, 2, 29, 3, tzinfo=UTC).timestamp())
    [run] = saved.ended()
    assert run["output"] == {"event": "schedule", "time": "2024-02-29T00:00:00-03:00"}
    assert ok(saved.owner.get(saved.api))["next_run"] == saved.shown["next_run"]


def test_of_many_runners_one_fires(flow, live):
    saved = flow(script("1"), scope="scheduler", schedule={"cron": "0 0 29 2 *"})
    seen = Flow.objects.get()
    for firing in [live.pool.submit(triggers.fire_schedule, seen, seen.fires_at) for _ in range(8)]:
        firing.result()
    assert len(saved.ended()) == 1


def test_a_run_whose_message_was_lost_is_sent_again_from_its_row(flow, monkeypatch):
    saved = flow(script("7"))
    monkeypatch.setattr(orchestrator, "send", lambda run: None)
    monkeypatch.setattr(orchestrator, "OVERDUE_S", 0)
    assert saved.output() == 7


def test_a_repeated_message_repeats_no_effect(flow, receiver, live, monkeypatch):
    saved = flow({"type": "http", "url": receiver.url}, respond="at_once")
    monkeypatch.setattr(orchestrator, "send", lambda run: None)
    run_id = saved.call().json()["run_id"]
    for each in [live.pool.submit(turn.take_turn, run_id) for _ in range(8)]:
        each.result()
    assert (saved.run()["status"], receiver.requests.qsize()) == ("succeeded", 1)


class Killed(BaseException):
    pass


def test_a_command_whose_runner_died_before_recording_it_acts_once(host_api, monkeypatch):
    _, player = started(host_api, history("PETR4", [10, 11]))
    saved = SavedFlow(
        player.client, command("order", order("PETR4", "buy", 100)), respond="at_once"
    )

    def die(*args, **kwargs):
        raise Killed

    def doomed_turn(run_id):
        try:
            turn.take_turn(run_id)
        except Killed:
            return "killed"

    with monkeypatch.context() as patch:
        patch.setattr(orchestrator, "send", lambda run: None)
        patch.setattr(turn.Turn, "record", die)
        assert in_thread(doomed_turn, saved.call().json()["run_id"]) == "killed"
    assert len(player.rows("orders/")) == 1
    state = State.of(Run.objects.get().state)
    state.not_before = 0  # Its claim runs out.
    Run.objects.update(state=state.packed(), due_at=0)
    assert saved.ended()[0]["output"]["status"] == "filled"
    assert player.get("portfolio/")["cash"] == "9000.00"


def test_old_runs_are_forgotten_with_their_versions(flow):
    saved, waiting = flow(script("1")), flow(wait(DAY_S), respond="at_once")
    saved.output()
    waiting.call()
    waiting.until_waiting()
    ok(saved.owner.put(saved.api, json=saved.document | {"steps": [script("2")]}))
    housekeeping.forget_old_runs(time.time() + (limits.KEPT_DAYS - 1) * DAY_S)
    assert (Run.objects.count(), Document.objects.count()) == (2, 3)
    housekeeping.forget_old_runs(time.time() + (limits.KEPT_DAYS + 1) * DAY_S)
    assert (Run.objects.get().status, Document.objects.count()) == ("waiting", 2)


def test_a_busy_flow_keeps_its_newest_runs_and_its_keys(flow, monkeypatch):
    monkeypatch.setattr(limits, "KEPT_RUNS", 2)
    saved = flow(script("run['id']"))
    keyed, *ids = [ok(saved.call(key=key)) for key in ("k", "", "", "", "")]
    housekeeping.forget_old_runs(time.time())
    assert len(saved.runs()) == 5
    housekeeping.forget_old_runs(time.time() + 3600)
    assert [each["id"] for each in saved.runs()] == [ids[3], ids[2], keyed]


def test_a_flow_keeps_only_so_many_bytes(flow, monkeypatch):
    monkeypatch.setattr(limits, "HOST", limits.HOST._replace(kept_bytes=250_000))
    saved = flow(script("'x' * 100_000"))
    ids = [saved.call(key=str(key)).headers["X-Run-Id"] for key in range(4)]
    housekeeping.forget_old_runs(time.time())
    assert [each["id"] for each in saved.runs()] == [ids[3], ids[2]]
