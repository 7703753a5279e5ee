from collections.abc import Iterator

from apps.engine.history import History
from apps.engine.money import to_price
from apps.market.models import Market, Series
from apps.market.packing import unpack


def find_history(market: Market, symbol: str) -> History | None:
    """Also by a former ticker."""
    assets = market.series.filter(kind=Series.Kind.ASSET)
    row = assets.filter(key=symbol).first() or next(
        (row for row in assets.defer("data") if symbol in row.about.get("former", ())), None
    )
    value = unpack(row.data) if row else None
    return value if isinstance(value, History) else None


def csv_lines(history: History) -> Iterator[str]:
    yield "date,open,high,low,close,volume"
    columns = history.days, history.open, history.high, history.low, history.close, history.volume
    for day, *prices, volume in zip(*(column.tolist() for column in columns), strict=True):
        yield ",".join([str(day), *(f"{to_price(price):f}" for price in prices), str(volume)])
