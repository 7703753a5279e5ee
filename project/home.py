"""An embedded home prepares itself: no command asks the user to migrate first."""

import sys
from importlib import import_module

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from project import backups
from project.cluster import running

NEED_NO_TABLES = {"help", "version", "check", "makemigrations", "showmigrations", "cluster"}
MAKE_THEIR_OWN = {"migrate", "restore"}  # At scale, the operator says when.


def prepare_for(arguments: list[str]) -> None:
    command = arguments[0] if arguments else "help"
    if command in NEED_NO_TABLES or command.startswith("-") or {"-h", "--help"} & set(arguments):
        return
    if settings.EMBEDDED and (objection := running.objection_to(command)):
        sys.exit(objection)
    skip_optional_imports()
    django.setup()
    if not has_pending_migrations():
        return
    if not settings.EMBEDDED and command not in MAKE_THEIR_OWN:
        sys.exit("The database is behind this version of Pregão. Run `pregao migrate` first.")
    with FileLock(settings.HOME / "migrate.lock"):
        if has_pending_migrations():
            back_up_before_upgrading()
            if command != "migrate":
                call_command("migrate", verbosity=0)


def skip_optional_imports() -> None:
    """DRF loads these if it finds them, for features that we do not use: 15 MB at each start."""
    unused = {"django.contrib.postgres", "pygments", "markdown", "requests"} - sys.modules.keys()
    sys.modules.update(dict.fromkeys(unused))  # type: ignore[arg-type]
    import_module("rest_framework.compat")
    for name in unused:
        del sys.modules[name]


def has_pending_migrations() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def back_up_before_upgrading() -> None:
    from apps.accounts import local_server

    if settings.EMBEDDED and local_server.is_running():
        sys.exit("An older Pregão is running on this home. Stop it, and try again.")
    if MigrationExecutor(connection).loader.applied_migrations:
        path = backups.back_up(backups.default_path("upgrade"))
        print(f"Upgrading the database. It was first backed up to {path}", file=sys.stderr)
