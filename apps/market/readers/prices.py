"""Tables of bars: Yahoo, yfinance, Investing.com, InfoMoney, MetaTrader, Profit and plain ones."""

import numpy as np
from numpy.typing import NDArray

from apps.engine.calendar import Days
from apps.engine.history import ActionKind
from apps.market.findings import Finding
from apps.market.quotes import (
    CLOSE,
    HIGH,
    LINE,
    LOW,
    OPEN,
    VOLUME,
    Basis,
    Batch,
    Event,
    Floats,
    Piece,
    Quotes,
    Trust,
    blank_bars,
    median,
)
from apps.market.readers.cells import seconds_of
from apps.market.readers.events import split_ratios
from apps.market.readers.table import Table
from apps.market.symbols import clean_symbol, is_b3_ticker

# No B3 share turns over this much on a typical day: a "quantity" that implies it is reais.
IMPOSSIBLE_TURNOVER = 8e9
INFOMONEY = {"data", "abertura", "fechamento", "variacao", "minimo", "maximo", "volume"}


def read_prices(table: Table, close: str) -> Batch:
    """`close` is the role of the column that holds it."""
    days, seconds = table.dates()
    if "time" in table:
        times = {cell: seconds_of(cell.strip()) for cell in set(table.columns["time"])}
        seconds = np.array(list(map(times.__getitem__, table.columns["time"])))
    bars = blank_bars(len(days))
    for column, role in {OPEN: "open", HIGH: "high", LOW: "low", CLOSE: close}.items():
        bars[:, column] = table.numbers(role)
    bars[:, LINE] = table.lines
    shares, reais = _volumes(table)
    adjusted = table.numbers("adjusted") if "adjusted" in table and close != "adjusted" else None
    events = {ActionKind.DIVIDEND: table.numbers("dividend"), ActionKind.SPLIT: split_ratios(table)}
    batch = Batch()
    if table.may_be_cut_in == close and len(days) > 1 and _ends_cut(table, close):
        bars[-1, CLOSE] = np.nan
        batch.findings.append(Finding.at("cut", table.lines[-1:]))
    for symbol, rows in table.by_symbol():
        quotes = Quotes(symbol, Piece(days[rows], bars[rows]), seconds=seconds[rows])
        quotes.adjusted_close = None if adjusted is None else adjusted[rows]
        if "dividend" in table or "split" in table:
            quotes.events = _events(days, events, rows)
        quotes.piece.basis = _basis(table, close, quotes.piece.bars, shares[rows], reais[rows])
        quotes.piece.certain = close == "adjusted"
        if _set_volume(quotes, shares[rows], reais[rows], table.options.volume):
            batch.findings.append(Finding("volume_in_reais", symbol))
        batch.quotes.append(quotes)
    return batch


def read_closes(table: Table, roles: list[str]) -> Batch:
    """A column for each symbol."""
    days, seconds = table.dates()
    batch = Batch()
    for role in roles:
        bars = blank_bars(len(days))
        bars[:, CLOSE], bars[:, LINE] = table.numbers(role), table.lines
        piece = Piece(days, bars, Basis.TOTAL if _is_off_the_tick(bars) else Basis.UNKNOWN)
        batch.quotes.append(Quotes(clean_symbol(role[1:]), piece, seconds=seconds))
    return batch


def _ends_cut(table: Table, role: str) -> bool:
    """Such as 3 for 30.70, when nothing follows it."""
    before, last = table.columns[role][-2:]
    return table.mark not in last and len(last) < len(before.split(table.mark)[0]) < len(before)


def _volumes(table: Table) -> tuple[Floats, Floats]:
    shares, reais = table.numbers("shares"), table.numbers("reais")
    if "volume" not in table:
        return shares, reais
    if "shares" in table or INFOMONEY.issubset(table.headers.split()):
        return shares, reais if "reais" in table else table.numbers("volume")
    return table.numbers("volume"), reais


def _set_volume(quotes: Quotes, shares: Floats, reais: Floats, stated: str) -> bool:
    """Tells whether it had to be worked out from reais."""
    close = quotes.piece.bars[:, CLOSE]
    has_shares, has_reais = (shares > 0).any(), (reais > 0).any()
    given = shares if has_shares or not has_reais else reais
    if has_shares and has_reais:
        in_reais = False
    elif stated:
        in_reais = stated == "reais"
    else:
        turnover = median((given * close)[given > 0])
        impossible = is_b3_ticker(quotes.symbol) and turnover > IMPOSSIBLE_TURNOVER
        in_reais = bool(has_reais) or impossible
    quotes.piece.bars[:, VOLUME] = given / np.where(close > 0, close, np.nan) if in_reais else given
    return in_reais


def _events(days: Days, columns: dict[ActionKind, Floats], rows: NDArray[np.intp]) -> list[Event]:
    return [
        Event(kind, days[row].item(), float(values[row]), Trust.WITH_PRICES)
        for kind, values in columns.items()
        for row in rows[(values[rows] > 0) & np.isfinite(values[rows])]
        if kind is ActionKind.DIVIDEND or values[row] != 1
    ]


def _basis(table: Table, close: str, bars: Floats, shares: Floats, reais: Floats) -> Basis:
    if close == "adjusted":
        return Basis.TOTAL
    if "adjusted" in table or table.headers.endswith(("vol var", "vol change")):
        return Basis.SPLITS  # Yahoo and Investing.com.
    if (both := (shares > 0) & (reais > 0)).any():
        # The day's average price lies within its range, unless the range was adjusted.
        average = reais[both] / shares[both]
        inside = (average > bars[both, LOW] * 0.998) & (average < bars[both, HIGH] * 1.002)
        return Basis.SPLITS if inside.mean() > 0.98 else Basis.TOTAL
    if "dividends stock splits" in table.headers or _is_off_the_tick(bars):
        return Basis.TOTAL  # What yfinance gives unless told otherwise.
    return Basis.SPLITS if "dividend" in table else Basis.UNKNOWN


def _is_off_the_tick(bars: Floats) -> bool:
    cents = 100 * bars[np.isfinite(bars[:, CLOSE]), CLOSE]
    return int((np.abs(cents - np.rint(cents)) > 0.01).sum()) > len(cents) / 4
