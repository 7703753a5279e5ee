from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db.models import Count
from rest_framework.exceptions import ValidationError

from apps.accounts import local_server
from apps.accounts.api import in_one_line
from apps.games import instructions
from apps.games.api import serializers
from apps.games.api.base import checked
from apps.games.envelopes import Instruction
from apps.games.management.options import add_match_options, create_from
from apps.games.models import Match
from apps.games.remote import instruct
from apps.games.verify import verify


class Command(BaseCommand):
    help = "The host's controls. They work beside a running server too."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        self.actions = parser.add_subparsers(dest="action", required=True)
        add_match_options(self.actions.add_parser("create", help="prints its id and code"), "Match")
        self.actions.add_parser("list", help="every match")
        self.add_action("start", "opens the first day, paused")
        self.add_action("speed", "runs the clock").add_argument("days_per_second", help="0 pauses")
        self.add_action("step", "plays some days").add_argument("days", nargs="?", default=1)
        self.add_action("stop", "ends it for good")
        self.add_action("verify", "replays it, and exits with 0 if the result agrees")

    def add_action(self, name: str, help: str) -> CommandParser:
        action = self.actions.add_parser(name, help=help)
        action.add_argument("id", type=int)
        return action

    def handle(self, *args: Any, action: str, **options: Any) -> str:
        if "id" in options:
            options["match"] = Match.objects.filter(pk=options["id"]).first()
            if options["match"] is None:
                raise CommandError(f"There is no match {options['id']}. See `match list`.")
        try:
            return getattr(self, action)(**options)
        except ValidationError as error:
            raise CommandError(in_one_line(error)) from None

    def create(self, **options: Any) -> str:
        match, server = create_from(options), local_server.find()
        base = settings.PUBLIC_URL or (server.url if server and local_server.is_running() else "")
        return f"id: {match.pk}\ncode: {match.code}\ninvite: {base}/join/{match.code}/"

    def list(self, **_: Any) -> str:
        columns = ("id", "status", "today", "players", "code", "host__username", "name")
        rows = Match.objects.annotate(players=Count("seats")).order_by("id").values_list(*columns)
        header = (*columns[:-2], "host", "name")
        return "\n".join("\t".join(map(str, row)) for row in [header, *rows])

    def start(self, match: Match, **_: Any) -> str:
        return tell(match, instructions.Start())

    def speed(self, match: Match, days_per_second: str, **_: Any) -> str:
        speed = checked(serializers.Speed, {"days_per_second": days_per_second})
        if speed["days_per_second"] and settings.EMBEDDED and not local_server.is_running():
            raise CommandError(
                "The clock needs a running server. Start `play`, or use `match step`."
            )
        return tell(match, instructions.SetSpeed(**speed))

    def step(self, match: Match, days: str, **_: Any) -> str:
        return tell(match, instructions.Step(**checked(serializers.Step, {"days": days})))

    def stop(self, match: Match, **_: Any) -> str:
        return tell(match, instructions.Stop())

    def verify(self, match: Match, **_: Any) -> str:
        verdict = verify(match.pk)
        if verdict.mismatches:
            raise CommandError(f"The replay disagrees: {'; '.join(verdict.mismatches)}.")
        return f"The replay agrees. Digest: {verdict.digest}"


def tell(match: Match, instruction: Instruction) -> str:
    clock = instruct(match, instruction)
    return f"{clock['status']} on {clock['today']}, day {clock['day']} of {clock['days']}"
