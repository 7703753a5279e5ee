"""Engine values to the bytes of a `Series`, and back."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import fields
from datetime import date
from decimal import Decimal

import msgspec
import numpy as np

from apps.engine.calendar import Days
from apps.engine.history import Action, Asset, BondHistory, BondKind, History, Integers, Rates
from apps.market.models import Series

RATE_NAMES = tuple(field.name for field in fields(Rates))


class PackedHistory(msgspec.Struct, tag=Series.Kind.ASSET.value):
    asset: Asset
    actions: tuple[Action, ...]
    columns: memoryview


class PackedBond(msgspec.Struct, tag=Series.Kind.BOND.value):
    kind: BondKind
    maturity: date
    columns: memoryview


class RateSeries(msgspec.Struct, tag=Series.Kind.RATE.value):
    name: str  # A field of `Rates`.
    values: dict[date, Decimal]


type Value = History | BondHistory | RateSeries

_decoder = msgspec.msgpack.Decoder(PackedHistory | PackedBond | RateSeries)


def bond_key(kind: BondKind, maturity: date) -> str:
    return f"{kind} {maturity}"


def pack(value: Value) -> Series:
    """An unsaved row. The value must have at least one day."""
    packed: PackedHistory | PackedBond | RateSeries
    if isinstance(value, RateSeries):
        kind, key, packed = Series.Kind.RATE, value.name, value
        first, last, rows = min(value.values), max(value.values), len(value.values)
    else:
        first, last, rows = value.days[0].item(), value.days[-1].item(), len(value.days)
        if isinstance(value, History):
            kind, key = Series.Kind.ASSET, value.asset.symbol
            bars = _join(value.days, value.open, value.high, value.low, value.close, value.volume)
            packed = PackedHistory(value.asset, value.actions, bars)
        else:
            kind, key = Series.Kind.BOND, bond_key(value.kind, value.maturity)
            quotes = value.buy_rate, value.sell_rate, value.buy_price, value.sell_price
            packed = PackedBond(value.kind, value.maturity, _join(value.days, *quotes))
    data = msgspec.msgpack.encode(packed)
    digest = hashlib.sha256(data).hexdigest()
    return Series(
        kind=kind, key=key, first_day=first, last_day=last, rows=rows, data=data, digest=digest
    )


def unpack(data: bytes | memoryview) -> Value:
    """The arrays are read-only views of `data`."""
    packed = _decoder.decode(data)
    if isinstance(packed, PackedHistory):
        days, (open_, high, low, close, volume) = _split(packed.columns, 5)
        return History(packed.asset, days, open_, high, low, close, volume, packed.actions)
    if isinstance(packed, PackedBond):
        days, quotes = _split(packed.columns, 4)
        return BondHistory(packed.kind, packed.maturity, days, *quotes)
    return packed


def rate_series(rates: Rates) -> Iterator[RateSeries]:
    return (RateSeries(name, values) for name in RATE_NAMES if (values := getattr(rates, name)))


def sort_out(values: Iterable[Value]) -> tuple[list[History], Rates, list[BondHistory]]:
    values = list(values)
    bonds = [each for each in values if isinstance(each, BondHistory)]
    return (
        [each for each in values if isinstance(each, History)],
        Rates(**{each.name: each.values for each in values if isinstance(each, RateSeries)}),
        sorted(bonds, key=lambda bond: (bond.kind, bond.maturity)),
    )


def _join(days: Days, *columns: Integers) -> memoryview:
    table = np.stack([days.astype("M8[D]").view(np.int64), *columns]).astype("<i8", copy=False)
    return memoryview(table.tobytes())


def _split(columns: memoryview, count: int) -> tuple[Days, Integers]:
    # The copy aligns the numbers, which sit at any offset in the message.
    table = np.frombuffer(bytes(columns), "<i8").reshape(count + 1, -1)
    return table[0].view("M8[D]"), table[1:]
