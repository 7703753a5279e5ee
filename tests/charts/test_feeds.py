"""Each feed through its real client library, against a local server, up to a desk's socket."""

import json
import logging
import sqlite3
import threading
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
import requests
import schwabdev
from django.core.management import CommandError, call_command

from apps.charts.stream import link
from apps.market.feeds import brapi, replay, schwab, yahoo
from apps.market.feeds.base import CLOSE, DAY_S, HIGH, LOW, OPEN, TIME, VOLUME, FeedError
from tests.charts.desk import Owner, station, until_price
from tests.charts.providers import NOON, Schwab, Yahoo, query_of, reply, streaming
from tests.games.table import ok
from tests.receiver import receiving
from tests.shared_data import DATA, needs_data

REPLIES = DATA / "replies"


@pytest.fixture
def web(settings, impatient, caplog):
    caplog.set_level(logging.INFO)
    with receiving(settings) as receiver:
        yield receiver


@pytest.fixture
def at_yahoo(web, settings, monkeypatch):
    monkeypatch.setattr(yahoo, "REQUEST_EVERY_S", 0)
    with streaming(Yahoo()) as server:
        web.respond, settings.YAHOO_STREAM_URL = server.respond, server.url
        settings.MARKET_SERVICES = settings.MARKET_SERVICES | {"yahoo": web.url}
        yield server


@pytest.fixture
def at_schwab(web, settings, monkeypatch, tmp_path):
    def post(url, **options):  # schwabdev has the address of its tokens written in.
        return requests.request(
            "POST", url.replace("https://api.schwabapi.com", web.url), **options
        )

    monkeypatch.setattr(requests, "post", post)
    monkeypatch.setattr(schwabdev.Client, "_base_api_url", web.url)
    monkeypatch.setenv("HOME", str(tmp_path))
    settings.SCHWAB_APP_KEY, settings.SCHWAB_APP_SECRET = Schwab.KEY, Schwab.SECRET
    with streaming(Schwab()) as server:
        web.respond = server.respond
        yield server
    (settings.HOME / "schwab.sqlite3").unlink(missing_ok=True)


def until_state(socket, state):
    return socket.until("status", lambda message: message["data"]["state"] == state)["data"]


def sign_in(monkeypatch, code=Schwab.CODE):
    monkeypatch.setattr("builtins.input", lambda _: f"https://127.0.0.1/?code={code}&session=1")
    call_command("schwab_sign_in")


def age_tokens(settings, **ages):
    with closing(sqlite3.connect(settings.HOME / "schwab.sqlite3")) as tokens, tokens:
        for kind, age in ages.items():
            issued = (datetime.now(UTC) - age).isoformat()
            tokens.execute(f"UPDATE schwabdev SET {kind}_token_issued = ?", [issued])


def test_when_yahoo_closes_the_stream_the_desk_goes_stale_and_recovers(at_yahoo, host_api):
    desk = Owner(host_api, feed="yahoo")
    socket, connection = desk.warm(), at_yahoo.subscriber()
    assert {row["symbol"]: row["problem"] for row in desk.rows("watchlist/")}[
        "VALE3"
    ] == "unknown_symbol"
    at_yahoo.tick(connection, NOON, 99, market_hours=0)
    for second, price in enumerate([29.9, 30.05, 29.95]):
        at_yahoo.tick(connection, NOON + second, price)
    until_price(socket, "PETR4", 29.95)
    assert desk.get("plot/?symbol=PETR4")["columns"]["high"] == [29, 30.05]

    at_yahoo.minutes |= {NOON: 29.95, NOON + 60: 31.0}  # What the desk is about to miss.
    connection.close()
    connection = at_yahoo.subscriber()
    until_price(socket, "PETR4", 31)
    assert "stale" in [each["data"]["state"] for each in socket.heard if each["event"] == "status"]
    at_yahoo.tick(connection, NOON + 120, 31.5)
    until_price(socket, "PETR4", 31.5)
    assert desk.get("plot/?symbol=PETR4&interval=1m")["columns"]["close"] == [29.8, 29.95, 31, 31.5]


@needs_data
def test_a_recorded_reply_of_yahoos_gives_its_bars_and_actions(at_yahoo, web):
    file = REPLIES / "yahoo_chart/chart-AAPL-2020-08-31-to-2020-11-07.json"
    body = json.loads(file.read_text())["response"]["bodyJson"]
    web.respond = lambda request: reply(request, body)
    past = yahoo.YahooFeed(threading.Event()).past("AAPL")
    assert past.days[0, TIME] == datetime(2020, 8, 31, tzinfo=UTC).timestamp()
    assert past.days[0, CLOSE] == 129_040_000
    found = [(str(e.ex_date), e.share_ratio, float(e.per_share)) for e in past.actions]
    assert found == [("2020-08-31", (4, 1), 0), ("2020-11-06", (1, 1), 0.205)]


