"""A local server that takes messages as ntfy does."""

import json
import queue
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.clients import PATIENCE_S


@contextmanager
def serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Ntfy:
    def __init__(self):
        self.received = queue.Queue()
        self.refusals = []  # Statuses for the next calls.
        self.answering = threading.Event()
        self.answering.set()

    def next(self):
        return self.received.get(timeout=PATIENCE_S)


@pytest.fixture
def ntfy_server(settings):
    """Send to its `address`, and read with `next()`."""
    ntfy = Ntfy()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            ntfy.answering.wait(PATIENCE_S)
            status = ntfy.refusals.pop(0) if ntfy.refusals else 200 if self.path == "/" else 404
            self.send_response(status)
            self.send_header("Content-Length", "0")
            self.end_headers()
            if status == 200:
                ntfy.received.put(json.loads(body))

        def log_message(self, *_):
            pass

    with serving(Handler) as url:
        settings.OUTBOUND_ALLOWED = [*settings.OUTBOUND_ALLOWED, url.removeprefix("http://")]
        ntfy.url, ntfy.address = url, f"{url}/desk-topic"
        yield ntfy
        ntfy.answering.set()
