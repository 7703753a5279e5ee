"""Steps that need no match."""

import json
import threading

import pytest

from apps.accounts import hosts
from apps.accounts.models import Token
from apps.flows import limits, orchestrator
from apps.flows.models import LogPart, Run, Secret
from apps.flows.turn import take_turn
from apps.flows.values import MASK
from tests.clients import PATIENCE_S, http_client
from tests.flows.studio import SavedFlow, eventually, script, wait
from tests.games.table import ok

FAIL = script("1 / 0", id="boom")


def for_each(*steps, **more):
    return {"type": "for_each", "steps": list(steps), **more}


def subflow(slug, **more):
    return {"type": "subflow", "flow": slug, **more}


def test_each_step_is_recorded_with_its_input_and_output(flow):
    saved = flow(script("print('olá')\nprevious * 2", id="double"), wait(0), script("previous + 1"))
    saved.output(4)
    run = saved.run()
    assert [(each["step"], each["input"], each["output"]) for each in run["steps"]] == [
        ("double", 4, 8),
        ("wait-2", {"seconds": 0}, 8),
        ("script-3", 8, 9),
    ]
    assert (run["inputs"], run["output"], run["steps"][0]["printed"]) == (4, 9, "olá\n")
    assert 0 < sum(each["ms"] for each in run["steps"]) <= run["ms"]


def test_steps_without_effects_share_a_commit(flow):
    flow(script("1"), script("2"), script("3")).output()
    assert Run.objects.get().turn <= 2  # One more if the machine stalled for a whole slice.


def test_money_stays_exact_across_a_commit(flow):
    first = script("from decimal import Decimal\n[Decimal('0.10'), 0.5, 10**30]")
    assert flow(first, wait(0), script("[each * 3 for each in previous]")).output() == [
        "0.30",
        1.5,
        3 * 10**30,
    ]


def test_a_branch_takes_one_side(flow):
    branch = {"type": "branch", "if": "inputs > 10", "then": [script("'high'")], "id": "size"}
    saved = flow(branch | {"else": [script("'low'")]}, script("steps['size'] + '!'"))
    assert (saved.output(11), saved.output(10)) == ("high!", "low!")
    assert flow(branch).output(3) == 3


def test_for_each_gives_a_list_of_last_outputs(flow):
    saved = flow(for_each(for_each(script("item * 10 + index"), wait(0))))
    assert saved.output([[1, 2], [], [3]]) == [[10, 21], [], [30]]
    assert "list of up to" in saved.failure({"a": 1})["detail"]


def test_a_long_runs_records_leave_its_row_and_stay_in_order(flow):
    saved = flow(for_each(script("str(item) * 5000"), wait(0), script("item")))
    assert saved.output(list(range(9))) == list(range(9))
    records = saved.run()["steps"]
    assert [each["output"] for each in records[3::3]] == list(range(9))
    assert records[1]["output"] == "0" * limits.RECORDED_CHARS + "…"
    assert LogPart.objects.count() > 1


def test_parallel_branches_really_overlap(flow, receiver):
    both = threading.Barrier(2, timeout=PATIENCE_S)
    receiver.respond = lambda request: (both.wait(), request.answer())
    call = {"type": "http", "url": receiver.url}
    branches = {"a": [call, script("steps['base'] + 1")], "b": [call, script("inputs")]}
    saved = flow(script("10", id="base"), {"type": "parallel", "branches": branches})
    assert saved.output(5) == {"a": 11, "b": 5}


def test_a_failed_branch_fails_the_step(flow):
    branches = {"a": [script("1")], "b": [FAIL]}
    failure = flow({"type": "parallel", "id": "both", "branches": branches}).failure()
    assert failure["detail"].startswith("both: boom: Line 1: ZeroDivisionError")


def test_a_timeout_interrupts_what_it_waited_for(flow):
    saved = flow({"type": "parallel", "timeout": 0.05, "branches": {"slow": [wait(1000)]}})
    assert saved.failure()["code"] == "timeout"
    assert [each["status"] for each in saved.runs()] == ["interrupted", "failed"]


