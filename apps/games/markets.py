"""The market data that a match plays on."""

import threading
from collections.abc import Callable
from weakref import WeakValueDictionary

from apps.engine.market import MarketData
from apps.engine.rules import FillTiming
from apps.games.blind import BlindMarket
from apps.games.models import Match
from apps.market import catalogue
from apps.market.cache import SizedCache

# The catalogue decides how long data stays in memory. This only spares the queries to find it.
_loaded: WeakValueDictionary[tuple[str, int], MarketData] = WeakValueDictionary()
_lock = threading.Lock()
_disguised = SizedCache[MarketData](catalogue.CACHE_BYTES // 2, lambda data: 2 * data.bars.nbytes)
_grown = SizedCache[MarketData](catalogue.CACHE_BYTES // 8, lambda data: 2 * data.bars.nbytes)

# For matches whose data is appended to: what adds that to the pinned history.
GROWING: dict[FillTiming, Callable[[Match, MarketData], MarketData]] = {}


def market_of(match: Match) -> MarketData:
    """It holds the future. Seats get only what the presenters take from it."""
    key = (match.code, match.data_revision)
    with _lock:
        market = _loaded.get(key)
    if market is None:
        if match.setup.rules.blind:
            market = _disguised.get(key, lambda: BlindMarket(_pinned(match), match.setup))
        elif grow := GROWING.get(match.setup.rules.fill_timing):
            market = _grown.get(key, lambda: grow(match, _pinned(match)))
        else:
            market = _pinned(match)
        with _lock:
            _loaded[key] = market
    return market


def _pinned(match: Match) -> MarketData:
    return catalogue.load(list(match.pins.values_list("series", flat=True)), match.setup.end)
