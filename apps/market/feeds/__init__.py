"""Live prices. A feed tells a symbol's past, and then its quotes as they come."""

from importlib import import_module

from django.conf import settings
from django.utils.translation import gettext_lazy

from apps.market.feeds.base import Feed

REPLAY = "replay"
NAMES = {
    REPLAY: gettext_lazy("Replay (fictional companies, offline)"),
    "yahoo": "Yahoo Finance",
    "brapi": "brapi",
    "schwab": "Schwab",
}


def offered() -> list[str]:
    """Those that this server is set up for."""
    ready = {
        REPLAY: True,
        "yahoo": settings.MARKET_SERVICES["yahoo"] and settings.YAHOO_STREAM_URL,
        "brapi": settings.BRAPI_URL,
        "schwab": settings.SCHWAB_APP_KEY,
    }
    return [name for name in NAMES if ready[name]]


def kind_of(name: str) -> type[Feed]:
    """Imported on first use, since most servers use one feed or none."""
    return getattr(import_module(f"{__name__}.{name}"), f"{name.title()}Feed")