def test_brapi_is_asked_in_turn_and_its_token_shows_nowhere(
    web, settings, monkeypatch, host_api, caplog
):
    settings.BRAPI_URL, settings.BRAPI_TOKEN, settings.BRAPI_SECONDS = web.url, "secret-token", 0.01
    monkeypatch.setattr(brapi, "is_trading_time", lambda: True)
    late = datetime.now(UTC) - timedelta(minutes=30)

    def respond(request):
        if request.headers["Authorization"] != "Bearer secret-token" or "MGLU3" in request.path:
            return reply(request, {"error": True, "message": "secret-token is not valid"}, 401)
        price = 30 if query_of(request) else 31
        quote = {"regularMarketPrice": price, "regularMarketTime": late.isoformat()}
        old = [{"date": int(late.timestamp()) - DAY_S, "close": 25}]
        return reply(request, {"results": [quote | {"historicalDataPrice": old}]})

    web.respond = respond
    desk = Owner(host_api, feed="brapi")
    socket = desk.warm()
    while (rows := desk.get("watchlist/"))["results"][0]["price"] != "31.00":
        socket.receive()
    petr4, *_, mglu3 = rows["results"]
    assert (petr4["change"], petr4["delay_s"] // 600, mglu3["problem"]) == (0.24, 3, "credentials")
    assert rows["status"]["state"] == "live"  # One symbol's trouble is not the feed's.
    assert "secret-token" not in f"{caplog.text} {rows} {host_api.get(f'/desk/{desk.id}/').text}"


@needs_data
@pytest.mark.parametrize(
    ("file", "close"), [("HGLG11_result_item.json", 158.99), ("brapi-petr4.json", 49.77)]
)
def test_brapis_recorded_replies_are_read(web, settings, file, close):
    body = json.loads((REPLIES / "brapi" / file).read_text())
    settings.BRAPI_URL = web.url
    web.respond = lambda request: reply(request, body if "results" in body else {"results": [body]})
    days = brapi.BrapiFeed(threading.Event()).past("ANY3").days
    assert days[-1, CLOSE] == close * 1e6
    assert (np.diff(days[:, TIME]) > 0).all()


def test_schwab_waits_for_a_sign_in_streams_and_renews_its_token(
    at_schwab, host_api, monkeypatch, settings, caplog
):
    desk = Owner(host_api, feed="schwab")
    socket = desk.socket()
    assert until_state(socket, "stale")["problem"] == "sign_in"
    with pytest.raises(CommandError, match="did not take"):
        sign_in(monkeypatch, "wrong-code")
    sign_in(monkeypatch)
    connection = at_schwab.subscriber()
    at_schwab.send(connection, {"8": 100, "29": 201.5, "36": (NOON + 1) * 1000})
    at_schwab.send(connection, {"29": 202.25})  # Only what changed.
    until_price(socket, "AAPL", 202.25)

    age_tokens(settings, access=timedelta(minutes=30))
    connection.send(json.dumps({"notify": [{"service": "ADMIN", "content": {"code": 30}}]}))
    at_schwab.send(at_schwab.subscriber(), {"29": 203, "36": (NOON + 2) * 1000})
    until_price(socket, "AAPL", 203)
    assert len(at_schwab.tokens) == 2
    shown = f"{caplog.text} {socket.heard} {host_api.get(f'/desk/{desk.id}/').text}"
    shown += (settings.HOME / "schwab.sqlite3").read_bytes().decode("latin-1")
    for secret in (Schwab.KEY, Schwab.SECRET, "access-token", "refresh-token", "wrong-code"):
        assert secret not in shown


def test_the_owner_is_warned_once_before_schwabs_sign_in_ends(
    at_schwab, ntfy_server, host_api, monkeypatch, settings
):
    sign_in(monkeypatch)
    age_tokens(settings, refresh=timedelta(days=6, hours=12))
    desk = Owner(host_api)
    ok(desk.send("PUT", "notifications/", {"address": ntfy_server.address}))
    ok(desk.send("PATCH", "", {"feed": "schwab"}))
    desk.warm()
    assert "Schwab" in [ntfy_server.next() for _ in range(2)][1]["title"]
    assert 10 < (desk.get("watchlist/")["status"]["expires_at"] - time.time()) / 3600 < 12
    desk.alert("AAPL", above="300")
    ok(desk.send("PUT", "notifications/", {"address": ntfy_server.address}))
    assert ntfy_server.next()["title"] == "Pregão"

    sign_in(monkeypatch)
    station().feed.signed_in()
    assert station().feed.expires_at() > time.time() + 6 * DAY_S


def test_an_ended_sign_in_asks_for_another(at_schwab, monkeypatch, settings):
    sign_in(monkeypatch)
    age_tokens(settings, refresh=timedelta(days=7))
    with pytest.raises(FeedError, match="sign_in"):
        schwab.SchwabFeed(threading.Event()).connect()


def test_back_off_doubles_up_to_two_minutes():
    for failures, longest in ((0, 1), (1, 2), (4, 16), (7, 120), (10_000, 120)):
        assert longest / 2 <= link.back_off_s(failures) <= longest


def test_the_replay_tells_no_future_and_never_changes_its_past(monkeypatch):
    feed = replay.ReplayFeed(threading.Event())
    monkeypatch.setattr(replay, "now", lambda: NOON + 30)
    earlier, connection = feed.past("ILEN"), feed.connect()
    connection.subscribe(["ILEN", "PETR4"])
    assert [(each.at, each.price) for each in connection.receive(0)] == [
        (NOON + 30, earlier.days[-1, CLOSE])
    ]
    monkeypatch.setattr(replay, "now", lambda: NOON + 2 * DAY_S)
    later = feed.past("ILEN")
    assert earlier.minutes[-1, TIME] == NOON
    assert (later.days[:-3] == earlier.days[:-1]).all()
    day = later.minutes[(later.minutes[:, TIME] - NOON + 12 * 3600) // DAY_S == 0]
    whole = [
        day[0, OPEN],
        day[:, HIGH].max(),
        day[:, LOW].min(),
        day[-1, CLOSE],
        day[:, VOLUME].sum(),
    ]
    assert whole == later.days[-3, OPEN:].tolist()
