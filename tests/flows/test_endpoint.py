"""The HTTP initializer, and the one reply that each request gets."""

import asyncio
import hashlib
import hmac

import pytest

from apps.accounts import hosts
from apps.accounts.models import Token
from apps.flows import holding, limits, orchestrator, turn
from apps.flows.models import Run
from apps.realtime.held import waits
from apps.realtime.runtime import runtime
from tests.clients import application, http_client
from tests.flows.studio import refusal, script, wait
from tests.games.table import ok

ECHO = script("inputs")


def test_the_last_output_is_the_reply(host_api):
    steps = [script("1"), script("previous + 1"), script("previous + 1")]
    body = {"slug": "three", "scope": "public", "auth": "open", "steps": steps}
    created = host_api.post("/api/v1/flows/", json=body)
    assert created.status_code == 201
    assert created.json()["url"] == "http://localhost/flows/public/three/"
    for response in (
        http_client().get("/flows/public/three/"),
        http_client().post("/flows/public/three"),
    ):
        assert (response.status_code, response.json()) == (200, 3)
        assert Run.objects.get(id=response.headers["X-Run-Id"]).status == "succeeded"


def test_without_declared_inputs_the_body_comes_first(flow):
    assert flow(script("previous + 1")).output(41) == 42


def test_inputs_come_typed_from_path_query_header_and_body(flow):
    inputs = {
        "symbol": {"from": "path"},
        "days": {"from": "query", "type": "integer"},
        "sender": {"from": "header", "name": "X-Sender"},
        "price": "decimal",
        "on": {"type": "date", "default": "2020-03-09"},
        "note": {"required": False},
    }
    saved = flow(script("inputs | {'cost': inputs['price'] * inputs['days']}"), inputs=inputs)
    response = saved.stranger.post(
        f"{saved.path}PETR4/?days=3", json={"price": 0.1}, headers={"x-sender": "me"}
    )
    assert ok(response) == {
        "symbol": "PETR4",
        "days": 3,
        "sender": "me",
        "price": "0.1",
        "on": "2020-03-09",
        "note": None,
        "cost": "0.3",
    }


@pytest.mark.parametrize(
    "sent",
    [
        {"json": {"name": "ação", "price": "12,5"}},
        {"data": {"name": "ação", "price": "12.5"}},
        {"data": {"name": "ação", "price": "12.5"}, "files": {"unused": b""}},
        {"params": {"name": "ação", "price": "12.5"}},
        {"content": '{"name": "ação", "price": 12.5}'.encode("cp1252")},
        {"content": '{"name": "ação", "price": 12.5}'.encode("utf-8-sig")},
    ],
)
def test_every_way_of_sending_gives_the_same_inputs(flow, sent):
    saved = flow(ECHO, inputs={"name": "text", "price": "decimal"})
    assert ok(saved.stranger.post(saved.path, **sent)) == {"name": "ação", "price": "12.5"}


def test_bad_inputs_are_named_and_start_nothing(flow):
    saved = flow(ECHO, inputs={"quantity": "integer"})
    for content, status, cause in [
        (b"{}", 400, "“quantity” is missing"),
        (b'{"quantity": 1.5}', 400, "quantity: This must be a whole number"),
        (b'{"quantity": "many"}', 400, "quantity: This must be a whole number"),
        (b'{"quantity": "1.000"}', 400, "without separators"),
        (b'{"quantity": "1,000"}', 400, "thousands or decimals"),
        (b'{"quantity": 1e400}', 400, "not valid JSON"),
        (b'{"quantity": ', 400, "not valid JSON"),
        (b'{"a":' * 50_000, 400, "not valid JSON"),
        (b" " * (limits.BODY_BYTES + 1), 413, "larger than"),
    ]:
        response = saved.stranger.post(saved.path, content=content)
        assert (response.status_code, cause in response.json()["detail"]) == (status, True)
    assert saved.runs() == []


def test_a_public_flow_asks_for_its_token_by_default(flow):
    saved = flow(ECHO, auth=None)
    key = saved.shown["key"]
    assert saved.call().status_code == 401
    assert http_client("wrong").get(saved.path).status_code == 401
    assert ok(http_client(key).get(saved.path)) == {}
    assert ok(saved.stranger.get(f"{saved.path}?token={key}&a=1")) == {"a": "1"}
    ok(saved.owner.post(f"{saved.api}key/"))
    assert http_client(key).get(saved.path).status_code == 401


