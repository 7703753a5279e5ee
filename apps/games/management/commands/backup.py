import sqlite3
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import Error as DatabaseError

from project import backups


class Command(BaseCommand):
    help = "Copies everything to one file, while matches go on, and prints its path."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", nargs="?", type=Path, help="default: in the home's backups/")

    def handle(self, *args: Any, path: Path | None, **options: Any) -> str:
        if path and path.exists():
            raise CommandError(f"{path} exists. Give the name of a new file.")
        try:
            return str(backups.back_up(path or backups.default_path("backup")))
        except (OSError, sqlite3.Error, DatabaseError) as error:
            raise CommandError(f"The backup could not be written: {error}") from None
