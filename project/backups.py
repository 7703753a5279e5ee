"""A backup is one SQLite file, whichever database it is of. It holds the secret key too."""

import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from itertools import batched
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import connection, connections, models, transaction
from django.db.backends.base.base import BaseDatabaseWrapper as Database
from django.db.migrations.executor import MigrationExecutor

ABOUT = "pregao_backup"
ROWS_AT_ONCE = 500


def default_path(why: str) -> Path:
    (folder := settings.HOME / "backups").mkdir(exist_ok=True)
    return folder / f"{datetime.now():%Y-%m-%d-%H%M%S-%f}-{why}.sqlite3"


def back_up(path: Path) -> Path:
    """All from one commit, while others go on writing. The file appears only when it is whole."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        (draft := Path(folder, "draft")).touch(mode=0o600)
        connection.ensure_connection()
        if connection.vendor == "sqlite":
            with closing(sqlite3.connect(draft)) as copy:
                connection.connection.backup(copy)
        else:
            with opened(draft) as copy_of, transaction.atomic(), connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                MigrationExecutor(copy_of).migrate(applied(connections["default"]))
                replace_rows(connections["default"], copy_of)
        with closing(sqlite3.connect(draft)) as copy, copy:
            copy.execute("PRAGMA journal_mode=DELETE")
            copy.execute(f"CREATE TABLE {ABOUT} AS SELECT ? AS secret_key", [settings.SECRET_KEY])
        return draft.replace(path)


def secret_key_in(path: Path) -> str:
    """Also checks that the file is a whole backup."""
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as backup:
            if backup.execute("PRAGMA quick_check").fetchone() == ("ok",):
                return backup.execute(f"SELECT secret_key FROM {ABOUT}").fetchone()[0]
            cause = "it is damaged"
    except sqlite3.Error as error:
        cause = str(error)
    raise CommandError(f"{path} cannot be read as a Pregão backup: {cause}.")


def restore(path: Path, before_commit: Callable[[], object]) -> None:
    """Replaces every row in one transaction. An older backup is migrated first, in a copy."""
    with (
        tempfile.TemporaryDirectory(dir=settings.HOME) as folder,
        opened(shutil.copyfile(path, Path(folder, "copy"))) as backup,
    ):
        executor = MigrationExecutor(backup)
        if executor.loader.applied_migrations.keys() - executor.loader.graph.nodes.keys():
            raise CommandError("This backup is of a newer Pregão. Upgrade this one first.")
        executor.migrate(executor.loader.graph.leaf_nodes())
        with transaction.atomic():
            replace_rows(backup, connections["default"])
            before_commit()


@contextmanager
def opened(path: Path) -> Iterator[Database]:
    file = {"ENGINE": "django.db.backends.sqlite3", "NAME": path}
    connections.settings["backup"] = connections.configure_settings({"default": file})["default"]
    try:
        yield connections["backup"]
    finally:
        connections["backup"].close()
        del connections["backup"], connections.settings["backup"]


def applied(database: Database) -> list[tuple[str, str]]:
    """Each app's last migration."""
    loader = MigrationExecutor(database).loader
    plans = (loader.graph.forwards_plan(leaf) for leaf in loader.graph.leaf_nodes())
    done = [each for plan in plans for each in plan if each in loader.applied_migrations]
    return list({app: (app, name) for app, name in dict.fromkeys(done)}.values())


def replace_rows(source: Database, target: Database) -> None:
    """By the models as the source's migrations left them, which may be older than the code."""
    state = MigrationExecutor(source).loader.project_state(applied(source))
    tables = state.apps.get_models(include_auto_created=True)
    names = [target.ops.quote_name(model._meta.db_table) for model in tables]
    with transaction.atomic(target.alias), target.cursor() as cursor:
        if target.vendor == "postgresql":
            # Workers lock a match's row first, so in that order nobody deadlocks.
            first_the_matches = sorted(names, key=lambda name: name != '"games_match"')
            cursor.execute(f"LOCK TABLE {', '.join(first_the_matches)} IN EXCLUSIVE MODE")
        for name in names:
            cursor.execute(f"DELETE FROM {name}")
        for model in tables:
            _copy_table(model, source, target)


def _copy_table(model: type[models.Model], source: Database, target: Database) -> None:
    fields, table = model._meta.concrete_fields, model._meta.db_table
    columns = f"{table} ({', '.join(target.ops.quote_name(str(each.column)) for each in fields)})"
    stored = model._base_manager.using(source.alias).values_list(*(each.attname for each in fields))
    rows = (
        [_prepared(field, value, target) for field, value in zip(fields, row, strict=True)]
        for row in stored.order_by("pk").iterator(ROWS_AT_ONCE)
    )
    with target.cursor() as cursor:
        if target.vendor == "sqlite":
            marks = ", ".join(["%s"] * len(fields))
            for some in batched(rows, ROWS_AT_ONCE, strict=False):
                cursor.executemany(f"INSERT INTO {columns} VALUES ({marks})", some)
            return
        with cursor.copy(f"COPY {columns} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
        if isinstance(model._meta.pk, models.AutoField):
            # Never back: an id that a socket or a cookie still holds must not be given again.
            sequence = f"pg_get_serial_sequence('{table}', 'id')"
            cursor.execute(
                f"SELECT setval({sequence}, greatest(nextval({sequence}), max(id))) FROM {table}"
            )


def _prepared(field: models.Field, value: Any, target: Database) -> Any:
    if value is None and not field.null and isinstance(field, models.JSONField):
        return target.ops.adapt_json_value(None, None)
    return field.get_db_prep_save(value, target)