def test_a_timeout_is_one_also_for_the_turn_that_its_interruption_wakes(flow, monkeypatch):
    interrupt = orchestrator.interrupt

    def and_another_runner_is_quicker(id):
        interrupt(id)
        if parent := Run.objects.get(id=id).parent:
            monkeypatch.setattr(orchestrator, "interrupt", interrupt)
            take_turn(parent)

    monkeypatch.setattr(orchestrator, "interrupt", and_another_runner_is_quicker)
    saved = flow({"type": "parallel", "timeout": 0.05, "branches": {"slow": [wait(1000)]}})
    assert saved.failure()["code"] == "timeout"


def test_a_subflow_gets_typed_inputs_and_gives_its_reply(flow):
    child = flow(script("inputs['n'] * 2"), scope="internal", inputs={"n": "integer"})
    saved = flow(subflow(child.slug, inputs={"n": "${inputs}"}), script("previous + 1"))
    assert saved.output("20") == 41
    assert child.run()["parent"] == saved.run()["id"]
    assert "n: This must be a whole number" in saved.failure("many")["detail"]


def test_a_subflow_must_be_the_owners_and_internal(flow, live):
    other = http_client(Token.issue(hosts.find_or_create("other")))
    for child in (SavedFlow(other, script("1"), scope="internal"), flow(script("1"))):
        assert flow(subflow(child.slug)).failure()["code"] == "no_such_flow"


def test_a_flow_that_calls_itself_meets_the_depth_limit(flow):
    flow(subflow("itself"), slug="itself", scope="internal")
    assert flow(subflow("itself")).failure()["code"] == "too_deep"
    assert Run.objects.count() == limits.RUN_DEPTH + 1


def test_subflows_spend_their_parents_steps(flow):
    child = flow(script("list(range(900))"), for_each(script("1")), scope="internal")
    saved = flow(for_each(subflow(child.slug)))
    assert saved.failure([1, 2, 3, 4])["code"] == "too_long"
    assert len(child.runs()) == 3


def test_what_a_run_keeps_is_limited(flow):
    saved = flow(for_each(script("'x' * 900_000"), wait(0)))
    assert saved.failure(list(range(9)))["code"] == "too_large"


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("while True: pass", "ran for over 0.05 s"),
        ("float('nan')", "not a number"),
        ("b'raw'", "type bytes"),
    ],
)
def test_a_scripts_limits_fail_its_step(flow, code, cause):
    timeout = 0.05 if "while" in code else None
    assert cause in flow(script(code, timeout=timeout)).failure()["detail"]


def test_an_error_path_replaces_the_output(flow):
    rescued = FAIL | {"on_error": [script("error['step']")]}
    assert flow(rescued, script("[previous, steps['boom']]")).output() == ["boom", "boom"]


def test_an_error_goes_to_the_nearest_path_around_it(flow):
    inner = script("1 / item", on_error=[script("[][0]", id="worse")])
    saved = flow(for_each(inner, on_error=[script("error['step']")]))
    assert (saved.output([1, 2]), saved.output([1, 0])) == ([1, 0.5], "worse")


def test_the_flows_own_error_path_runs_and_the_run_still_fails(flow, receiver):
    tell = {"type": "http", "url": receiver.url, "body": "${error.step} failed"}
    assert flow(FAIL, on_error=[tell]).failure()["step"] == "boom"
    assert receiver.next_request().body == b"boom failed"


def test_a_step_is_retried_under_one_key(flow, receiver):
    statuses = iter([503, 500, 200])
    receiver.respond = lambda request: request.answer(next(statuses), b'{"ok": true}')
    saved = flow({"type": "http", "url": receiver.url, "retries": 2, "retry_delay": 0.01})
    assert saved.output()["body"] == {"ok": True}
    assert [each["attempt"] for each in saved.run()["steps"]] == [1, 2, 3]
    assert len({receiver.next_request().headers["Idempotency-Key"] for _ in range(3)}) == 1


