"""Takes a feed's quotes to the live matches that play on it, a batch each second."""

import time
from collections import defaultdict
from datetime import timedelta

from apps.charts.live.hook import HearTicks
from apps.charts.tracks import Track
from apps.engine.live import Tick
from apps.games import dispatch
from apps.market.feeds.base import OPEN, TIME, Quote, date_at
from apps.realtime.inbox import inbox

BATCH_S = 1.0
ACTIONS_SINCE = timedelta(days=90)  # As long as a server may have been off.


class Courier:
    """A batch that is lost costs nothing: its orders meet a later quote."""

    def __init__(self) -> None:
        self.wanted: set[str] = set()
        self.ticks: dict[str, list[Tick]] = defaultdict(list)
        self.send_at = 0.0

    def note(self, quote: Quote, track: Track) -> None:
        if quote.symbol in self.wanted and quote.at >= track.at:
            last, ticks = track.days.last, self.ticks[quote.symbol]
            since = date_at(last[TIME]) - ACTIONS_SINCE
            actions = tuple(each for each in track.actions if each.ex_date > since)
            bar = tuple(map(int, last[OPEN:]))
            ticks.append(Tick(quote.symbol, round(quote.at * 1000), bar, actions))  # type: ignore[arg-type]

    def send(self, matches: dict[int, list[str]]) -> None:
        self.wanted = {symbol for symbols in matches.values() for symbol in symbols}
        if not self.ticks or time.monotonic() < self.send_at:
            return
        noted, self.ticks, self.send_at = self.ticks, defaultdict(list), time.monotonic() + BATCH_S
        for match_id, symbols in matches.items():
            if ticks := [tick for symbol in symbols for tick in noted.get(symbol, ())]:
                ticks.sort(key=lambda tick: tick.at_ms)
                envelope = dispatch.seal(match_id, HearTicks(ticks))
                envelope.reply_to = ""
                inbox.post([dispatch.letter_to(None, envelope)])
