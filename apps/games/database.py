"""The two kinds of transaction that matches need, and writing many rows without the ORM."""

import shutil
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache, reduce
from itertools import batched, chain, groupby, islice
from operator import iadd
from typing import Any

import msgspec
from django.conf import settings
from django.db import connection, models, transaction

# SQLite's own way of waiting for another writer is to sleep and try again.
sqlite_writer = threading.RLock()
_thread = threading.local()

type Row = Sequence[Any]

FEW_ROWS = 4
ROWS_IN_A_STATEMENT = (64, 16, 4, 1)  # Few sizes, since each connection keeps them all compiled.
RESERVE_BYTES = 50_000_000
BEGIN_READING = {
    "sqlite": "BEGIN DEFERRED",
    "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
}


@contextmanager
def writing() -> Iterator[None]:
    with sqlite_writer if connection.vendor == "sqlite" else nullcontext(), transaction.atomic():
        yield


@contextmanager
def consistent_read() -> Iterator[None]:
    """Every query inside sees the same commit, and no writer waits. Nothing inside may write."""
    if connection.in_atomic_block or getattr(_thread, "reading", False):
        yield
        return
    assert connection.features.supports_json_field  # Django's first test of it needs a transaction.
    with connection.cursor() as cursor:
        cursor.execute(BEGIN_READING[connection.vendor])
    _thread.reading = True
    try:
        yield
    finally:
        _thread.reading = False
        with connection.wrap_database_errors:
            # A rollback would make psycopg forget its prepared statements.
            is_sqlite, driver = connection.vendor == "sqlite", connection.connection
            (driver.rollback if is_sqlite else driver.commit)()


def is_disk_nearly_full() -> bool:
    """Clocks stop while there is still room to store that they have."""
    return connection.vendor == "sqlite" and shutil.disk_usage(settings.HOME).free < RESERVE_BYTES


class CompiledQuery:
    """For a `values_list` that each request runs: the ORM takes a millisecond to write its SQL."""

    def __init__(self, rows: models.QuerySet[Any, Any]) -> None:
        self.compiler = rows.query.get_compiler("default")
        self.sql, _ = self.compiler.as_sql()
        self.converters = self.compiler.get_converters([each[0] for each in self.compiler.select])

    def first(self, *parameters: str) -> Sequence[Any] | None:
        with connection.cursor() as cursor:
            cursor.execute(self.sql, parameters)
            return next(
                iter(self.compiler.apply_converters(cursor.fetchall(), self.converters)), None
            )


def insert(
    model: type[models.Model],
    columns: tuple[str, ...],
    rows: Iterable[Row],
    unique: tuple[str, ...] = (),
) -> None:
    """A row that has the `unique` columns of a stored one replaces it. The ORM takes ten times
    as long as the database does."""
    rows = iter(rows)
    if not (first := list(islice(rows, FEW_ROWS + 1))):
        return
    with connection.cursor() as cursor:
        if len(first) <= FEW_ROWS:
            cursor.execute(_insert_sql(model, columns, unique, len(first)), _cells(first))
        elif connection.vendor == "postgresql":
            array = msgspec.json.encode([*first, *rows]).decode()
            cursor.execute(_insert_sql(model, columns, unique), [array])
        else:
            # Each statement queues for the interpreter again, while all writers wait.
            for size, groups in groupby(_in_statements(chain(first, rows)), len):
                sql = _insert_sql(model, columns, unique, size)
                cursor.executemany(sql, map(_cells, groups))  # type: ignore[arg-type]


def _in_statements(rows: Iterable[Row]) -> Iterator[Sequence[Row]]:
    """Lazily, so that a row is still in the processor's cache when SQLite reads it."""
    for some in batched(rows, ROWS_IN_A_STATEMENT[0], strict=False):
        for size in ROWS_IN_A_STATEMENT:
            while len(some) >= size:
                yield some[:size]
                some = some[size:]


def _cells(rows: Sequence[Row]) -> list[Any]:
    return reduce(iadd, rows, [])


@cache
def _insert_sql(
    model: type[models.Model], columns: tuple[str, ...], unique: tuple[str, ...], rows: int = 0
) -> str:
    """For that many rows of parameters, or for one JSON array of any length."""
    names = ", ".join(f'"{name}"' for name in columns)
    # Django would turn each "%s" into SQLite's "?" at every call.
    row = f"({','.join('?' if connection.vendor == 'sqlite' else '%s' for _ in columns)})"
    source = f"VALUES {','.join([row] * rows)}" if rows else _json_rows(model, columns)
    # Callers roll back a whole transaction, so SQLite need keep no journal of each statement.
    verb = "INSERT OR FAIL" if connection.vendor == "sqlite" else "INSERT"
    sql = f"{verb} INTO {model._meta.db_table} ({names}) {source}"
    if not unique:
        return sql
    updates = ", ".join(f'"{name}" = excluded."{name}"' for name in columns if name not in unique)
    return f"{sql} ON CONFLICT ({', '.join(unique)}) DO UPDATE SET {updates}"


def _json_rows(model: type[models.Model], columns: tuple[str, ...]) -> str:
    """PostgreSQL unpacks one JSON array six times as fast as psycopg sends its rows."""
    types = {field.column: field.db_type(connection) for field in model._meta.fields}
    values = [
        f"decode(value->>{at}, 'base64')"
        if types[name] == "bytea"
        else f"(value->>{at})::{str(types[name]).partition('(')[0]}"
        for at, name in enumerate(columns)
    ]
    return f"SELECT {', '.join(values)} FROM jsonb_array_elements(%s::jsonb)"
