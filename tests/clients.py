"""Blocking clients that reach the real ASGI application, held requests and sockets included."""

import asyncio
import json
import queue
from functools import cache

import httpx

from apps.realtime.application import Application
from apps.realtime.runtime import runtime

PATIENCE_S = 60  # Only ends a test that would otherwise hang.
ORIGIN = "http://localhost"

application = cache(Application)


class LoopTransport(httpx.BaseTransport):
    def handle_request(self, request):
        async def exchange():
            sent = httpx.Request(
                request.method, request.url, headers=request.headers, content=request.read()
            )
            response = await httpx.ASGITransport(application()).handle_async_request(sent)
            content = await response.aread()
            return httpx.Response(response.status_code, headers=response.headers, content=content)

        return runtime.wait_for(exchange())


def http_client(token=None, url=None):
    """Keeps cookies, as a browser does. With a `url` it calls a server in another process."""
    return httpx.Client(
        base_url=url or ORIGIN,
        transport=None if url else LoopTransport(),
        headers={"Accept-Language": "en"} | ({"Authorization": f"Bearer {token}"} if token else {}),
        timeout=PATIENCE_S,
        trust_env=False,
    )


class SocketClosed(Exception):
    @property
    def code(self):
        return self.args[0]


class Socket:
    """Raises SocketClosed if it is refused. `heard` keeps every message that was read."""

    def __init__(self, path, token=None, headers=None):
        headers = {"host": "localhost"} | (headers or {})
        if token:
            headers["authorization"] = f"Bearer {token}"
        path, _, query = path.partition("?")
        self.scope = {
            "type": "websocket",
            "path": path,
            "query_string": query.encode(),
            "headers": [(name.encode(), value.encode()) for name, value in headers.items()],
        }
        self.incoming, self.outgoing, self.heard = queue.Queue(), asyncio.Queue(), []
        self.running = asyncio.run_coroutine_threadsafe(self._run(), runtime.loop)
        self.until("hello")

    async def _run(self):
        async def send(message):
            self.incoming.put(message)
            if message["type"] == "websocket.close":
                self.outgoing.put_nowait({"type": "websocket.disconnect", "code": 1000})

        self.outgoing.put_nowait({"type": "websocket.connect"})
        await application()(self.scope, self.outgoing.get, send)

    def send(self, data):
        message = {"type": "websocket.receive", "text": json.dumps(data)}
        runtime.loop.call_soon_threadsafe(self.outgoing.put_nowait, message)

    def receive(self):
        while (message := self.incoming.get(timeout=PATIENCE_S))["type"] != "websocket.send":
            if message["type"] == "websocket.close":
                raise SocketClosed(message.get("code"))
        self.heard.append(json.loads(message["text"]))
        if self.heard[-1]["event"] == "ping":
            self.send({"pong": True})
        return self.heard[-1]

    def until(self, event, where=lambda message: True):
        while True:
            message = self.receive()
            if message["event"] == event and where(message):
                return message

    def close(self):
        message = {"type": "websocket.disconnect", "code": 1000}
        runtime.loop.call_soon_threadsafe(self.outgoing.put_nowait, message)
        self.running.result(PATIENCE_S)


def in_thread(job, *args):
    """Runs code that notifies or posts the way a view would: on a thread tied to the loop."""
    return runtime.pool.submit(job, *args).result(PATIENCE_S)