def test_a_signature_must_be_of_this_body(flow, host_api):
    # The example in GitHub's "Validating webhook deliveries".
    signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    saved = flow(ECHO, auth="hmac", auth_secret="HOOK")
    headers = {"X-Hub-Signature-256": signature}

    def send(body):
        return saved.stranger.post(saved.path, content=body, headers=headers)

    assert send(b"Hello, World!").status_code == 503
    ok(host_api.put("/api/v1/flows/secrets/HOOK/", json={"value": "It's a Secret to Everybody"}))
    assert ok(send(b"Hello, World!")) == "Hello, World!"
    assert send(b"Hello, World?").status_code == 401


def test_a_signed_flow_takes_nothing_from_the_unsigned_query(flow):
    saved = flow(ECHO, auth="hmac", inputs={"side": {"default": "buy"}})
    signature = hmac.new(saved.shown["key"].encode(), b"{}", hashlib.sha256).hexdigest()
    headers = {"X-Hub-Signature-256": signature}
    response = saved.stranger.post(f"{saved.path}?side=sell", content=b"{}", headers=headers)
    assert ok(response) == {"side": "buy"}


def test_an_internal_flow_needs_its_owners_token(flow, host_api):
    saved = flow(script("7"), scope="internal")
    other = http_client(Token.issue(hosts.find_or_create("other")))
    assert [each.get(saved.path).status_code for each in (saved.stranger, other)] == [401, 401]
    assert saved.stranger.get(f"/flows/public/{saved.slug}/").status_code == 404
    response = host_api.get(saved.path)
    assert ok(response) == 7
    result = f"/flows/runs/{response.headers['X-Run-Id']}/"
    assert (other.get(result).status_code, ok(host_api.get(result))) == (401, 7)


def test_no_request_starts_a_scheduler_flow(flow, host_api):
    saved = flow(ECHO, scope="scheduler", schedule={"cron": "0 0 29 2 *"})
    assert host_api.post(saved.path).status_code == 403


def test_a_disabled_flow_or_host_starts_nothing(flow, host):
    assert flow(ECHO, enabled=False).call().status_code == 404
    saved = flow(ECHO)
    host.is_active = False
    host.save()
    assert saved.call().status_code == 404


def test_other_methods_are_refused(flow):
    saved = flow(ECHO, methods="post")
    response = saved.stranger.get(saved.path)
    assert (response.status_code, response.headers["Allow"]) == (405, "POST")


def test_a_failure_is_a_500_that_names_the_step(flow):
    saved = flow(script("1"), script("a = 1\na / 0", id="ratio"))
    failure = saved.failure()
    assert (failure["step"], failure["run_id"]) == ("ratio", saved.run()["id"])
    assert failure["detail"].startswith("ratio: Line 2: ZeroDivisionError")


def test_a_reply_that_cannot_be_made_is_a_failure(flow):
    for reply in ({"body": "${previous.total}"}, {"format": "csv"}, {"status": "${previous}"}):
        saved = flow(script("7"), reply=reply)
        assert (saved.failure()["step"], saved.run()["status"]) == ("reply", "failed")


def test_past_the_deadline_it_is_408_and_the_result_comes_later(flow):
    saved = flow(wait(0.5), script("'late'"), timeout=0.01)
    response = saved.call()
    assert (response.status_code, waits.count, waits.futures) == (408, 0, {})
    assert response.json()["run_id"] == saved.ended()[0]["id"]
    assert ok(saved.stranger.get(response.json()["result_url"])) == "late"


def test_a_flow_can_answer_at_once(flow):
    saved = flow(wait(1000), respond="at_once")
    response = saved.call()
    assert response.status_code == 202
    assert saved.stranger.get(response.headers["Location"]).status_code == 202


def test_an_interrupted_run_answers_its_caller(flow, meanwhile):
    saved = flow(wait(1000, id="pause"))
    failure = meanwhile(saved.failure)
    ok(saved.owner.delete(f"{saved.api}runs/{saved.until_waiting()['id']}/"))
    assert (failure.result()["code"], failure.result()["step"]) == ("interrupted", "pause")


@pytest.mark.parametrize("what", ["run", "flow"])
def test_a_run_that_was_ended_while_it_queued_takes_no_turn(flow, monkeypatch, what):
    saved, turns = flow(ECHO, respond="at_once"), []
    monkeypatch.setattr(orchestrator, "send", lambda run: None)
    monkeypatch.setattr(orchestrator, "FRESH_S", 0)
    monkeypatch.setattr(turn.Turn, "take", lambda self: turns.append(self.run.id))
    saved.call()
    (run,) = saved.runs()
    ok(saved.owner.delete(saved.api + (f"runs/{run['id']}/" if what == "run" else "")))
    turn.take_turn(run["id"])
    assert run["id"] not in turns


