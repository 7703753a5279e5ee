"""Nobody's slow flows take the runners from everyone else."""

import threading

from apps.flows.bus import Job, Lanes
from tests.clients import PATIENCE_S
from tests.flows.studio import SavedFlow, eventually, script
from tests.games.table import Table


def test_a_player_whose_flows_all_hang_leaves_threads_for_the_others(host_api, flow, receiver):
    table = Table(host_api, rules={"flows": {"outbound_http": True}})
    greedy, other, release = table.join("Greedy"), table.join("Other"), threading.Event()
    receiver.respond = lambda request: (release.wait(PATIENCE_S), request.answer())
    call = {"type": "http", "url": receiver.url, "timeout": 30}
    branches = {"type": "parallel", "branches": {name: [call] for name in "abcd"}}
    slow = [SavedFlow(greedy.client, each, respond="at_once") for each in [branches, call] * 4]
    try:
        for each in slow * 2:
            each.call()
        eventually(lambda: receiver.requests.qsize() >= 2)
        assert SavedFlow(other.client, script("1")).output() == flow(script("1")).output() == 1
        assert receiver.requests.qsize() == 2
    finally:
        release.set()
    assert {run["status"] for run in slow[0].ended(10)} == {"succeeded"}


def test_a_full_lanes_backlog_does_not_stop_a_runner_from_taking_other_jobs(meanwhile):
    lanes = Lanes()
    for number in range(100):
        lanes.put(Job("turn", str(number), f"flow {number % 10}", "seat 1"))
    has_room = meanwhile(lanes.wait_for_room, 16)
    try:
        assert [lanes.take(None).argument for _ in range(2)] == ["0", "1"]
        has_room.result(PATIENCE_S)
        lanes.put(Job("turn", "other", "flow 10", "seat 2"))
        assert lanes.take(None).argument == "other"
    finally:
        lanes.close()


def test_a_job_that_is_sent_again_while_it_waits_is_done_once():
    lanes = Lanes()
    for run in "aab":
        lanes.put(Job("turn", run, "flow 1", "host 1"))
    assert [lanes.take(None).argument for _ in range(2)] == ["a", "b"]
