from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.utils import translation

from apps.accounts import hosts
from apps.accounts.api import Problem
from apps.games.management.commands import match as controls
from apps.games.models import Match
from apps.reports.archive import importing, reading, writing

UNFINISHED = "The match has not ended, and its archive holds the future: keep it from the players."


class Command(controls.Command):
    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        export = self.add_action("export", "writes its archive, and prints the file's name")
        export.add_argument("--output", type=Path, help="default: pregao-ID.zip")
        restore = self.actions.add_parser("import", help="verifies an archive, and stores it")
        restore.add_argument("file", type=Path)
        restore.add_argument("--host", default=hosts.OWNER, help="a username")
        restore.set_defaults(action="restore")

    def handle(self, *args: Any, **options: Any) -> str:
        try:
            return super().handle(*args, **options)
        except (Problem, OSError) as error:
            raise CommandError(error) from None

    def export(self, match: Match, output: Path | None, **_: Any) -> str:
        path = output or Path(writing.file_name(match))
        path.write_bytes(writing.export_match(match.pk))
        if not match.has_ended:
            self.stderr.write(UNFINISHED)
        return str(path)

    def restore(self, file: Path, host: str, **_: Any) -> str:
        with file.open("rb") as opened, translation.override("en"):
            match = importing.import_match(
                hosts.find_or_create(host), opened.read(reading.MOST_BYTES + 1)
            )
        return f"id: {match.pk}\nThe replay agrees."
