"""B3's fixed-width COTAHIST. A year is half a gigabyte, so it is read in blocks."""

import re
from collections.abc import Iterator
from typing import IO

import numpy as np
from django.utils.translation import gettext
from numpy.typing import NDArray

from apps.engine.calendar import Days
from apps.engine.history import AssetKind, Integers
from apps.market.findings import DataError, Finding, error_at
from apps.market.quotes import (
    CLOSE,
    HIGH,
    LINE,
    LOW,
    MARK,
    OPEN,
    VOLUME,
    Basis,
    Batch,
    Floats,
    Mask,
    Piece,
    Quotes,
    blank_bars,
)
from apps.market.symbols import check_symbol_count, clean_symbol, guess_kind

type Records = NDArray[np.uint8]

WIDTH = 245
BLOCK_BYTES = 32 * (WIDTH + 1) * (WIDTH + 2)  # Whole lines, with either line ending.
MOST_LINES_A_BLOCK = 3 * BLOCK_BYTES // WIDTH
# B3's layout counts from 1, and these slices from 0.
RECORD_TYPE, DATE, BDI, TICKER = slice(0, 2), slice(2, 10), slice(10, 12), slice(12, 24)
MARKET, NAME, SPECIES, CURRENCY = slice(24, 27), slice(27, 39), slice(39, 49), slice(52, 54)
PRICE_FIELDS = {
    OPEN: slice(56, 69),
    HIGH: slice(69, 82),
    LOW: slice(82, 95),
    CLOSE: slice(108, 121),
}
QUANTITY, QUOTATION_FACTOR, TRAILER_COUNT = slice(152, 170), slice(210, 217), slice(31, 42)
FLAGS = slice(43, 46)
SPOT = b"010"
# Round lots, companies under sanction, recovery or intervention, funds, and BDRs.
TRADED_BDI = [b"02", b"05", b"06", b"07", b"08", b"09", b"11", b"12", b"13", b"14", b"58"]
TRADED_BDI += [b"34", b"35", b"36"]
RIGHTS_AND_INDEXES = [b"DIR", b"REC", b"BNS", b"IBO"]


def is_cotahist(head: bytes) -> bool:
    return bool(re.match(rb"(\xef\xbb\xbf)?(00COTAHIST|01\d{10}[A-Z0-9 ]{12}\d{3})", head))


def read_cotahist(stream: IO[bytes], only: frozenset[str] = frozenset()) -> Batch:
    reader = _Reader(only)
    for records in _blocks(stream):
        reader.take(records)
    return reader.finish()


def _blocks(stream: IO[bytes]) -> Iterator[Records]:
    """Whole lines, one a row."""
    while block := stream.read(BLOCK_BYTES):
        if not block.endswith(b"\n"):
            block += stream.readline(1024)
        block = block.removeprefix(b"\xef\xbb\xbf")
        stride = block.find(b"\n") + 1
        if stride in (WIDTH + 1, WIDTH + 2) and len(block) % stride == 0:
            records = np.frombuffer(block, np.uint8).reshape(-1, stride)
            if (records[:, -1] == ord("\n")).all():
                yield records
                continue
        # An editor trimmed or changed some lines, or the file is cut.
        if len(lines := block.splitlines()) > MOST_LINES_A_BLOCK:
            raise DataError(gettext("This is not a COTAHIST record."))
        lines = [line[:WIDTH].ljust(WIDTH) for line in lines]
        yield np.frombuffer(b"".join(lines), np.uint8).reshape(-1, WIDTH)


def _text(records: Records, field: slice) -> NDArray[np.bytes_]:
    return records[:, field].view(f"S{field.stop - field.start}")[:, 0]


