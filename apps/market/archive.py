"""A match's pinned series as bytes, to carry to another server."""

import zlib
from collections.abc import Sequence

import msgspec
import numpy as np
from django.utils.translation import gettext

from apps.engine.history import Action, AssetKind, History
from apps.market.findings import DataError
from apps.market.models import Series
from apps.market.packing import RATE_NAMES, RateSeries, Value, pack, unpack
from apps.market.readers.cells import within_calendar
from apps.market.store import check_size
from apps.market.symbols import clean_symbol

MOST_BYTES = 500 * 2**20
MOST_SERIES = 10_000


def dump(series_ids: Sequence[int]) -> bytes:
    rows = Series.objects.filter(id__in=series_ids).order_by("kind", "key")
    return zlib.compress(msgspec.msgpack.encode(list(rows.values_list("data", flat=True))), 1)


def restore(content: bytes) -> list[int]:
    """Stores the series for a match to pin. Raises `DataError`, storing nothing, if one is bad."""
    try:
        inflater = zlib.decompressobj()
        parts = msgspec.msgpack.decode(inflater.decompress(content, MOST_BYTES), type=list[bytes])
        values = [unpack(part) for part in parts[: MOST_SERIES + 1]]
        sound = inflater.eof and len(parts) <= MOST_SERIES and all(map(is_sound, values))
    except zlib.error, msgspec.DecodeError, ValueError, ArithmeticError, DataError:
        sound = False
    rows = [pack(value) for value in values] if sound else []
    if not rows or len({(row.kind, row.key) for row in rows}) < len(rows):
        raise DataError(gettext("The archive's market data is damaged."))
    check_size([row for row in rows if row.kind == Series.Kind.ASSET])
    return [row.pk for row in Series.objects.bulk_create(rows, batch_size=50)]


def is_sound(value: Value) -> bool:
    if isinstance(value, RateSeries):
        rates = value.values.values()
        return value.name in RATE_NAMES and bool(rates) and all(-1 < rate < 100 for rate in rates)
    days = value.days
    if not (len(days) and within_calendar(days).all() and (days[1:] > days[:-1]).all()):
        return False
    if not isinstance(value, History):
        return bool((value.buy_price >= 0).all() and (value.sell_price >= 0).all())
    top, bottom = np.maximum(value.open, value.close), np.minimum(value.open, value.close)
    highest = 10**18 if value.asset.kind is AssetKind.INDEX else 10**15
    ordered = (
        (value.low > 0) & (value.low <= bottom) & (top <= value.high) & (value.high <= highest)
    )
    return bool(
        clean_symbol(value.asset.symbol) == value.asset.symbol
        and len(value.asset.name) + len(value.asset.sector) <= 100
        and (ordered & (value.volume >= 0)).all()
        and all(map(_is_sound_action, value.actions))
    )


def _is_sound_action(action: Action) -> bool:
    return (
        0 <= action.per_share <= 10**9
        and 0 < action.new_shares <= 10**12
        and 0 < action.per_held <= 10**12
        and (not action.former_symbol or clean_symbol(action.former_symbol) == action.former_symbol)
    )
