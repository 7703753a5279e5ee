"""Tables as CSV in the reader's language, or as XLSX. Text never becomes a formula."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from decimal import Decimal
from enum import Enum
from itertools import chain, count, islice
from typing import Any, NamedTuple

from apps.accounts import formats

XLSX_ROWS = 1_048_575  # Under the header.
# A spreadsheet set to the other language cuts cells at the other separator.
FORMULA = re.compile(r"(^|[,;\t\r\n])(?=[\s\"]*[-=+@＝＋－＠])")
NUMBER_OR_DATE = re.compile(r"\s*[\d(][\d\s.,:/%()eE+-]*")


class Style(Enum):
    """XLSX's number format, and the column's width."""

    TEXT = "@", 24
    WHOLE = "0", 11
    MONEY = '"R$" #,##0.00;-"R$" #,##0.00', 17
    PRICE = "#,##0.00####", 13
    PERCENT = "0.00%", 13
    RATIO = "0.00", 11
    DATE = 14, 12  # The built-in format that follows the reader's own settings.


class Table(NamedTuple):
    name: str
    columns: Sequence[tuple[str, Style]]
    rows: Iterable[Sequence[Any]]


def as_csv(table: Table) -> bytes:
    """With a byte order mark, without which Excel misreads accents."""
    text, style = io.StringIO(), formats.style()
    point = ".".translate(style.signs)
    writer = csv.writer(text, delimiter=";" if point == "," else ",")
    writer.writerow(as_text(name) for name, _ in table.columns)
    cells = [_csv_cell(each, point, style.day_first) for _, each in table.columns]
    writer.writerows(
        ["" if value is None else cell(value) for cell, value in zip(cells, row, strict=True)]
        for row in table.rows
    )
    return text.getvalue().encode("utf-8-sig")


def _csv_cell(style: Style, point: str, day_first: bool) -> Callable[[Any], str]:
    def day(value: date) -> str:
        return f"{value.day:02}/{value.month:02}/{value.year}" if day_first else value.isoformat()

    def exact(value: Decimal) -> str:
        return f"{value:f}".replace(".", point)

    writers: dict[Style, Callable[[Any], str]] = {
        Style.TEXT: as_text,
        Style.WHOLE: str,
        Style.PERCENT: lambda value: f"{value:z.4%}".replace(".", point),
        Style.RATIO: lambda value: f"{value:z.2f}".replace(".", point),
        Style.DATE: day,
    }
    return writers.get(style, exact)


def as_text(text: str) -> str:
    return f"'{text}" if NUMBER_OR_DATE.fullmatch(text) else FORMULA.sub(r"\1'", text)


def as_xlsx(*tables: Table) -> bytes:
    """A table that is too long for a sheet goes on in another."""
    content = io.BytesIO()
    import xlsxwriter  # Large, and seldom needed.

    with xlsxwriter.Workbook(content, {"constant_memory": True}) as book:
        for table in tables:
            rows = iter(table.rows)
            for page in count(1):
                name = table.name if page == 1 else f"{table.name} {page}"
                _write_sheet(book, Table(name, table.columns, islice(rows, XLSX_ROWS)))
                if (following := next(rows, None)) is None:
                    break
                rows = chain([following], rows)
    return content.getvalue()


def _write_sheet(book: Any, table: Table) -> None:
    sheet = book.add_worksheet(table.name)
    heading = book.add_format({"bold": True, "bottom": 1, "text_wrap": True, "valign": "top"})
    by_style = {Style.TEXT: sheet.write_string, Style.DATE: sheet.write_datetime}
    cells = []
    for column, (name, style) in enumerate(table.columns):
        cell_format = book.add_format({"num_format": style.value[0]})
        cells.append((column, by_style.get(style, sheet.write_number), cell_format))
        sheet.set_column(column, column, style.value[1])
        sheet.write_string(0, column, name, heading)
    line = 0
    for line, row in enumerate(table.rows, 1):
        for (column, write, cell_format), value in zip(cells, row, strict=True):
            if value is not None and value != "":
                write(line, column, value, cell_format)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, line, len(cells) - 1)
