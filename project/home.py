"""An embedded home prepares itself: no command asks the user to migrate first."""

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

NEED_NO_TABLES = {"help", "version", "check", "migrate", "makemigrations", "showmigrations"}


def prepare_for(arguments: list[str]) -> None:
    if not arguments or arguments[0] in NEED_NO_TABLES or {"-h", "--help"} & set(arguments):
        return
    django.setup()
    if settings.EMBEDDED and has_pending_migrations():
        with FileLock(settings.HOME / "migrate.lock"):
            call_command("migrate", verbosity=0)


def has_pending_migrations() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))
