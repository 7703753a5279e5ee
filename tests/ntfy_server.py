"""A local server that takes messages as ntfy does."""

import json
import queue
import threading

import pytest

from tests.clients import PATIENCE_S
from tests.receiver import receiving


class Ntfy:
    def __init__(self, url):
        self.url, self.address = url, f"{url}/desk-topic"
        self.received = queue.Queue()
        self.refusals = []  # Statuses for the next calls.
        self.answering = threading.Event()
        self.answering.set()

    def respond(self, request):
        self.answering.wait(PATIENCE_S)
        status = self.refusals.pop(0) if self.refusals else 200 if request.path == "/" else 404
        if status == 200:
            self.received.put(json.loads(request.body))
        request.answer(status)

    def next(self):
        return self.received.get(timeout=PATIENCE_S)


@pytest.fixture
def ntfy_server(settings):
    """Send to its `address`, and read with `next()`."""
    with receiving(settings) as receiver:
        ntfy = Ntfy(receiver.url)
        receiver.respond = ntfy.respond
        yield ntfy
        ntfy.answering.set()
