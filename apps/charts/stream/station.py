"""One feed's state, in the process that owns it.

DANGER: only the station's own thread touches it. Others hand it jobs, and it does no I/O but
`notify()`.
"""

import logging
import queue
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from apps.charts.live.courier import Courier
from apps.charts.stream.clerk import Chores, Clerk, Plan
from apps.charts.stream.link import Listener, Loader
from apps.charts.stream.publisher import Publisher
from apps.charts.tracks import Track
from apps.charts.triggers import Lookout
from apps.market.feeds.base import CLOSE, TIME, Feed, Past, Quote, trading_day
from apps.realtime.runtime import runtime

logger = logging.getLogger(__name__)

FRAME_S = 0.2
STOP_S = 5
MOST_HELD_QUOTES = 2000
REFILL_AT_MOST_EVERY_S = 30.0
LIKE_A_SPLIT = 0.2
RECHECK_A_SPLIT_S = 300.0


@dataclass
class Ticker:
    track: Track | None = None
    lookout: Lookout = field(default_factory=lambda: Lookout([]))
    problem: str = ""
    heard: Quote | None = None
    checked: Quote | None = None  # The last that the alerts met.
    delay_s: float = 0
    knows_today: bool = True  # Whether today's dividends and splits are in its track.
    # While its past is being fetched: quotes that wait for it, and those that did not need to.
    held: deque[Quote] = field(default_factory=lambda: deque(maxlen=MOST_HELD_QUOTES))
    meanwhile: deque[Quote] | None = None


