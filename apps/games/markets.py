"""The market data that a match plays on."""

import threading
from weakref import WeakValueDictionary

from apps.engine.market import MarketData
from apps.games.models import Match
from apps.market import catalogue

# The catalogue decides how long data stays in memory. This only spares the queries to find it.
_loaded: WeakValueDictionary[tuple[str, int], MarketData] = WeakValueDictionary()
_lock = threading.Lock()


def market_of(match: Match) -> MarketData:
    """It holds the future. Seats get only what the presenters take from it."""
    key = (match.code, match.data_revision)
    with _lock:
        market = _loaded.get(key)
    if market is None:
        market = catalogue.load(list(match.pins.values_list("series", flat=True)), match.setup.end)
        with _lock:
            _loaded[key] = market
    return market
