"""Flows as their owners and callers reach them: over HTTP."""

import itertools
import threading
import time

from tests.clients import PATIENCE_S, http_client
from tests.games.table import ok

numbers = itertools.count(1)


def script(code, **more):
    return {"type": "script", "code": code, **more}


def wait(seconds, **more):
    return {"type": "wait", "seconds": seconds, **more}


def sql(query, **more):
    return {"type": "sql", "query": query, **more}


def command(name, given=None, **more):
    return {"type": "command", "command": name, "with": given, **more}


def eventually(look):
    """For what no request waits for. Gives the first thing that is true."""
    give_up = time.monotonic() + PATIENCE_S
    while not (found := look()):
        assert time.monotonic() < give_up
        threading.Event().wait(0.02)
    return found


class SavedFlow:
    """Open to anyone, and patient, unless its fields say otherwise."""

    def __init__(self, owner, *steps, url=None, **fields):
        self.owner, self.stranger = owner, http_client(url=url)
        self.document = document(*steps, **fields)
        self.shown = ok(owner.post("/api/v1/flows/", json=self.document))
        self.slug, self.id = self.shown["slug"], self.shown["id"]
        self.api = f"/api/v1/flows/{self.id}/"
        self.path = f"/flows/{self.shown['scope']}/{self.slug}/"

    def call(self, body=None, key=None):
        return self.stranger.post(self.path, json=body, headers={"Idempotency-Key": key or ""})

    def output(self, body=None):
        return ok(self.call(body))

    def failure(self, body=None):
        response = self.call(body)
        assert response.status_code == 500, response.text
        return response.json()

    def runs(self):
        return ok(self.owner.get(f"{self.api}runs/"))["results"]

    def run(self, id=None):
        """By default, the first."""
        return ok(self.owner.get(f"{self.api}runs/{id or self.runs()[-1]['id']}/"))

    def ended(self, count=1):
        """Waits for that many runs to end, and gives them in order."""
        eventually(lambda: sum(each["ms"] is not None for each in self.runs()) >= count)
        return [self.run(each["id"]) for each in reversed(self.runs())]

    def until_waiting(self):
        return eventually(lambda: [each for each in self.runs() if each["status"] == "waiting"])[-1]


def document(*steps, **fields):
    defaults = {"slug": f"flow-{next(numbers)}", "scope": "public", "auth": "open", "timeout": 50}
    return defaults | {"steps": list(steps)} | fields


def refusal(owner, *steps, **fields):
    response = owner.post("/api/v1/flows/", json=document(*steps, **fields))
    assert response.status_code == 400, response.text
    return response.json()["detail"]
