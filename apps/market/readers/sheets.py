"""CSV text and spreadsheets, as rows of text."""

import csv
import gc
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from django.utils.translation import gettext

from apps.market.findings import DataError, error_at
from apps.market.readers.cells import shows_decimal
from apps.market.readers.table import Rows

DELIMITERS = ";\t|,"
MOST_CELLS = 16_000_000
ROWS_AT_ONCE = 200_000
MOST_SHEET_BYTES = 300 * 2**20


def csv_rows(text: str) -> Rows:
    sample = [line for line in text[:20_000].splitlines()[:60] if line.strip()]
    # The delimiter is in nearly every line. A comma is last, since it may be the decimal mark.
    counts = {mark: sum(mark in line for line in sample) for mark in DELIMITERS}
    delimiter = next(mark for mark in DELIMITERS if counts[mark] >= 0.6 * max(counts.values()))
    if text.count(delimiter) + max(map(text.count, "\r\n")) > MOST_CELLS:
        raise _too_many_cells()
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")  # StringIO takes 4×.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        with _without_collection():
            rows = list(islice(reader, ROWS_AT_ONCE))
            while more := _sharing_cells(islice(reader, ROWS_AT_ONCE)):
                rows += more
    except csv.Error:
        raise error_at(reader.line_num, gettext("A quotation mark is never closed.")) from None
    if rows and max(map(len, rows)) == 1 and delimiter in "".join(rows[0]):
        return _from_one_column(rows)
    return rows


def _sharing_cells(rows: Iterable[list[str]]) -> Rows:
    """A long table repeats its dates, symbols and prices: one string for each saves memory."""
    share = dict[str, str]().setdefault
    return [list(map(share, row, row, strict=True)) for row in rows]


def _from_one_column(rows: Rows) -> Rows:
    """A CSV that a spreadsheet opened without splitting, and saved."""
    return csv_rows("\n".join("".join(row) for row in rows))


@contextmanager
def _without_collection() -> Iterator[None]:
    """The collector would walk the growing list of rows again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def read_sheets(content: bytes) -> Iterator[tuple[str, Rows]]:
    """Each sheet's name and rows."""
    import python_calamine as calamine

    if content.startswith(b"PK"):
        _check_size(zipfile.ZipFile(io.BytesIO(content)))
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            if rows := _as_text(sheet.to_python(skip_empty_area=False)):
                yield name, _from_one_column(rows) if len(rows[0]) == 1 else rows
    except calamine.CalamineError:
        raise DataError(gettext("The spreadsheet is damaged or has a password.")) from None


def _as_text(rows: list[list]) -> Rows:
    """Numbers are written as those typed as text are, and never so that they are ambiguous."""
    typed = [cell for row in rows[:200] for cell in row if isinstance(cell, str)]
    figures = "\n".join(cell for cell in typed if re.fullmatch(r"[R$ ]*[\d.]+,\d+", cell))
    mark = "," if shows_decimal(",", figures) else "."

    def write(cell: object) -> str:
        if not isinstance(cell, float):
            return str(cell)
        text = repr(cell).removesuffix(".0")
        return (text + "0" if text[-4:-3] == "." and "e" not in text else text).replace(".", mark)

    return [list(map(write, row)) for row in rows]


def _check_size(book: zipfile.ZipFile) -> None:
    """A sheet is read as a full rectangle, however few of its cells are filled."""
    if sum(member.file_size for member in book.infolist()) > MOST_SHEET_BYTES:
        raise _too_many_cells()
    for name in book.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            xml = book.read(name)
            height = max(map(int, re.findall(rb'<row r="(\d{1,9})"', xml)), default=0)
            letters = max(map(len, re.findall(rb' r="([A-Z]{2,3})\d', xml)), default=1)
            if height * 26**letters > MOST_CELLS:
                raise _too_many_cells()


def _too_many_cells() -> DataError:
    return DataError(gettext("The table is too large. Split it into several files."))
