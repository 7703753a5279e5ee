import asyncio
import threading

import httpx
import pytest

from apps.realtime.held import ask, reply, waits
from apps.realtime.inbox import inbox
from apps.realtime.runtime import REQUEST_THREADS
from tests.clients import ORIGIN, application, http_client

pytestmark = pytest.mark.urls("tests.realtime.urls")


async def until_held(count):
    while waits.count != count:  # noqa: ASYNC110
        await asyncio.sleep(0)


def test_a_reply_sent_before_the_view_is_done_is_not_lost(live):
    response = http_client().get("/wait/a/?echo=hi")
    assert response.json() == {"got": "hi"}
    assert "Content-Security-Policy" in response.headers


def test_the_deadline_answers_and_removes_the_entry(live):
    assert http_client().get("/wait/a/?timeout=0").status_code == 408
    assert not waits.futures


def test_held_requests_take_no_threads(live):
    async def hold_many():
        client = httpx.AsyncClient(transport=httpx.ASGITransport(application()), base_url=ORIGIN)
        before = threading.active_count()
        requests = asyncio.gather(*(client.get(f"/wait/{key}/") for key in range(150)))
        await until_held(150)
        grown = threading.active_count() - before
        await inbox.send(*(reply(inbox.name, str(key), text=key) for key in range(150)))
        return grown, [response.json()["got"] for response in await requests]

    grown, answers = live.wait_for(hold_many())
    assert grown <= REQUEST_THREADS
    assert answers == list(range(150))


def test_a_caller_who_disconnects_leaves_nothing_behind(live):
    async def call_and_leave():
        incoming = asyncio.Queue()
        incoming.put_nowait({"type": "http.request"})
        scope = {"type": "http", "method": "GET", "path": "/wait/a/"}
        scope["headers"] = [(b"host", b"localhost")]
        request = asyncio.create_task(application()(scope, incoming.get, None))
        await until_held(1)
        incoming.put_nowait({"type": "http.disconnect"})
        await request

    live.wait_for(call_and_leave())
    assert not waits.futures


def test_stopping_answers_what_is_still_held(live):
    async def hold_and_stop():
        client = httpx.AsyncClient(transport=httpx.ASGITransport(application()), base_url=ORIGIN)
        request = asyncio.create_task(client.get("/wait/a/"))
        await until_held(1)
        await live.stop()
        return await request

    assert live.wait_for(hold_and_stop()).status_code == 408


def test_status_tells_the_loop_lag(live):
    status = http_client().get("/api/status").json()
    assert status["loop_lag_ms"]["worst"] >= status["loop_lag_ms"]["last"] >= 0
    assert status["warm"]["matches"] is True


def test_a_letter_that_went_despite_an_error_still_gets_its_reply(live, monkeypatch):
    send = inbox.send

    async def send_and_fail(*letters):
        await send(*letters)
        raise ConnectionError

    monkeypatch.setattr(inbox, "send", send_and_fail)
    answer = live.pool.submit(ask, "a", reply(inbox.name, "a", filled=True), 30).result()
    assert answer["filled"] is True
