"""What a station tells pages: only where someone is looking, and only what changed."""

import time
from collections import defaultdict
from typing import TYPE_CHECKING, Any

import msgspec

from apps.charts.plots import Plot, watched
from apps.charts.stream.clerk import Plan, Screen
from apps.charts.tracks import MINUTE
from apps.engine.money import to_price
from apps.market.feeds.base import CLOSE
from apps.realtime.held import reply
from apps.realtime.inbox import inbox
from apps.realtime.notify import Event, notify
from apps.realtime.presence import presence

if TYPE_CHECKING:
    from apps.charts.stream.station import Station, Ticker

STATUS_EVERY_S = 5  # A page that hears none for a while knows that the feed has no owner.


class Sent:
    def __init__(self) -> None:
        self.rows: dict[str, object] = {}
        self.plots: dict[str, Plot] = {}
        self.status: dict[str, Any] = {}
        self.status_at = 0.0


class Publisher:
    def __init__(self, station: Station) -> None:
        self.station = station
        self.sent: dict[str, Sent] = defaultdict(Sent)

    def send(self, plan: Plan) -> None:
        for topic in self.sent.keys() - plan.screens.keys():
            del self.sent[topic]
        for topic, screen in plan.screens.items():
            keys = presence.keys(topic)
            if keys and not screen.match_id:
                self._send_status(screen, self.sent[topic])
                self._send_prices(screen, self.sent[topic], keys)
            elif minutes := {key for key in keys if watched(key)[1] == MINUTE}:
                self._send_prices(screen, self.sent[topic], minutes)  # Its worker sends the days.
            else:
                self.sent.pop(topic, None)

    def answer(self, question: dict[str, Any]) -> None:
        plan = self.station.plan
        screen = plan and plan.screens.get(question["topic"])
        found = getattr(self, f"_{question['about']}")(screen, question) if screen else "warming"
        said = {"problem": found} if isinstance(found, str) else {"body": found}
        inbox.post([reply(question["reply_to"], question["key"], **said)])

    def status(self) -> dict[str, Any]:
        station = self.station
        status = {"feed": station.name, "state": station.state, "problem": station.problem}
        return status | {"warm": station.is_warm, "expires_at": station.feed.expires_at()}

    def _quotes(self, screen: Screen, _question: dict[str, Any]) -> bytes:
        rows = [row(symbol, self.station.tickers[symbol]) for symbol in screen.symbols]
        return msgspec.json.encode({"results": rows, "status": self.status()})

    def _plot(self, screen: Screen, question: dict[str, Any]) -> bytes | str:
        symbol = question["symbol"]
        ticker = self.station.tickers.get(symbol)
        if not ticker or not ticker.track:
            self.station.loader.hurry(symbol)
            return (ticker and ticker.problem) or "warming"
        plot = Plot(ticker.track, question["interval"], screen.averages)
        return msgspec.json.encode({"symbol": symbol, **(plot.changes() or {})})

    def _pasts(self, screen: Screen, _question: dict[str, Any]) -> bytes | str:
        if not self.station.is_warm:
            return "warming"
        tracks = {symbol: self.station.tickers[symbol].track for symbol in screen.symbols}
        return msgspec.msgpack.encode(
            {name: (each.name, each.days.table.tobytes()) for name, each in tracks.items() if each}
        )

    def _send_status(self, screen: Screen, sent: Sent) -> None:
        status, now = self.status(), time.monotonic()
        if status != sent.status or now > sent.status_at + STATUS_EVERY_S:
            sent.status, sent.status_at = status, now
            notify(Event(screen.topic, "status"), status)

    def _send_prices(self, screen: Screen, sent: Sent, keys: set[str]) -> None:
        tickers = self.station.tickers
        listed = [] if screen.match_id else screen.symbols
        prints = {symbol: fingerprint(tickers[symbol]) for symbol in listed}
        rows = [row(name, tickers[name]) for name in prints if prints[name] != sent.rows.get(name)]
        plots = {key: self._follow(screen, key, sent.plots.get(key)) for key in keys}
        sent.rows, sent.plots = prints, {key: plot for key, plot in plots.items() if plot}
        parts = {
            key: {"symbol": watched(key)[0], **changes}
            for key, plot in sent.plots.items()
            if (changes := plot.changes())
        }
        if rows or parts:
            notify(Event(screen.topic, "prices"), rows, parts=parts)

    def _follow(self, screen: Screen, key: str, plot: Plot | None) -> Plot | None:
        symbol, interval = watched(key)
        track = self.station.tickers[symbol].track if symbol in screen.symbols else None
        if track is None:
            return None
        if not plot or plot.track is not track or plot.averages != screen.averages:
            plot = Plot(track, interval, screen.averages)
            plot.skip()
        return plot


def fingerprint(ticker: Ticker) -> object:
    return ticker.problem, ticker.track and (ticker.track.epoch, ticker.track.revision)


def row(symbol: str, ticker: Ticker) -> dict[str, Any]:
    found: dict[str, Any] = {"symbol": symbol, "problem": ticker.problem, "price": None}
    if track := ticker.track:
        before = track.days.table.item(max(0, track.days.count - 2), CLOSE)
        found |= {"name": track.name, "price": to_price(track.price), "at": track.at}
        found |= {"change": round(track.price / before - 1, 6), "delay_s": round(ticker.delay_s)}
    return found
