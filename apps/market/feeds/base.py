"""What every feed gives. Prices are micros, and times are seconds since 1970."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, ClassVar, NamedTuple, Protocol
from zoneinfo import ZoneInfo

import numpy as np

from apps.engine.history import Action, Asset
from apps.engine.money import PRICE_SCALE
from apps.market.quotes import Floats
from apps.market.symbols import IBOVESPA, describe_asset, is_b3_ticker

BRASILIA = ZoneInfo("America/Sao_Paulo")
MINUTE_S, DAY_S = 60, 86_400
SUMMER_OFFSET_S = -2 * 3600  # Brasília's, until 2019.
YEARS_OF_DAYS, DAYS_OF_MINUTES = 10, 7
LARGEST_PRICE = 10**8
EPOCH = date(1970, 1, 1).toordinal()

# The columns of a table of bars. A day's time is its date's midnight in UTC.
TIME, OPEN, HIGH, LOW, CLOSE, VOLUME = range(6)
PRICES = slice(OPEN, VOLUME)


class FeedError(Exception):
    """It holds only a code, so that no address or token can reach a log or a page through it."""

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.code = code


class Quote(NamedTuple):
    symbol: str
    at: float  # When the exchange says that it traded.
    price: int
    day_volume: int = 0


@dataclass(frozen=True, slots=True)
class Past:
    """Adjusted for splits, as of now. The last day and the last minute may be unfinished."""

    days: Floats
    minutes: Floats = field(default_factory=lambda: np.empty((0, 6)))
    name: str = ""
    at: float = 0  # The time of the last trade in it.
    actions: tuple[Action, ...] = ()  # Payouts are for one of today's shares.


class Connection(Protocol):
    def subscribe(self, symbols: list[str]) -> None:
        """All the symbols that are wanted from now on."""

    def receive(self, timeout_s: float) -> list[Quote]:
        """Raises once the connection is lost."""

    def close(self) -> None: ...


class Feed:
    """`past` is called from one thread, and the rest from another."""

    starters: ClassVar[tuple[str, ...]] = ()  # A new desk's watchlist.
    tells_actions: ClassVar[bool] = False  # Dividends and splits, without which no match is fair.

    def __init__(self, stopping: threading.Event) -> None:
        self.stopping = stopping

    @staticmethod
    def asset(symbol: str, name: str) -> Asset | None:
        """As a match knows it. None for what is not traded on B3."""
        is_on_b3 = symbol == IBOVESPA or is_b3_ticker(symbol)
        return describe_asset(symbol, None, name) if is_on_b3 else None

    def past(self, symbol: str) -> Past:
        raise NotImplementedError

    def connect(self) -> Connection:
        raise NotImplementedError

    def expires_at(self) -> float | None:
        """When someone must sign in again."""
        return None

    def pause(self, seconds: float) -> None:
        if self.stopping.wait(seconds):
            raise FeedError("stopped")


def day_time(day: date) -> int:
    return (day.toordinal() - EPOCH) * DAY_S


def date_at(time_of_day: float) -> date:
    return date.fromordinal(EPOCH + int(time_of_day // DAY_S))


def trading_day(at: float) -> int:
    """The day's bar that a moment belongs to. Brasília's date holds New York's session too."""
    return day_time(datetime.fromtimestamp(at, BRASILIA).date())


def quote_of(symbol: str, at: float, price: Any, day_volume: Any) -> list[Quote]:
    """Nothing for a price that is missing or absurd."""
    if not isinstance(price, int | float) or not 0.0001 <= price < LARGEST_PRICE:
        return []
    return [Quote(symbol, at, int(_micros(price)), int(day_volume or 0))]


def days_table(stamps: Sequence[float], columns: Any) -> Floats:
    """Older days' stamps are midnights or openings, for which summer time's offset always does."""
    times = (np.array(stamps, float) + SUMMER_OFFSET_S) // DAY_S * DAY_S
    times[-1:] = [trading_day(stamp) for stamp in stamps[-1:]]
    return _table(times, columns)


def minutes_table(stamps: Sequence[float], columns: Any) -> Floats:
    return _table(np.array(stamps) // MINUTE_S * MINUTE_S, columns)


def _table(times: Any, columns: Any) -> Floats:
    """From columns that may have holes. Of two bars with one time, the later counts."""
    table = np.nan_to_num(np.column_stack([times, *(np.array(each, float) for each in columns)]))
    table = table[table[:, CLOSE] > 0][::-1]
    table = table[np.unique(table[:, TIME], return_index=True)[1]]
    prices = table[:, PRICES]
    prices[:] = _micros(np.where(prices > 0, prices, table[:, CLOSE, None]))
    table[:, HIGH], table[:, LOW] = prices.max(axis=1), prices.min(axis=1)
    return table


def _micros(price: Any) -> Any:
    # Four places: Yahoo's prices are 32-bit floats, in which 30.05 is 30.049999.
    return np.rint(price * 10_000) * (PRICE_SCALE // 10_000)
