"""A query runs on a private copy of what its owner may see, never on the product's database."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import batched
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.flows import checks, limits
from apps.flows.checks import Field
from apps.flows.steps.databases import Result, Sqlite, cell, select_outside, too_slow
from apps.flows.steps.kinds import Call, Refused, attempts, kind
from apps.flows.steps.tables import TABLES, Sight
from apps.flows.values import Invalid
from apps.games.database import consistent_read

if TYPE_CHECKING:
    from apps.flows.models import Owner

WHOLE = "id portfolio rank quantity filled_quantity volume order_id"
FRACTIONS = (
    "open high low close change net_worth return score cash reserved free_cash contributed cost"
    " average_price price value gain limit_price stop_price fee amount"
)
# With a type, a column compares as a number with a parameter that came as text.
TYPES = dict.fromkeys(WHOLE.split(), "INTEGER") | dict.fromkeys(FRACTIONS.split(), "REAL")
SCHEMA = "".join(
    f"CREATE TABLE {name} ("
    + ", ".join(f'"{column}" {TYPES.get(column, "")}' for column in table.columns)
    + ");"
    for name, table in TABLES.items()
)


def query(value: Any) -> str:
    if "${" in (value := checks.short_text(20_000)(value)):
        raise Invalid(_("Put the value under “params”, and write :name in the query."))
    return value


@contextmanager
def prepared(fields: dict[str, Any]) -> Iterator[Sqlite]:
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(SCHEMA)
        # Or a misspelt "column" would be taken for a text.
        connection.setconfig(sqlite3.SQLITE_DBCONFIG_DQS_DML, False)
        database = Sqlite(connection, fields["timeout"])
        database.prepare(fields["query"], fields["params"])
        yield database


def permit(owner: Owner, match_id: int | None, fields: dict[str, Any]) -> None:
    if name := fields["database"]:
        if owner.host_id is None or name.lower() not in settings.FLOW_DATABASES:
            raise Refused(_("No admin has given you a database “%s”.") % name, "not_allowed")
    elif isinstance(fields["params"], dict):
        with prepared(fields) as database:
            if "bars" in database.tables_read and not fields["symbols"]:
                raise Refused(_("To read bars, list the “symbols” that you need."))
            if database.tables_read & TABLES.keys():
                owner.viewer(match_id)


@kind(
    "sql",
    gettext_lazy("SQL query"),
    {
        "query": Field(query),
        "params": Field(checks.mapping_of(checks.name, checks.anything), {}, filled=True),
        "symbols": Field(checks.list_of(checks.text, limits.SQL_SYMBOLS), None, filled=True),
        "database": Field(checks.name, None),
        **attempts(5),
    },
    headline="query",
    permit=permit,
)
def sql(call: Call) -> Result:
    fields = call.fields
    if name := fields["database"]:
        url = settings.FLOW_DATABASES[name.lower()]
        return select_outside(url, fields["query"], fields["params"], fields["timeout"])
    with prepared(fields) as database:
        if needed := database.tables_read & TABLES.keys():
            with consistent_read():
                sight = Sight(call.viewer(), fields["symbols"] or [])
                for name in needed:
                    _copy(name, sight, database)
        return database.select(fields["query"], fields["params"])


def _copy(name: str, sight: Sight, database: Sqlite) -> None:
    columns, rows = TABLES[name]
    statement = f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})"
    for some in batched(rows(sight), 2000, strict=False):
        values = [[cell(row[column]) for column in columns] for row in some]
        database.connection.executemany(statement, values)
        if database.is_late():
            raise too_slow(database.timeout_s)
