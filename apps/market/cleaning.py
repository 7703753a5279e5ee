"""Checks one file's rows of one symbol. No price that did not exist may come out of here."""

import numpy as np
from numpy.typing import NDArray

from apps.engine.calendar import trading_calendar
from apps.market.findings import Finding
from apps.market.quotes import (
    CLOSE,
    HIGH,
    LINE,
    LOW,
    OPEN,
    PRICES,
    VOLUME,
    Mask,
    Piece,
    Quotes,
    median,
)
from apps.market.readers.cells import within_calendar

LOWEST_PRICE, HIGHEST_PRICE, MOST_SHARES = 1e-6, 1e9, 1e15
FALSE_EXTREME = 2.5  # Times the nearer of the open and the close.
ASSUMED_TURNOVER = 50_000_000  # Reais a day, where a file has no volume at all.
ROUNDING = 1e-5


class Cleaner:
    """Leaves one sound bar a trading day in `quotes`, in order."""

    def __init__(self, quotes: Quotes) -> None:
        self.quotes = quotes
        self.findings: list[Finding] = []

    @property
    def piece(self) -> Piece:
        return self.quotes.piece

    def run(self) -> list[Finding]:
        self._set_aside_unusable()
        if len(self.piece.days):
            self._order()
        if len(self.piece.days):
            self._mend_prices()
            self._join_intraday()
            self._mend_volume()
        return self.findings

    def _note(self, code: str, rows: Mask) -> bool:
        if found := bool(rows.any()):
            lines = self.piece.bars[rows, LINE]
            self.findings.append(Finding.at(code, lines, self.quotes.symbol, self.quotes.file))
        return found

    def _set_aside(self, code: str, rows: Mask) -> None:
        if self._note(code, rows):
            self.quotes.keep(~rows)

    def _set_aside_unusable(self) -> None:
        self._set_aside("no_close", np.isnan(self.piece.bars[:, CLOSE]))
        days = self.piece.days
        is_open = np.is_busday(days, busdaycal=trading_calendar()) & within_calendar(days)
        self._set_aside("closed_day", ~is_open)
        bars = self.piece.bars
        absurd = ((bars[:, PRICES] < 0) | (bars[:, PRICES] > HIGHEST_PRICE)).any(1)
        absurd |= (bars[:, VOLUME] < 0) | (bars[:, VOLUME] > MOST_SHARES)
        self._set_aside("bad_price", absurd | (bars[:, CLOSE] < LOWEST_PRICE))
        high, low = self.piece.bars[:, HIGH], self.piece.bars[:, LOW]
        self._set_aside("high_under_low", (high > 0) & (high < low * (1 - ROUNDING)))

    def _moments(self) -> NDArray[np.int64]:
        seconds = self.quotes.seconds
        return self.piece.days.view(np.int64) * 86_400 + (0 if seconds is None else seconds)

    def _order(self) -> None:
        moments = self._moments()
        if (moments[1:] > moments[:-1]).all():
            return
        self.quotes.keep(moments.argsort(kind="stable"))
        figures = np.nan_to_num(self.piece.bars[:, : VOLUME + 1])
        same = (np.diff(self._moments()) == 0) & (figures[1:] == figures[:-1]).all(1)
        self._set_aside("duplicate", np.r_[False, same])
        repeated = np.diff(self._moments()) == 0
        self._set_aside("conflict", np.r_[False, repeated] | np.r_[repeated, False])

    def _mend_prices(self) -> None:
        open_, high, low, close = self.piece.bars[:, PRICES].T
        lacking = ~(self.piece.bars[:, :CLOSE] >= LOWEST_PRICE)
        if lacking.any():
            self._note("close_only", lacking.all(1))
            self._note("outside_range", (self.piece.bars[:, :CLOSE] == 0).any(1) & ~lacking.all(1))
            np.copyto(open_, close, where=lacking[:, OPEN])
            np.copyto(high, np.maximum(open_, close), where=lacking[:, HIGH])
            np.copyto(low, np.minimum(open_, close), where=lacking[:, LOW])
        top, bottom = np.maximum(open_, close), np.minimum(open_, close)
        self._note("outside_range", (top > high * (1 + ROUNDING)) | (bottom < low * (1 - ROUNDING)))
        # The close is the price that sources get right. An open outside is often yesterday's close.
        np.maximum(high, close, out=high)
        np.minimum(low, close, out=low)
        np.minimum(np.maximum(open_, low), high, out=open_)
        if not self.piece.official:
            too_high, too_low = high > FALSE_EXTREME * top, low < bottom / FALSE_EXTREME
            if self._note("false_extreme", too_high | too_low):
                np.copyto(high, top, where=too_high)
                np.copyto(low, bottom, where=too_low)

    def _join_intraday(self) -> None:
        days, bars = self.piece.days, self.piece.bars
        changes = days[1:] != days[:-1]
        if changes.all():
            return
        first = np.flatnonzero(np.r_[True, changes])
        self.quotes.keep(np.r_[changes, True])
        joined = self.piece.bars
        joined[:, OPEN] = bars[first, OPEN]
        for column, join in ((HIGH, np.maximum), (LOW, np.minimum), (VOLUME, np.add)):
            joined[:, column] = join.reduceat(bars[:, column], first)
        self.findings.append(Finding("intraday", self.quotes.symbol, self.quotes.file))

    def _mend_volume(self) -> None:
        """A volume of zero is a day without trades, unless the source never gives one."""
        bars = self.piece.bars
        volume, traded = bars[:, VOLUME], bars[:, VOLUME] > 0
        if traded.all():
            return
        never_given = not traded.any() and (bars[:, HIGH] > bars[:, LOW]).any()
        unknown = np.isnan(volume) | never_given
        if self._note("no_volume", unknown):
            turnover = median((volume * bars[:, CLOSE])[traded]) or ASSUMED_TURNOVER
            volume[unknown] = np.ceil(turnover / bars[unknown, CLOSE])
