"""Recognises a file by what it holds, and reads it."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import IO, Any

import msgspec
import numpy as np
from django.utils.translation import gettext

from apps.market.findings import DataError, Finding
from apps.market.quotes import Batch, Options
from apps.market.readers.cotahist import is_cotahist, read_cotahist
from apps.market.readers.events import lists_events, read_events
from apps.market.readers.prices import read_closes, read_prices
from apps.market.readers.rates import rate_columns, read_rates
from apps.market.readers.replies import read_reply
from apps.market.readers.sheets import csv_rows, read_sheets
from apps.market.readers.table import AMOUNT_ROLES, Rows, Table, side_by_side, tables
from apps.market.readers.tesouro import read_bonds
from apps.market.symbols import check_symbol_count, clean_symbol, looks_like_symbol, symbol_in

type File = tuple[str, IO[bytes]]

MB = 2**20
MOST_FILES = 5_000
# Of one file, and of a ZIP's members together.
MOST_TABLE_BYTES, MOST_COTAHIST_BYTES = 300 * MB, 3_000 * MB
MOST_ROWS = 8_000_000
SUFFIXES = {".csv", ".tsv", ".txt", ".json", ".zip", ".xlsx", ".xls", ".ods"}
DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)
OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def open_paths(paths: Iterable[Path]) -> Iterator[File]:
    """Files, and the data files under folders, one at a time."""
    for path in paths:
        found = sorted(filter(_is_data, path.rglob("*"))) if path.is_dir() else [path]
        for each in found:
            try:
                if not each.is_dir():
                    with each.open("rb") as stream:
                        yield each.name, stream
            except OSError as error:
                raise DataError(f"{each}: {error.strerror}") from None


def read_files(files: Iterable[File], options: Options) -> Batch:
    """Raises `DataError` at the first file that cannot be read."""
    return _chosen(read_unfiltered(files, options), options.symbols)


def read_unfiltered(files: Iterable[File], options: Options) -> Batch:
    batch, rows, count = Batch(), 0, 0
    for count, (name, stream) in enumerate(files, 1):
        try:
            part = _read(name, stream, options)
        except DataError as error:
            raise DataError(f"{name}: {error}") from None
        batch.extend(part, name)
        rows += part.row_count()
        check_symbol_count(len(batch.sources))
        if count > MOST_FILES or rows > MOST_ROWS:
            raise DataError(gettext("Too much for one import. Bring it in parts."))
        if count > 1 and len(options.symbols) == 1 and _was_misnamed(batch, options.symbols[0]):
            raise DataError(gettext("One symbol was stated for files that name different ones."))
    return batch


def _was_misnamed(batch: Batch, symbol: str) -> bool:
    files = batch.sources.get(symbol, [])
    return len(set(filter(None, map(symbol_in, files)))) > 1


def _chosen(batch: Batch, symbols: tuple[str, ...]) -> Batch:
    found = batch.symbols()
    if not symbols or not found:
        return batch
    if len(symbols) == len(found) == 1:
        for each in (*batch.quotes, *batch.listings):
            each.symbol = symbols[0]  # type: ignore[attr-defined]
        batch.sources[symbols[0]] = batch.sources[found.pop()]
    elif missing := set(symbols) - found:
        raise DataError(gettext("Not in the files: %(names)s.") % {"names": ", ".join(missing)})
    batch.quotes = [each for each in batch.quotes if each.symbol in symbols]
    batch.listings = [each for each in batch.listings if each.symbol in symbols]
    batch.findings = [each for each in batch.findings if each.symbol in ("", *symbols)]
    return batch


def _is_data(path: PurePath) -> bool:
    hidden = path.name.startswith((".", "~$"))
    return not hidden and (path.suffix.lower() in SUFFIXES or "COTAHIST" in path.name.upper())


def _read(name: str, stream: IO[bytes], options: Options, zipped: bool = False) -> Batch:
    head = stream.read(64)
    stream.seek(0)
    if is_cotahist(head):
        if not zipped and stream.seek(0, io.SEEK_END) > MOST_COTAHIST_BYTES:
            raise _too_big(MOST_COTAHIST_BYTES)
        stream.seek(0)
        return read_cotahist(stream, frozenset(options.symbols))
    if head.startswith(b"PK"):
        try:
            return _read_zip(name, stream, options, zipped)
        except DAMAGED_ZIP:
            raise DataError(gettext("The ZIP is cut, damaged or has a password.")) from None
    content = _whole(stream)
    if head.startswith(OLD_EXCEL):
        return _read_book(name, content, options)
    return read_text(name, _decode(content), options)


def _read_zip(name: str, stream: IO[bytes], options: Options, nested: bool) -> Batch:
    archive = zipfile.ZipFile(stream)
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        stream.seek(0)
        return _read_book(name, _whole(stream), options)
    members = [each for each in archive.infolist() if not each.is_dir()]
    if len(members) > 1:
        members = [each for each in members if _is_data(PurePath(each.filename))]
    if nested:
        raise DataError(gettext("A ZIP inside a ZIP is not opened. Unpack the outer one."))
    if len(members) > MOST_FILES:
        raise DataError(gettext("Too much for one import. Bring it in parts."))
    if sum(member.file_size for member in members) > MOST_COTAHIST_BYTES:
        raise _too_big(MOST_COTAHIST_BYTES)
    batch, rows, table_bytes = Batch(), 0, 0
    for member in members:
        inner = PurePath(member.filename).name
        with archive.open(member) as content:
            table_bytes += 0 if is_cotahist(content.read(64)) else member.file_size
            content.seek(0)
            if table_bytes > MOST_TABLE_BYTES:
                raise _too_big(MOST_TABLE_BYTES)
            try:
                batch.extend(part := _read(inner, content, options, zipped=True), inner)
            except DataError as error:
                raise DataError(f"{inner}: {error}") from None
        if (rows := rows + part.row_count()) > MOST_ROWS:
            raise DataError(gettext("Too much for one import. Bring it in parts."))
    return batch


def _whole(stream: IO[bytes]) -> bytes:
    content = stream.read(MOST_TABLE_BYTES + 1)
    if len(content) > MOST_TABLE_BYTES:
        raise _too_big(MOST_TABLE_BYTES)
    return content


def _too_big(limit: int) -> DataError:
    return DataError(gettext("The file holds more than %(limit)s MB.") % {"limit": limit // MB})


def _decode(content: bytes) -> str:
    import chardet

    usual = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
    found = chardet.detect(content, max_bytes=4096, prefer_superset=True, include_encodings=usual)
    return content.decode(found["encoding"] or "utf-8", "replace")


def _read_book(name: str, content: bytes, options: Options) -> Batch:
    """Sheets that hold no table, such as a cover, are passed over."""
    batch, unread = Batch(), DataError(gettext("There are no rows of data."))
    for title, rows in read_sheets(content):
        try:
            found = tables(rows, name, options)
        except DataError as error:
            if error.line:
                raise
            unread = error
            continue
        for table in found:
            table.symbol = table.symbol or (clean_symbol(title) if looks_like_symbol(title) else "")
            batch.extend(_read_table(table), name)
    if not batch.subjects() and not batch.findings:
        raise unread
    return batch


def read_text(name: str, text: str, options: Options) -> Batch:
    if not text.strip():
        return Batch(findings=[Finding("no_rows")])
    if not text.lstrip().startswith(("{", "[")):
        return _read_rows(name, csv_rows(text), options, text.endswith(("\n", "\r")))
    try:
        body = msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise DataError(
            gettext("The JSON is cut or damaged (%(cause)s).") % {"cause": error}
        ) from None
    batch = read_reply(body, name, options)
    if batch is None:
        return (
            _read_rows(name, _records(body), options)
            if body
            else Batch(findings=[Finding("no_rows")])
        )
    batch.findings += [Finding("no_rows")] * (not batch.subjects())
    return batch


def _records(body: Any) -> Rows:
    """A list of objects, as Banco Central and pandas write."""
    if not isinstance(body, list) or not all(isinstance(each, dict) for each in body):
        raise DataError(gettext("The JSON does not have the expected form."))
    names = list(body[0])
    return [names, *([str(record.get(name, "")) for name in names] for record in body)]


def _read_rows(name: str, rows: Rows, options: Options, ends_well: bool = True) -> Batch:
    batch = Batch()
    for table in tables(rows, name, options, ends_well):
        batch.extend(_read_table(table), name)
    return batch


def _read_table(table: Table) -> Batch:
    with np.errstate(all="ignore"):  # Absurd values are reported later, by line.
        batch = _by_columns(table) if len(table.lines) else Batch(findings=[Finding("no_rows")])
    batch.findings += table.findings
    return batch


def _by_columns(table: Table) -> Batch:
    if "bond" in table:
        return read_bonds(table)
    if any(role in table for role in AMOUNT_ROLES) and (
        "last_with" in table or "pay_date" in table
    ):
        return read_events(table)
    if "date" in table:
        if close := next((role for role in ("close", "price", "adjusted") if role in table), None):
            return read_prices(table, close)
        if rates := rate_columns(table):
            return read_rates(table, rates)
        if "dividend" in table or "split" in table:
            return read_events(table)
        if "value" in table:
            return read_events(table) if lists_events(table) else read_prices(table, "value")
        if roles := side_by_side(table):
            return read_closes(table, roles)
    raise DataError(gettext("No column holds a closing price, a dividend or a known rate."))
