"""A feed's two lines to the outside, each in a thread: one for quotes and one for history.

DANGER: an error's text may hold an address or a token, so only its code or its type is told.
"""

import logging
import random
import threading
import time
from collections.abc import Callable
from contextlib import closing

from apps.market.feeds.base import Connection, Feed, FeedError, Past, Quote

logger = logging.getLogger(__name__)

FIRST_RETRY_S, LONGEST_RETRY_S = 1.0, 120
STEADY_S = 30  # A connection that lasted this long starts the back-off again.
POLL_S = 0.2
RETRY_UNKNOWN_S = 3600


def back_off_s(failures: int) -> float:
    longest = min(LONGEST_RETRY_S, FIRST_RETRY_S * 2 ** min(failures, 20))
    return random.uniform(longest / 2, longest)


def code_of(error: Exception, doing: str) -> str:
    code = error.code if isinstance(error, FeedError) else "unreachable"
    if code != "stopped":
        logger.warning("A feed failed while %s: %s (%s)", doing, code, type(error).__name__)
    return code


class Listener:
    """Keeps a connection up. `changed` is told of each new one (no problem) and each loss."""

    def __init__(
        self, feed: Feed, heard: Callable[[list[Quote]], None], changed: Callable[[str], None]
    ) -> None:
        self.feed, self.heard, self.changed = feed, heard, changed
        self.symbols: list[str] = []  # Other threads replace it, and never change it in place.

    def run(self) -> None:
        failures = 0
        while not self.feed.stopping.is_set():
            began = time.monotonic()
            try:
                with closing(self.feed.connect()) as connection:
                    self._listen(connection)
            except Exception as error:
                self.changed(code_of(error, "streaming"))
                failures = 0 if time.monotonic() - began > STEADY_S else failures
                self.feed.stopping.wait(back_off_s(failures))
                failures += 1

    def _listen(self, connection: Connection) -> None:
        subscribed = self.symbols
        connection.subscribe(subscribed)
        self.changed("")
        while not self.feed.stopping.is_set():
            if subscribed != self.symbols:
                connection.subscribe(subscribed := self.symbols)
            if quotes := connection.receive(POLL_S):
                self.heard(quotes)


class Loader:
    """Fetches the pasts that are asked for, one at a time, and retries those that fail."""

    def __init__(
        self, feed: Feed, loaded: Callable[[str, Past], None], failed: Callable[[str, str], None]
    ) -> None:
        self.feed, self.loaded, self.failed = feed, loaded, failed
        self.news = threading.Condition()
        self.due: dict[str, float] = {}
        self.failures: dict[str, int] = {}

    def ask(self, symbols: list[str], after_s: float = 0) -> None:
        with self.news:
            for symbol in symbols:
                self.due.setdefault(symbol, time.monotonic() + after_s)
            self.news.notify()

    def hurry(self, symbol: str) -> None:
        """Someone is looking at it."""
        with self.news:
            if symbol in self.due and symbol not in self.failures:
                self.due[symbol] = 0

    def forget(self, symbol: str) -> None:
        with self.news:
            self.due.pop(symbol, None)
            self.failures.pop(symbol, None)

    def run(self) -> None:
        while symbol := self._next():
            try:
                past = self.feed.past(symbol)
                if not len(past.days):
                    raise FeedError("unknown_symbol")
            except Exception as error:
                self._retry(symbol, code_of(error, f"loading {symbol}"))
            else:
                self.forget(symbol)
                self.loaded(symbol, past)

    def _retry(self, symbol: str, code: str) -> None:
        with self.news:
            failures = self.failures[symbol] = self.failures.get(symbol, -1) + 1
            if symbol in self.due:
                is_final = code in ("unknown_symbol", "plan", "credentials")
                wait_s = RETRY_UNKNOWN_S if is_final else back_off_s(failures)
                self.due[symbol] = time.monotonic() + wait_s
        self.failed(symbol, code)
        if code == "refused":  # That is about us, and not about the symbol.
            self.feed.stopping.wait(back_off_s(failures + 4))

    def _next(self) -> str:
        with self.news:
            while not self.feed.stopping.is_set():
                symbol = min(self.due, key=self.due.__getitem__, default="")
                wait_s = self.due[symbol] - time.monotonic() if symbol else None
                if wait_s is not None and wait_s <= 0:
                    return symbol
                self.news.wait(wait_s)
        return ""