def test_retries_end(flow, receiver):
    receiver.respond = lambda request: request.answer(503)
    saved = flow({"type": "http", "url": receiver.url, "retries": 1, "retry_delay": 0})
    assert (saved.failure()["code"], receiver.requests.qsize()) == ("http_status", 2)


def test_a_callers_text_stays_text_in_a_request(flow, receiver):
    step = {
        "url": receiver.url + "/a/${inputs}",
        "query": {"q": "${inputs}"},
        "body": ["${inputs}"],
    }
    text = '../b?c=" ${run.id}'
    flow({"type": "http", **step}).output(text)
    request = receiver.next_request()
    assert (
        request.path == "/a/..%2Fb%3Fc%3D%22%20%24%7Brun.id%7D?q=..%2Fb%3Fc%3D%22+%24%7Brun.id%7D"
    )
    assert (request.command, json.loads(request.body)) == ("POST", [text])


def test_a_private_address_is_refused(flow, receiver, settings):
    settings.OUTBOUND_ALLOWED = []
    assert "private address" in flow({"type": "http", "url": receiver.url}).failure()["detail"]
    assert receiver.requests.empty()


def test_a_secret_is_sent_and_never_stored_or_shown(flow, host_api, receiver):
    secret = "s3cret/välue"
    ok(host_api.put("/api/v1/flows/secrets/KEY/", json={"value": secret}))

    def echo(request):
        said = json.dumps([request.path, request.body.decode()]).encode()
        request.answer(400 if "fail" in request.path else 200, said)

    receiver.respond = echo
    step = {"type": "http", "query": {"k": "${secrets.KEY}"}, "body": "${secrets.KEY}"}
    saved = flow(step | {"url": receiver.url + "/${inputs}"}, script("previous['body']"))
    assert saved.output("ok") == [f"/ok?k={MASK}", MASK]
    assert receiver.next_request().body.decode() == secret
    shown = [saved.failure("fail"), saved.ended(2), host_api.get(saved.api).json()]
    stored = [bytes(blob) for row in Run.objects.values_list("log", "result") for blob in row]
    assert "s3cret" not in str([shown, stored, Secret.objects.get().sealed])
    assert ok(host_api.get("/api/v1/flows/secrets/"))["results"] == [{"name": "KEY"}]


def test_a_secret_is_masked_as_an_address_spells_it(flow, host_api, receiver, settings):
    ok(host_api.put("/api/v1/flows/secrets/KEY/", json={"value": "s3cret/a+b é"}))
    ok(host_api.put("/api/v1/flows/secrets/SITE/", json={"value": receiver.url}))
    receiver.respond = lambda request: request.answer(200, json.dumps(request.path).encode())
    in_the_path = flow({"type": "http", "url": receiver.url + "/${secrets.KEY}"})
    assert in_the_path.output()["body"] == f"/{MASK}"
    settings.OUTBOUND_ALLOWED = []
    assert "127.0.0.1" not in flow({"type": "http", "url": "${secrets.SITE}"}).failure()["detail"]


def test_a_missing_secret_is_named(flow):
    saved = flow({"type": "http", "url": "${secrets.CHAT}"})
    assert saved.shown["missing_secrets"] == ["CHAT"]
    assert "${secrets.CHAT} has no value" in saved.failure()["detail"]


def test_a_notification_reaches_ntfy(flow, ntfy_server):
    title = "Ação PETR4 — média 📈"
    step = {"type": "notify", "to": ntfy_server.address, "title": title, "message": "R$ ${inputs}"}
    flow(step).output(10)
    got = ntfy_server.next()
    assert (got["title"], got["message"]) == (title, "R$ 10")


def test_a_flow_that_hangs_leaves_threads_for_the_others(flow, receiver):
    release = threading.Event()
    receiver.respond = lambda request: (release.wait(PATIENCE_S), request.answer())
    slow = flow({"type": "http", "url": receiver.url, "timeout": 30}, respond="at_once")
    try:
        for _ in range(14):
            slow.call()
        eventually(lambda: receiver.requests.qsize() >= 4)
        assert flow(script("1")).output() == 1
        assert not any(each["ms"] for each in slow.runs())
    finally:
        release.set()
