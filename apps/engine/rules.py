"""What the host chose for a match. It never changes once the match exists."""

from datetime import date
from enum import StrEnum
from typing import Annotated

import msgspec

from apps.engine.history import AssetKind
from apps.engine.records import OrderType

# Raise it whenever the same commands would give another result: `match verify` names the mismatch.
RULES_VERSION = 1

Symbol = Annotated[str, msgspec.Meta(max_length=48)]


class FillTiming(StrEnum):
    CLOSE = "close"  # At once, at today's close.
    NEXT_OPEN = "next_open"  # Sealed until the next day opens.
    QUOTE = "quote"  # On the live market, at a later quote: see live.py.


class Rules(msgspec.Struct, frozen=True, kw_only=True):
    costs: bool = True
    taxes: bool = True
    blind: bool = False
    fill_timing: FillTiming = FillTiming.CLOSE
    # An empty list or a zero sets no limit.
    asset_kinds: tuple[AssetKind, ...] = ()
    symbols: Annotated[tuple[Symbol, ...], msgspec.Meta(max_length=5000)] = ()
    order_types: tuple[OrderType, ...] = ()
    largest_share_percent: Annotated[int, msgspec.Meta(ge=0, le=100)] = 0
    orders_per_day: Annotated[int, msgspec.Meta(ge=0, le=1_000_000)] = 0
    reason_required: bool = False
    fixed_income: bool = True
    short_selling: bool = False
    margin: bool = False
    shared_market: bool = False

    def __post_init__(self) -> None:
        if self.shared_market and self.is_sealed:
            raise ValueError("A shared market shows its orders, so they cannot be sealed")

    @property
    def lends(self) -> bool:
        return self.short_selling or self.margin

    @property
    def slips(self) -> bool:
        """A price that moved for free would pay whoever moved it."""
        return self.costs or self.shared_market

    @property
    def is_sealed(self) -> bool:
        return self.fill_timing is not FillTiming.CLOSE

    @property
    def is_live(self) -> bool:
        return self.fill_timing is FillTiming.QUOTE


class Setup(msgspec.Struct, frozen=True, kw_only=True):
    start: date
    end: date
    cash_cents: int
    contribution_cents: int = 0
    rules: Rules = Rules()
    seed: int = 0
