"""A match as its host and players reach it: through the API."""

from datetime import date

import numpy as np

from apps.engine.calendar import trading_days
from apps.engine.history import Asset, AssetKind, History
from apps.market import catalogue
from tests.clients import Socket, http_client

FIRST_DAY = date(2020, 1, 2)


def history(symbol, bars, *actions, first=FIRST_DAY, volume=1_000_000, kind=AssetKind.STOCK):
    """A bar is a close, or (open, high, low, close), in reais, on consecutive trading days."""
    rows = [bar if isinstance(bar, tuple) else (bar,) * 4 for bar in bars]
    prices = np.rint(np.array(rows).T * 1e6).astype(np.int64)
    days = trading_days(first, date(2060, 1, 1))[: len(rows)]
    return History(Asset(symbol, kind), days, *prices, np.full(len(rows), volume), actions)


def small_market(*histories, name="small"):
    """Stores them, and returns the fields of a match over all their days."""
    first, last = catalogue.playable_range(catalogue.save_market(name, histories))
    return {"market": name, "start": str(first), "end": str(last)}


def ok(response):
    assert response.is_success, (response.status_code, response.text)
    return response.json() if response.content else None


class Member:
    """`get` and `post` expect success and give the JSON. `send` gives the response."""

    def __init__(self, client, match_id):
        self.client, self.match_id = client, match_id

    @property
    def token(self):
        return self.client.headers["authorization"].removeprefix("Bearer ")

    def send(self, method, path="", body=None, key=None):
        headers = {"Idempotency-Key": key} if key else {}
        url = f"/api/v1/matches/{self.match_id}/{path}"
        return self.client.request(method, url, json=body, headers=headers)

    def get(self, path=""):
        return ok(self.send("GET", path))

    def rows(self, path):
        return self.get(path)["results"]

    def post(self, path, body=None, key=None):
        return ok(self.send("POST", path, body, key))

    def socket(self, query=""):
        return Socket(f"/ws/matches/{self.match_id}/{query}", self.token)


class Player(Member):
    def buy(self, symbol, quantity, **more):
        return self.post("orders/", order(symbol, "buy", quantity, **more))

    def sell(self, symbol, quantity, **more):
        return self.post("orders/", order(symbol, "sell", quantity, **more))


def order(symbol, side, quantity, **more):
    return {"symbol": symbol, "side": side, "quantity": quantity, "type": "market", **more}


class Table(Member):
    """The host's side. By default, 2020 on the practice market."""

    def __init__(self, host_api, url=None, **fields):
        defaults = {"name": "Class", "market": "practice", "start": "2020-01-02"}
        body = defaults | {"end": "2020-12-30", "cash": "10000.00"} | fields
        self.created, self.url = ok(host_api.post("/api/v1/matches/", json=body)), url
        self.id, self.code = self.created["id"], self.created["code"]
        super().__init__(host_api, self.id)

    def join(self, nickname="Player"):
        stranger = Member(http_client(url=self.url), self.id)
        seat = stranger.post("seats/", {"code": self.code, "nickname": nickname})
        player = Player(http_client(seat["token"], self.url), self.id)
        player.seat = seat
        return player

    def start(self):
        return self.post("start/")

    def step(self, days=1):
        return self.post("step/", {"days": days})

    def speed(self, days_per_second):
        return self.post("speed/", {"days_per_second": days_per_second})

    def stop(self):
        return self.post("stop/")


def started(host_api, *histories, rules=None, **fields):
    """A table and one player, on a market of these histories, with costs and taxes off."""
    rules = {"costs": False, "taxes": False} | (rules or {})
    table = Table(host_api, **small_market(*histories), rules=rules, **fields)
    player = table.join()
    table.start()
    return table, player
