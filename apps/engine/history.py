"""What is known of one symbol, one bond or the rates. Prices are as they were traded."""

from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from enum import StrEnum

import msgspec
import numpy as np
from numpy.typing import NDArray

from apps.engine.calendar import Days

type Integers = NDArray[np.int64]


class AssetKind(StrEnum):
    STOCK = "stock"
    ETF = "etf"
    FII = "fii"
    BDR = "bdr"
    INDEX = "index"  # Shown and compared with, never traded.


class Asset(msgspec.Struct, frozen=True):
    symbol: str  # Its identity. For a renamed ticker this is the latest name.
    kind: AssetKind = AssetKind.STOCK
    name: str = ""
    sector: str = ""  # A code, worded at display time.


class ActionKind(StrEnum):
    DIVIDEND = "dividend"
    JCP = "jcp"
    FII_INCOME = "fii_income"
    SPLIT = "split"  # Reverse splits too.
    BONUS = "bonus"
    RENAME = "rename"
    DELISTING = "delisting"


PAYOUTS = frozenset({ActionKind.DIVIDEND, ActionKind.JCP, ActionKind.FII_INCOME})


class Action(msgspec.Struct, frozen=True, omit_defaults=True):
    """A corporate action. Whoever holds at the close before `ex_date` is entitled."""

    kind: ActionKind
    ex_date: date
    # Reais a share: a payout's gross, a bonus's declared cost, or what a delisting pays.
    per_share: Decimal = Decimal(0)
    pay_date: date | None = None  # None: on the ex-date.
    # `new_shares` for every `per_held`: they replace the old in a split, and add in a bonus.
    new_shares: int = 1
    per_held: int = 1
    former_symbol: str = ""  # What a renamed ticker was called before the ex-date.
    outside_exemption: bool = False  # FII income of a fund with too few holders.

    @property
    def share_ratio(self) -> tuple[int, int]:
        """Shares after and shares before."""
        kept = self.per_held if self.kind is ActionKind.BONUS else 0
        return self.new_shares + kept, self.per_held


@dataclass(frozen=True, slots=True)
class History:
    """Daily bars in rising date order. Prices are micros, and volume is in shares."""

    asset: Asset
    days: Days
    open: Integers
    high: Integers
    low: Integers
    close: Integers
    volume: Integers
    actions: tuple[Action, ...] = ()


class BondKind(StrEnum):
    LTN = "LTN"
    NTN_F = "NTN-F"
    LFT = "LFT"
    NTN_B = "NTN-B"
    NTN_B_PRINCIPAL = "NTN-B Principal"


@dataclass(frozen=True, slots=True)
class BondHistory:
    """Tesouro Direto's morning prices (micros) and yearly rates (millionths: 10% is 100,000).

    "Buy" and "sell" are the investor's. A price of zero means that it was not offered that day.
    """

    kind: BondKind
    maturity: date
    days: Days
    buy_rate: Integers
    sell_rate: Integers
    buy_price: Integers
    sell_price: Integers


@dataclass(frozen=True, slots=True)
class Rates:
    """Fractions (1% is 0.01), in rising date order. A series that the market lacks is empty."""

    cdi: dict[date, Decimal] = field(default_factory=dict)  # A day, by banking day.
    selic: dict[date, Decimal] = field(default_factory=dict)  # A day, by banking day.
    selic_target: dict[date, Decimal] = field(default_factory=dict)  # A year, from that date on.
    ipca: dict[date, Decimal] = field(default_factory=dict)  # A month, by the 1st of that month.
    tr: dict[date, Decimal] = field(default_factory=dict)  # For the month that starts on that date.
