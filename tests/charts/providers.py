"""Local servers that speak as Yahoo, brapi and Schwab do."""

import base64
import json
import queue
import threading
import time
from contextlib import contextmanager, suppress
from urllib.parse import parse_qs, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from apps.market.feeds.base import DAY_S, trading_day
from tests.clients import PATIENCE_S

NOON = trading_day(time.time()) + 15 * 3600


class Stream:
    """`heard` has what clients sent, each with its connection."""

    def __init__(self):
        self.heard = queue.Queue()

    def handle(self, connection):
        with suppress(ConnectionClosed):
            for message in connection:
                self.hear(connection, json.loads(message))

    def hear(self, connection, message):
        self.heard.put((connection, message))

    def until(self, holds):
        while not holds((found := self.heard.get(timeout=PATIENCE_S))[1]):
            pass
        return found[0]


@contextmanager
def streaming(stream):
    with serve(stream.handle, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        stream.url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}"
        yield stream


def query_of(request):
    return {name: values[0] for name, values in parse_qs(urlsplit(request.path).query).items()}


def reply(request, body, status=200):
    request.answer(status, json.dumps(body).encode())


class Yahoo(Stream):
    def __init__(self):
        super().__init__()
        self.minutes = {NOON - 60: 29.8}

    def respond(self, request):
        if "PETR4.SA" not in request.path:
            error = {"code": "Not Found", "description": "No data found, symbol may be delisted"}
            return reply(request, {"chart": {"result": None, "error": error}}, 404)
        days = {NOON - 2 * DAY_S: 29.0, NOON - DAY_S: None, NOON: self.minutes[max(self.minutes)]}
        bars = self.minutes if query_of(request)["interval"] == "1m" else days
        columns = {name: list(bars.values()) for name in ("open", "high", "low", "close")}
        result = {
            "meta": {"longName": "Petróleo Brasileiro", "regularMarketTime": max(self.minutes)},
            "timestamp": list(bars),
            "indicators": {"quote": [columns | {"volume": [100] * len(bars)}]},
        }
        return reply(request, {"chart": {"result": [result], "error": None}})

    def subscriber(self):
        return self.until(lambda message: "PETR4.SA" in message.get("subscribe", ()))

    def tick(self, connection, at, price, market_hours=1):
        from yfinance.pricing_pb2 import PricingData

        data = PricingData(id="PETR4.SA", price=price, time=at * 1000, market_hours=market_hours)
        text = base64.b64encode(data.SerializeToString()).decode()
        connection.send(json.dumps({"type": "pricing", "message": text}))


class Schwab(Stream):
    KEY, SECRET, CODE = "k" * 32, "app-secret-12345", "one-time-code@"

    def __init__(self):
        super().__init__()
        self.tokens = []

    def respond(self, request):
        if request.path == "/v1/oauth/token":
            return self.issue(request)
        if request.headers["Authorization"] != f"Bearer {self.tokens[-1]}":
            return reply(request, {}, 401)
        if "userPreference" in request.path:
            names = ("CustomerId", "CorrelId", "Channel", "FunctionId")
            info = {f"schwabClient{name}": name for name in names} | {"streamerSocketUrl": self.url}
            return reply(request, {"streamerInfo": [info]})
        candle = dict.fromkeys(("open", "high", "low", "close"), 200.0) | {"volume": 5}
        step = 60 if query_of(request)["frequencyType"] == "minute" else DAY_S
        candles = [candle | {"datetime": (NOON - back * step) * 1000} for back in (1, 0)]
        return reply(request, {"candles": candles, "empty": False})

    def issue(self, request):
        form = parse_qs(request.body.decode())
        basic = base64.b64encode(f"{self.KEY}:{self.SECRET}".encode()).decode()
        known = form.get("code") == [self.CODE] or form.get("refresh_token") == ["refresh-token"]
        if not known or request.headers["Authorization"] != f"Basic {basic}":
            return reply(request, {"error": f"Refused: {form}"}, 400)
        self.tokens.append(f"access-token-{len(self.tokens)}")
        tokens = {"access_token": self.tokens[-1], "refresh_token": "refresh-token"}
        return reply(request, tokens | {"id_token": "id-token", "expires_in": 1800})

    def hear(self, connection, message):
        for each in message["requests"]:
            is_denied = each["parameters"].get("Authorization", self.tokens[-1]) != self.tokens[-1]
            answer = {key: each[key] for key in ("service", "command")}
            connection.send(
                json.dumps({"response": [answer | {"content": {"code": 3 * is_denied}}]})
            )
            super().hear(connection, each)

    def subscriber(self):
        return self.until(lambda each: "AAPL" in each["parameters"].get("keys", ""))

    def send(self, connection, fields):
        data = {"service": "LEVELONE_EQUITIES", "content": [{"key": "AAPL", **fields}]}
        connection.send(json.dumps({"notify": [{"heartbeat": "1"}]}))
        connection.send(json.dumps({"data": [data]}))