class _Reader:
    def __init__(self, only: frozenset[str]) -> None:
        self.only = np.array([symbol.ljust(12).encode() for symbol in only], "S12")
        self.lines = self.skipped = self.old_money = 0
        self.announced: int | None = None
        self.broken_line = 0  # Forgiven only as the last: then the file is cut.
        self.codes: dict[bytes, int] = {}
        self.samples: dict[int, bytes] = {}  # A line of each ticker.
        self.parts: list[tuple[Integers, Days, Floats]] = []

    def take(self, records: Records) -> None:
        numbers = np.arange(self.lines + 1, self.lines + 1 + len(records))
        self.lines += len(records)
        types = _text(records, RECORD_TYPE)
        whole = (types == b"01") & (records[:, QUOTATION_FACTOR.stop - 1] != ord(" "))
        for row in np.flatnonzero(~whole):
            self._other_line(records[row].tobytes(), int(numbers[row]))
        if self.broken_line and (numbers[whole] > self.broken_line).any():
            raise _broken(self.broken_line)
        rows = np.flatnonzero(whole & (_text(records, MARKET) == SPOT))
        spot = records[rows]
        keep = np.isin(_text(spot, BDI), TRADED_BDI)
        keep &= ~np.isin(_text(spot, slice(39, 42)), RIGHTS_AND_INDEXES)
        self.skipped += int(whole.sum() - keep.sum())
        in_reais = _text(spot, CURRENCY) == b"R$"
        self.old_money += int((keep & ~in_reais).sum())
        keep &= in_reais
        if len(self.only):
            keep &= np.isin(_text(spot, TICKER), self.only)
        if keep.any():
            self._keep(spot[keep], numbers[rows[keep]])

    def _other_line(self, line: bytes, number: int) -> None:
        if line.startswith(b"99COTAHIST") and line[TRAILER_COUNT].isdigit():
            self.announced = (self.announced or 0) + int(line[TRAILER_COUNT])
        elif not line.strip(b" \r\n\x1a"):
            self.announced = self.announced and self.announced + 1
        elif not line.startswith(b"00COTAHIST"):
            if self.broken_line:
                raise _broken(self.broken_line)
            self.broken_line = number

    def _keep(self, records: Records, numbers: Integers) -> None:
        bars = blank_bars(len(records))
        unit = 100 * np.maximum(1, _integers(records, QUOTATION_FACTOR, numbers))
        for column, field in PRICE_FIELDS.items():
            bars[:, column] = _integers(records, field, numbers) / unit
        bars[:, VOLUME], bars[:, LINE] = _integers(records, QUANTITY, numbers), numbers
        bars[:, MARK] = _changes_shares(records[:, FLAGS])
        tickers = _text(records, TICKER).tolist()
        for ticker in set(tickers) - self.codes.keys():
            self.codes[ticker] = len(self.codes)
            self.samples[self.codes[ticker]] = records[tickers.index(ticker)].tobytes()
        check_symbol_count(len(self.codes))
        codes = np.array(list(map(self.codes.__getitem__, tickers)))
        self.parts.append((codes, _days(_integers(records, DATE, numbers), numbers), bars))

    def finish(self) -> Batch:
        batch = Batch()
        # Some years count their header and trailer, and some do not.
        if self.broken_line or self.announced is None or self.announced > self.lines:
            batch.findings.append(Finding.at("cut", [self.broken_line or self.lines]))
        for code, count in (
            ("other_instruments", self.skipped),
            ("other_currency", self.old_money),
        ):
            batch.findings += [Finding(code, count=count)] * bool(count)
        if self.parts:
            codes, days, bars = (np.concatenate(column) for column in zip(*self.parts, strict=True))
            groups = np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum()[:-1])
            for number, rows in enumerate(groups):
                piece = Piece(days[rows], bars[rows], Basis.RAW, certain=True, official=True)
                batch.quotes.append(_quotes(self.samples[number].decode("latin-1"), piece))
        return batch


def _quotes(line: str, piece: Piece) -> Quotes:
    symbol, species, name = clean_symbol(line[TICKER].replace(" ", "")), line[SPECIES], line[NAME]
    if species.startswith(("DR", "BDR")):
        kind = AssetKind.BDR
    elif not species.startswith(("CI", "FID")):
        kind = AssetKind.STOCK
    elif line[BDI] in ("12", "13") or name.startswith(("FII ", "FIAGRO")):
        kind = AssetKind.FII
    else:
        kind = AssetKind.ETF if line[BDI] == "14" else guess_kind(symbol)
    return Quotes(symbol, piece, kind=kind, name=name.strip())


def _changes_shares(flags: Records) -> Mask:
    """EB, EG, EDB and the like: ex-bonus (which covers splits) or ex-grouping."""
    return (flags[:, 0] == ord("E")) & ((flags == ord("B")) | (flags == ord("G"))).any(1)


def _integers(records: Records, field: slice, numbers: Integers) -> Integers:
    digits = records[:, field] - ord("0")
    if digits.max() > 9:
        raise _broken(int(numbers[(digits > 9).any(1).argmax()]))
    return digits @ 10 ** np.arange(digits.shape[1] - 1, -1, -1, dtype=np.int64)


def _days(stamps: Integers, numbers: Integers) -> Days:
    unique, rows, inverse = np.unique(stamps, return_index=True, return_inverse=True)
    days = np.empty(len(unique), "M8[D]")
    for index, stamp in enumerate(unique.tolist()):
        try:
            days[index] = f"{stamp // 10_000:04}-{stamp // 100 % 100:02}-{stamp % 100:02}"
        except ValueError:
            raise _broken(int(numbers[rows[index]])) from None
    return days[inverse]


def _broken(line: int) -> Exception:
    return error_at(line, gettext("This is not a COTAHIST record."))
