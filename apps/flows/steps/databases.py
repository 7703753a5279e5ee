"""Running one read-only query, within a deadline and a size, on SQLite or PostgreSQL."""

import re
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from apps.flows import limits
from apps.flows.sandbox import MAX_RESULT_SIZE
from apps.flows.values import Invalid, as_text

READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
SQLITE_LIMITS = {
    sqlite3.SQLITE_LIMIT_LENGTH: 100_000,
    sqlite3.SQLITE_LIMIT_COLUMN: 200,
    sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH: 200,
    sqlite3.SQLITE_LIMIT_VDBE_OP: 50_000,
}
STEPS_BETWEEN_LOOKS_AT_THE_CLOCK = 5000
# What is quoted or commented out, a cast, or else a parameter.
PARAMETER = re.compile(
    r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?(?:\*/|$)|::|:([A-Za-z_]\w*)""", re.DOTALL
)

type Result = list[dict[str, Any]]


def too_slow(timeout_s: float) -> Invalid:
    return Invalid(_("The step took over %g s.") % timeout_s, "timeout")


def cell(value: Any) -> Any:
    """As SQLite holds it. It has no exact decimals."""
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, date):
        return value.isoformat()
    return as_text(value) if isinstance(value, list | dict) else value


class Sqlite:
    def __init__(self, connection: sqlite3.Connection, timeout_s: float) -> None:
        self.connection, self.timeout_s = connection, timeout_s
        self.deadline = time.monotonic() + timeout_s
        self.tables_read: set[str] = set()

    def is_late(self) -> bool:
        return time.monotonic() > self.deadline

    @contextmanager
    def guarded(self) -> Iterator[None]:
        connection = self.connection
        connection.execute("SELECT 1 FROM json_each('[]')")  # Its first use is more than a read.
        connection.set_authorizer(self._authorize)
        connection.set_progress_handler(self.is_late, STEPS_BETWEEN_LOOKS_AT_THE_CLOCK)
        for limit, most in SQLITE_LIMITS.items():
            connection.setlimit(limit, most)
        try:
            yield
        except (sqlite3.Error, OverflowError, MemoryError) as error:
            if self.is_late():
                raise too_slow(self.timeout_s) from None
            if "not authorized" in str(error) or "authorization denied" in str(error):
                raise Invalid(_("A query may only read, with SELECT."), "sql_error") from None
            raise Invalid(f"SQL: {error}", "sql_error") from None
        finally:
            connection.set_authorizer(None)
            connection.set_progress_handler(None, 0)

    def _authorize(self, action: int, *_about: str | None) -> int:
        return sqlite3.SQLITE_OK if action in READING else sqlite3.SQLITE_DENY

    def prepare(self, query: str, params: dict[str, Any]) -> None:
        """Checks it and fills `tables_read`, without running it.

        From its program, as the authorizer is not told of a table that only USING reads.
        """
        tables = dict(self.connection.execute("SELECT rootpage, name FROM sqlite_schema"))
        self.connection.text_factory = bytes  # The program quotes the query's blobs.
        with self.guarded():
            program = self.connection.execute(f"EXPLAIN {query}", dict.fromkeys(params)).fetchall()
        self.connection.text_factory = str
        pages = {page for _at, opcode, _cursor, page, *_rest in program if opcode == b"OpenRead"}
        self.tables_read = {tables[page] for page in pages & tables.keys()}

    def select(self, query: str, params: dict[str, Any]) -> Result:
        with self.guarded():
            cursor = self.connection.execute(query, {name: cell(params[name]) for name in params})
            return collected(cursor.description, cursor)


def select_outside(url: str, query: str, params: dict[str, Any], timeout_s: float) -> Result:
    if not url.startswith("sqlite:"):
        return _select_in_postgresql(url, query, params, timeout_s)
    path = Path(url.removeprefix("sqlite:///")).resolve()
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as connection:
            return Sqlite(connection, timeout_s).select(query, params)
    except sqlite3.Error:
        raise _unreachable() from None


def _select_in_postgresql(url: str, query: str, params: dict[str, Any], timeout_s: float) -> Result:
    import psycopg  # Slow to import, and most servers never need it.

    query = PARAMETER.sub(_for_psycopg, query.replace("%", "%%"))
    values = {
        name: as_text(each) if isinstance(each, dict) else each for name, each in params.items()
    }
    try:
        connection = psycopg.connect(url, connect_timeout=max(2, round(timeout_s)))
    except psycopg.Error:
        raise _unreachable() from None  # Its text names the host and the user.
    try:
        connection.read_only = True
        connection.execute("SELECT set_config('statement_timeout', %s, true)", [f"{timeout_s}s"])
        # A cursor is declared for exactly one statement, which must be a query.
        with connection.cursor("flow") as cursor:
            cursor.execute(query, values)
            return collected(cursor.description, cursor.fetchmany(limits.SQL_ROWS + 1))
    except psycopg.errors.QueryCanceled:
        raise too_slow(timeout_s) from None
    except psycopg.Error as error:
        raise Invalid(f"SQL: {error.diag.message_primary or error}", "sql_error") from None
    finally:
        connection.close()


def _for_psycopg(found: re.Match[str]) -> str:
    return f"%({found[1]})s" if found[1] else found[0]


def _unreachable() -> Invalid:
    return Invalid(_("Could not reach the database."), "unreachable")


def collected(description: Any, rows: Iterable[Sequence[Any]]) -> Result:
    names = [column[0] for column in description or ()]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise Invalid(_("Two columns are named “%s”. Rename one with AS.") % repeated[0])
    result, size = [], 0
    for row in rows:
        result.append({name: _tidy(value) for name, value in zip(names, row, strict=True)})
        size += sum(len(value) for value in row if isinstance(value, str | bytes)) + len(row)
        if len(result) > limits.SQL_ROWS:
            raise Invalid(_("A query gives at most %d rows.") % limits.SQL_ROWS, "too_large")
        if size > MAX_RESULT_SIZE:
            raise Invalid(_("The result is larger than %d characters.") % MAX_RESULT_SIZE)
    return result


def _tidy(value: Any) -> Any:
    """A fraction leaves as a Decimal of the 15 digits that a float can hold: 0.1 + 0.2 is 0.3."""
    return Decimal(f"{value:.15g}") if isinstance(value, float) else value
