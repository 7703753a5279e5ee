"""What the host chose for a match. It never changes once the match exists."""

from datetime import date
from enum import StrEnum

import msgspec

from apps.engine.history import AssetKind
from apps.engine.records import OrderType

# Raise it whenever the same commands would give another result: `match verify` names the mismatch.
RULES_VERSION = 1


class FillTiming(StrEnum):
    CLOSE = "close"  # At once, at today's close.
    NEXT_OPEN = "next_open"  # Sealed until the next day opens.


class Rules(msgspec.Struct, frozen=True, kw_only=True):
    costs: bool = True
    taxes: bool = True
    blind: bool = False
    fill_timing: FillTiming = FillTiming.CLOSE
    # An empty list or a zero sets no limit.
    asset_kinds: tuple[AssetKind, ...] = ()
    symbols: tuple[str, ...] = ()
    order_types: tuple[OrderType, ...] = ()
    largest_share_percent: int = 0
    orders_per_day: int = 0
    reason_required: bool = False


class Setup(msgspec.Struct, frozen=True, kw_only=True):
    start: date
    end: date
    cash_cents: int
    contribution_cents: int = 0
    rules: Rules = Rules()
    seed: int = 0
