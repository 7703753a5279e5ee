"""What sources say, as they say it: floats, in any state of adjustment."""

from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from enum import IntEnum, StrEnum
from fractions import Fraction

import msgspec
import numpy as np
from numpy.typing import NDArray

from apps.engine.calendar import Days, trading_calendar
from apps.engine.history import PAYOUTS, ActionKind, AssetKind, BondHistory
from apps.market.findings import Finding

type Floats = NDArray[np.float64]
type Mask = NDArray[np.bool_]

# The columns of a table of bars. What is not known is NaN.
OPEN, HIGH, LOW, CLOSE, VOLUME = range(5)
LINE = 5  # In the file.
MARK = 6  # 1 while B3 flags the share as ex-bonus, ex-split or ex-grouping.
SCALE = 7  # What the source's prices were multiplied by, to undo splits.
COLUMNS = 8
PRICES = slice(OPEN, VOLUME)
ONE_DAY = np.timedelta64(1, "D")


class Basis(StrEnum):
    """What a source's prices are adjusted for."""

    RAW = "raw"
    SPLITS = "splits"
    TOTAL = "adjusted"
    UNKNOWN = "unknown"


class Trust(IntEnum):
    """Where lists of payouts overlap, only the most trusted counts."""

    LIST = 1
    WITH_PRICES = 2
    B3_RECENT = 3
    B3 = 4


class Per(StrEnum):
    """The share that a payout's amount is for."""

    QUOTED = "quoted"  # As in the price file.
    PAID = "paid"  # As it was on the day.
    LATEST = "latest"  # After every later split.


class Event(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: ActionKind
    ex_date: date
    value: float  # Reais a share, or shares after for each share before.
    trust: Trust = Trust.LIST
    per: Per = Per.QUOTED
    close_before: float = 0  # On the scale of `value`. With it, no source's scale matters.
    pay_date: date | None = None

    @property
    def is_payout(self) -> bool:
        return self.kind in PAYOUTS


@dataclass(slots=True)
class Listing:
    """One source's events for one symbol."""

    symbol: str
    events: list[Event]
    trust: Trust = Trust.LIST
    span: tuple[date, date] | None = None  # Where it claims to have every payout.


@dataclass(slots=True)
class Piece:
    """A run of one symbol's bars, all adjusted in the same way."""

    days: Days
    bars: Floats
    basis: Basis = Basis.UNKNOWN
    certain: bool = False  # Otherwise the prices may overrule `basis`.
    official: bool = False  # B3's own record.

    def rows(self, which: Mask | NDArray[np.intp] | slice) -> Piece:
        return Piece(self.days[which], self.bars[which], self.basis, self.certain, self.official)

    def row_of(self, day: date) -> int:
        """The first bar on or after that day."""
        return int(self.days.searchsorted(np.datetime64(day)))

    def spans(self, day: date) -> bool:
        """Whether there are bars on both sides of an event with this ex-date."""
        return self.days.item(0) < day <= self.days.item(-1)


@dataclass(slots=True)
class Quotes:
    """One symbol's rows in one file, not yet checked."""

    symbol: str
    piece: Piece
    file: str = ""
    seconds: NDArray[np.int64] | None = None  # Time of day.
    adjusted_close: Floats | None = None
    events: list[Event] | None = None  # None: the file has no place for them.
    kind: AssetKind | None = None
    name: str = ""

    def keep(self, rows: Mask | NDArray[np.intp]) -> None:
        self.piece = self.piece.rows(rows)
        if self.seconds is not None:
            self.seconds = self.seconds[rows]
        if self.adjusted_close is not None:
            self.adjusted_close = self.adjusted_close[rows]


@dataclass(slots=True)
class Batch:
    """Everything that some files or replies hold."""

    quotes: list[Quotes] = field(default_factory=list)
    listings: list[Listing] = field(default_factory=list)
    rates: list[tuple[str, dict[date, Decimal]]] = field(default_factory=list)
    bonds: list[BondHistory] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    sources: dict[str, list[str]] = field(default_factory=dict)  # By symbol, rate or "bonds".

    def extend(self, other: Batch, file: str) -> None:
        for quotes in other.quotes:
            quotes.file = quotes.file or file
        for finding in other.findings:
            finding.file = finding.file or file
        for key in other.subjects():
            self.sources.setdefault(key, []).extend(other.sources.get(key, [file]))
        self.quotes += other.quotes
        self.listings += other.listings
        self.rates += other.rates
        self.bonds += other.bonds
        self.findings += other.findings

    def row_count(self) -> int:
        bars = sum(len(quotes.piece.days) for quotes in self.quotes)
        return bars + sum(len(listing.events) for listing in self.listings)

    def symbols(self) -> set[str]:
        return {each.symbol for each in self.quotes} | {each.symbol for each in self.listings}

    def subjects(self) -> set[str]:
        return self.symbols() | {name for name, _ in self.rates} | {"bonds" for _ in self.bonds}


@dataclass(frozen=True, slots=True)
class Options:
    """What the user states where a file cannot tell."""

    symbols: tuple[str, ...] = ()  # Names a file's only symbol or rate, or picks among many.
    prices: Basis | None = None
    holds: str = ""  # "prices" or "dividends".
    decimal: str = ""  # "," or ".".
    dates: str = ""  # "dmy" or "mdy".
    volume: str = ""  # "shares" or "reais".
    type: AssetKind | None = None
    renames: tuple[tuple[str, str], ...] = ()


def blank_bars(count: int) -> Floats:
    bars = np.full((count, COLUMNS), np.nan)
    bars[:, LINE], bars[:, MARK], bars[:, SCALE] = np.arange(1, count + 1), 0, 1
    return bars


def median(values: Floats) -> float:
    """Zero for no values. On short arrays it is ten times as fast as numpy's."""
    return float(np.sort(values)[len(values) // 2]) if len(values) else 0.0


def next_trading_day(day: date) -> date:
    return np.busday_offset(day, 1, "backward", busdaycal=trading_calendar()).item()


def share_fraction(ratio: float) -> Fraction:
    """The exact ratio behind a rounded one, such as 1 for 30 behind 0.033333."""
    larger = Fraction(max(ratio, 1 / ratio))
    simple = larger.limit_denominator(20)
    exact = simple if abs(simple / larger - 1) < 2e-4 else larger.limit_denominator(10**6)
    return exact if ratio >= 1 else 1 / exact
