"""A desk as its members reach it, on a feed that the test speaks for."""

import queue
import time

import numpy as np

from apps.charts.stream.service import Streams
from apps.market.feeds.base import DAY_S, Feed, FeedError, Past, Quote, trading_day
from apps.realtime.runtime import runtime
from tests.clients import PATIENCE_S, Socket, http_client
from tests.games.table import ok


def micros(reais):
    return round(reais * 1e6)


def past_of(closes, today=None, **more):
    """Flat bars on consecutive days, the last of which is today."""
    days = (today or trading_day(time.time())) - DAY_S * np.arange(len(closes))[::-1]
    prices = np.rint(np.array(closes) * 1e6)
    return Past(np.column_stack([days, *[prices] * 4, np.full(len(closes), 1000)]), **more)


class Script:
    """What the feed has to say. Its clock is the test's own, and stands at noon today."""

    def __init__(self):
        self.pasts, self.messages = {}, queue.SimpleQueue()
        self.at, self.volume = trading_day(time.time()) + 15 * 3600, 1_000_000

    def tick(self, symbol, *prices):
        for price in prices:
            self.at += 1
            self.messages.put([Quote(symbol, self.at, micros(price), self.volume)])

    def feed(self):
        script = self

        class Scripted(Feed):
            tells_actions = True

            def past(self, symbol):
                past = script.pasts.get(symbol, FeedError("unknown_symbol"))
                past = past() if callable(past) else past
                if isinstance(past, Exception):
                    raise past
                return past

            def connect(self):
                return self

            def subscribe(self, symbols):
                pass

            def receive(self, timeout_s):
                try:
                    message = script.messages.get(timeout=0.02)
                except queue.Empty:
                    return []
                if isinstance(message, Exception):
                    raise message
                return message

            def close(self):
                pass

        return Scripted


class Sitter:
    def __init__(self, client, desk_id, url=None):
        self.client, self.id, self.url = client, desk_id, url

    def send(self, method, path="", body=None, **headers):
        headers["X-CSRFToken"] = self.client.cookies.get("csrftoken", "")
        url = f"/api/v1/desks/{self.id}/{path}"
        return self.client.request(method, url, json=body, headers=headers)

    def get(self, path=""):
        return ok(self.send("GET", path))

    def rows(self, path):
        return self.get(path)["results"]

    def post(self, path, body):
        return ok(self.send("POST", path, body))

    def socket(self):
        cookies = "; ".join(f"{name}={value}" for name, value in self.client.cookies.items())
        token = self.client.headers.get("authorization", "").removeprefix("Bearer ")
        return Socket(f"/ws/desks/{self.id}/", token, {"cookie": cookies})


class Owner(Sitter):
    def __init__(self, host_api, symbols="", url=None, **fields):
        created = ok(host_api.post("/api/v1/desks/", json={"name": "Desk", **fields}))
        super().__init__(host_api, created["id"], url)
        if symbols:
            self.post("watchlist/", {"symbols": symbols})

    def invite_path(self):
        page = self.client.get(f"/desk/{self.id}/").text
        return "/desk/join/" + page.split("/desk/join/")[1].split('"')[0]

    def invite(self, nickname):
        client, path = http_client(url=self.url), self.invite_path()
        client.get(path)
        form = {"nickname": nickname, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
        assert client.post(path, data=form).status_code == 302
        return Sitter(client, self.id, self.url)

    def warm(self):
        """Returns an open socket once every symbol has a price or a problem."""
        socket, wanted = self.socket(), self.get()["watchlist"]
        while True:
            response = self.send("GET", "watchlist/")
            rows = response.json().get("results", [])
            if [row["symbol"] for row in rows if row["price"] or row["problem"]] == wanted:
                return socket
            socket.receive()

    def alert(self, symbol, **fields):
        """Returns once the feed watches it."""
        made = self.post("alerts/", {"symbol": symbol, **fields})
        until_watched(made)
        return made


def station():
    streams = next(each for each in runtime.services if isinstance(each, Streams))
    return next(iter(streams.stations.values()))


def until_watched(alert):
    def is_watched():
        armed = station().tickers[alert["symbol"]].lookout.alerts
        return (alert["id"], alert["version"]) in {(e.alert.pk, e.alert.version) for e in armed}

    eventually(is_watched)


def eventually(holds):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := holds()):
        assert time.monotonic() < deadline
        runtime.stopping.wait(0.005)
    return found


def until_price(socket, symbol, price):
    def has_it(message):
        return any(
            row["symbol"] == symbol and float(row["price"] or 0) == price for row in message["data"]
        )

    return socket.until("prices", has_it)