class Station:
    def __init__(self, name: str, make_feed: Callable[[threading.Event], Feed]) -> None:
        self.name = name
        self.stopping, self.ended = threading.Event(), threading.Event()
        self.feed = make_feed(self.stopping)
        self.jobs: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self.clerk = Clerk(name, self.feed, self.later(self.adopt))
        self.listener = Listener(self.feed, self.later(self.hear), self.later(self.line_changed))
        self.loader = Loader(self.feed, self._loaded, self.later(self.load_failed))
        self.publisher, self.courier = Publisher(self), Courier()
        self.plan: Plan | None = None
        self.tickers: dict[str, Ticker] = {}
        self.state, self.problem = "connecting", ""
        self.refilled_at = -REFILL_AT_MOST_EVERY_S
        self.is_warm = False

    def later(self, job: Callable[..., object]) -> Callable[..., None]:
        """The same call, for other threads."""
        return lambda *args: self.jobs.put(partial(job, *args))

    def start(self) -> None:
        jobs: dict[str, Callable[[], None]] = {
            "station": self.run,
            "clerk": partial(self.clerk.run, self.ended),
            "listener": self.listener.run,
            "loader": self.loader.run,
        }
        self.threads = [runtime.spawn(job, f"{self.name}-{role}") for role, job in jobs.items()]

    def stop(self) -> None:
        """A call to the outside may outlast it, and then nobody hears its answer."""
        self.stopping.set()
        self.jobs.put(lambda: None)
        self.loader.ask([])
        wait(self.threads, STOP_S)

    def run(self) -> None:
        frame_at = 0.0
        while not self.stopping.is_set():
            try:
                with suppress(queue.Empty):
                    self.jobs.get(timeout=max(0, frame_at - time.monotonic()))()
                if time.monotonic() >= frame_at:
                    frame_at = time.monotonic() + FRAME_S
                    self.send_frames()
            except Exception:
                logger.exception("The %s feed failed at a job", self.name)
        self.ended.set()
        self.clerk.wake.set()

    def send_frames(self) -> None:
        today = trading_day(time.time())
        for ticker in self.tickers.values():
            if ticker.track:
                ticker.track.turn_to(today)
        if self.plan:
            self.publisher.send(self.plan)
            self.courier.send(self.plan.matches)

    def adopt(self, plan: Plan) -> None:
        self.plan, symbols = plan, plan.symbols
        for symbol in self.tickers.keys() - symbols:
            self.loader.forget(symbol)
        self.loader.ask([symbol for symbol in symbols if symbol not in self.tickers])
        self.tickers = {symbol: self.tickers.get(symbol) or Ticker() for symbol in symbols}
        self.listener.symbols = symbols
        for symbol, alerts in plan.alerts.items():
            ticker = self.tickers[symbol]
            ticker.lookout.replace(alerts)
            if symbol in plan.tracks:
                self._replace_track(ticker, plan.tracks[symbol])
            self._take_sides(ticker)
        plan.alerts, plan.tracks = {}, {}
        self._check_warmth()

    def hear(self, quotes: list[Quote]) -> None:
        for quote in quotes:
            ticker = self.tickers.get(quote.symbol)
            if not ticker or (
                ticker.heard and (quote.at < ticker.heard.at or quote == ticker.heard)
            ):
                continue
            ticker.heard, ticker.delay_s = quote, time.time() - quote.at
            track = ticker.track
            # A split shows first in the price. So a new day waits for its past, which tells.
            if track and not ticker.held and trading_day(quote.at) <= track.days.last[TIME]:
                self._take(ticker, quote)
            else:
                if track and not ticker.held:
                    self.loader.ask([quote.symbol])
                ticker.held.append(quote)

    def line_changed(self, problem: str) -> None:
        if self.state == "stale" and not problem:
            self._fill_the_gap()
        self.state, self.problem = "stale" if problem else "live", problem

    def load_failed(self, symbol: str, problem: str) -> None:
        if ticker := self.tickers.get(symbol):
            ticker.problem, track = problem, ticker.track
            if track and ticker.held and abs(ticker.held[0].price / track.price - 1) < LIKE_A_SPLIT:
                ticker.knows_today = False
                self._release(ticker)
            self._check_warmth()

    def _loaded(self, symbol: str, past: Past) -> None:
        self.clerk.add(Chores(pasts={symbol: past}))

    def _fill_the_gap(self) -> None:
        now = time.monotonic()
        if self.refilled_at <= now:
            self.refilled_at = max(now, self.refilled_at + REFILL_AT_MOST_EVERY_S)
            self.loader.ask(list(self.tickers), self.refilled_at - now)
        for ticker in self.tickers.values():
            ticker.meanwhile = ticker.meanwhile or deque(maxlen=MOST_HELD_QUOTES)

    def _replace_track(self, ticker: Ticker, track: Track) -> None:
        for quote in ticker.meanwhile or ():
            track.add_quote(quote)
        track.turn_to(trading_day(time.time()))
        ticker.track, ticker.problem, ticker.meanwhile = track, "", None
        self._doubt_a_split(ticker)
        ticker.knows_today = True
        self._release(ticker)

    def _release(self, ticker: Ticker) -> None:
        while ticker.held:
            self._take(ticker, ticker.held.popleft())

    def _take(self, ticker: Ticker, quote: Quote) -> None:
        track, lookout, price = ticker.track, ticker.lookout, quote.price
        assert track
        if trading_day(quote.at) < track.days.last[TIME]:
            return  # Of a day that is over, and perhaps of shares that no longer exist.
        if ticker.meanwhile is not None:
            ticker.meanwhile.append(quote)
        self._take_sides(ticker)
        before, ticker.checked = price_before(quote, ticker.checked, track), quote
        track.add_quote(quote)
        if ticker.knows_today:
            self.courier.note(quote, track)
        if self._doubt_a_split(ticker):
            self.loader.ask([quote.symbol], RECHECK_A_SPLIT_S)
        elif fired := lookout.look(track, before, price, price, price):
            self.clerk.add(Chores(fired=[(each, quote.at) for each in fired]))

    def _doubt_a_split(self, ticker: Ticker) -> bool:
        """Its alerts wait until the feed adjusts the history, or another day shows a true move."""
        is_in_doubt = bool(ticker.track and ticker.track.opened_like_a_split)
        if is_in_doubt or ticker.problem == "like_a_split":
            ticker.problem = "like_a_split" if is_in_doubt else ""
        return is_in_doubt

    def _take_sides(self, ticker: Ticker) -> None:
        track, lookout = ticker.track, ticker.lookout
        if track and lookout.unsided and (sided := lookout.take_sides(track, track.price)):
            self.clerk.add(Chores(sided=sided))

    def _check_warmth(self) -> None:
        self.is_warm = all(
            each.track or each.problem == "unknown_symbol" for each in self.tickers.values()
        )


def price_before(quote: Quote, last: Quote | None, track: Track) -> int:
    """Where the alerts last saw the price, in today's shares. New history may be further on."""
    if last is None:
        return track.price
    if trading_day(last.at) == (today := trading_day(quote.at)):
        return last.price
    return int(track.days.store[max(0, track.days.row_of(today) - 1), CLOSE])
