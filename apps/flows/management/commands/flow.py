from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, CommandParser
from django.utils import translation

from apps.accounts import hosts
from apps.accounts.api import Problem
from apps.flows import library, limits
from apps.flows.document import Mistakes
from apps.flows.models import Flow, Owner
from apps.games.database import writing


class Command(BaseCommand):
    help = "Lists, checks, imports and exports a host's flows."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        each = {
            "list": actions.add_parser("list"),
            "check": actions.add_parser("check", help="find the mistakes in files"),
            "import": actions.add_parser(
                "import", help="add them, or replace those with their slug"
            ),
            "export": actions.add_parser("export", help="print a flow's file"),
        }
        for name in ("check", "import"):
            each[name].add_argument("files", nargs="+", type=Path, metavar="FILE")
        each["export"].add_argument("slug")
        for action in each.values():
            action.add_argument("--host", default=hosts.OWNER, help="a username")

    def handle(self, *args: Any, action: str, host: str, **options: Any) -> str:
        try:
            self.owner = Owner(host_id=hosts.find_or_create(host).pk)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        if action == "list":
            return "\n".join(map(line, self.owner.flows().order_by("slug")))
        if action == "export":
            if flow := self.owner.flows().filter(slug=options["slug"].lower()).first():
                return flow.document.source
            raise CommandError(f"{host} has no flow named {options['slug']}.")
        checked = [self.checked(path) for path in options["files"]]
        return self.save(checked) if action == "import" else "No mistakes."

    def checked(self, path: Path) -> tuple[str, str]:
        try:
            with path.open("rb") as file, translation.override("en"):
                source = library.decoded(file.read(limits.DOCUMENT_BYTES))
                return library.check(self.owner, source).slug, source
        except OSError as error:
            raise CommandError(f"{path}: {error.strerror}") from None
        except Mistakes as error:
            with translation.override("en"):
                raise CommandError("\n".join(f"{path}: {each}" for each in error.found)) from None

    def save(self, checked: list[tuple[str, str]]) -> str:
        """All of them or none."""
        own = self.owner.flows()
        try:
            with writing(), translation.override("en"):
                saved = [
                    library.save(self.owner, source, own.filter(slug=slug).first())
                    for slug, source in checked
                ]
        except Problem as problem:
            raise CommandError(problem.detail) from None
        return "\n".join(map(line, saved))


def line(flow: Flow) -> str:
    schedule = flow.definition.schedule
    return f"{flow.slug}\tversion {flow.version}\t{schedule.cron if schedule else flow.path}"
