"""A web server on loopback that stands for a chat, ntfy or any other outside service."""

import queue
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.clients import PATIENCE_S


class Handler(BaseHTTPRequestHandler):
    def serve(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.put(self)
        with suppress(ConnectionError):
            self.server.respond(self)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def answer(self, status=200, body=b"{}", headers=None):
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json"} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


class Receiver(ThreadingHTTPServer):
    """Set `respond` to answer otherwise. A request has `command`, `path`, `headers` and `body`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.address}"
        self.requests = queue.Queue()
        self.respond = Handler.answer

    def next_request(self):
        return self.requests.get(timeout=PATIENCE_S)


@contextmanager
def receiving(settings):
    """Allows it as an admin would, through pytest-django's `settings`."""
    with Receiver() as receiver:
        settings.OUTBOUND_ALLOWED = [*settings.OUTBOUND_ALLOWED, receiver.address]
        threading.Thread(target=receiver.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield receiver
        finally:
            receiver.shutdown()