def test_deleting_a_flow_answers_its_callers(flow, meanwhile):
    saved = flow(wait(1000))
    failure = meanwhile(saved.failure)
    saved.until_waiting()
    ok(saved.owner.delete(saved.api))
    assert failure.result()["code"] == "interrupted"


def test_a_caller_who_disconnects_leaves_no_wait(flow):
    saved, sent = flow(wait(1000)), []
    scope = {"type": "http", "method": "GET", "path": saved.path, "query_string": b""}
    heard = asyncio.Queue()
    heard.put_nowait({"type": "http.request"})
    request = application()(scope | {"headers": [(b"host", b"localhost")]}, heard.get, sent.append)
    held = asyncio.run_coroutine_threadsafe(request, runtime.loop)
    saved.until_waiting()
    assert waits.count == 1
    runtime.loop.call_soon_threadsafe(heard.put_nowait, {"type": "http.disconnect"})
    held.result()
    assert (waits.count, waits.futures, sent) == (0, {}, [])


def test_a_large_result_is_read_from_its_row(flow):
    assert flow(script("'x' * 500_000")).output() == "x" * 500_000


def test_retries_under_one_key_share_one_run(flow, receiver, meanwhile):
    saved = flow({"type": "http", "url": receiver.url}, wait(0.2), script("run['id']"))
    replies = [meanwhile(saved.call, {"a": 1, "b": 2}, "k") for _ in range(10)]
    ids = {ok(each.result()) for each in replies} | {ok(saved.call({"b": 2, "a": 1}, "k"))}
    assert (len(ids), receiver.requests.qsize()) == (1, 1)
    assert saved.call({"a": 2}, "k").status_code == 409
    assert ok(saved.call({"a": 1, "b": 2}, "another")) not in ids


def test_the_key_may_come_from_the_body(flow):
    saved = flow(script("run['id']"), idempotency_key="${inputs.id}")
    assert saved.output({"id": 1}) == saved.output({"id": 1}) != saved.output({"id": 2})


def test_overload_is_429_or_503(flow, monkeypatch):
    saved = flow(ECHO, runs_a_minute=2)
    assert [saved.call().status_code for _ in range(3)] == [200, 200, 429]
    monkeypatch.setattr(limits, "HOST", limits.HOST._replace(unfinished_runs=1))
    saved = flow(wait(1000), respond="at_once")
    assert saved.call().status_code == 202
    holding._load.cache_clear()
    response = saved.call()
    assert (response.status_code, response.headers["Retry-After"]) == (503, "1")


def test_the_reply_has_the_declared_status_headers_and_format(flow):
    reply = {"status": 201, "headers": {"X-Count": "${previous}"}, "format": "text"}
    response = flow(script("2"), reply=reply | {"body": "<b>${previous}</b> ações"}).call()
    assert (response.status_code, response.headers["X-Count"]) == (201, "2")
    assert response.text == "<b>2</b> ações"
    assert response.headers["Content-Type"] == "text/plain; charset=utf-8"


def test_csv_keeps_text_as_text(flow):
    rows = [{"name": "=1+1", "gain": -2}, {"name": 'a,"b"', "gain": "-1.50", "more": None}]
    response = flow(ECHO, reply={"format": "csv"}).call(rows)
    assert response.text == 'name,gain,more\r\n\'=1+1,-2,\r\n"a,""b""",-1.50,\r\n'


def test_a_flow_cannot_touch_its_callers_session(host_api):
    for header in ("Set-Cookie", "Content-Type", "Location", "X-Accel-Redirect"):
        assert "not known here" in refusal(host_api, ECHO, reply={"headers": {header: "x"}})
    cookie = {"c": {"from": "header", "name": "cookie"}}
    assert "cannot read this header" in refusal(host_api, ECHO, inputs=cookie)


def test_a_run_keeps_the_version_that_it_began_with(flow, receiver):
    saved = flow({"type": "http", "url": receiver.url}, script("'old'"))
    changed = saved.document | {"steps": [script("'new'")]}

    def change_then_answer(request):
        ok(saved.owner.put(saved.api, json=changed))
        request.answer()

    receiver.respond = change_then_answer
    assert (saved.output(), saved.output()) == ("old", "new")
    assert [each["version"] for each in saved.runs()] == [2, 1]
