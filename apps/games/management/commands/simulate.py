import time
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from apps.accounts.api import encode
from apps.games import store
from apps.games.instructions import MAX_SEATS
from apps.games.management.options import add_match_options, create_from
from apps.games.models import Match
from apps.games.simulation import RandomTraders, SeatPlayers, play_through
from apps.realtime.runtime import runtime


class Command(BaseCommand):
    help = "Plays and stores a match without a browser, as fast as it goes."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        add_match_options(parser, "Simulation")
        parser.add_argument("--players", type=int, default=1)
        parser.add_argument("--seed", type=int, default=0, help="the same seed, the same digest")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> str:
        if not 1 <= options["players"] <= MAX_SEATS:
            raise CommandError(f"--players must be between 1 and {MAX_SEATS}.")
        if not 0 <= options["seed"] < 2**62:
            raise CommandError("--seed must be between 0 and 2^62.")
        match = create_from(options, options["seed"])
        with runtime.in_background([]):
            began = time.perf_counter()
            self.play(match, options)
            seconds = time.perf_counter() - began
        match.refresh_from_db()
        if not match.has_ended:
            raise CommandError(f"Match {match.pk} stopped short, on {match.today}.")
        report = self.report(match) | {"seconds": round(seconds, 4)}
        if options["json"]:
            return encode(report).decode()
        return "\n".join(f"{name}: {value}" for name, value in report.items())

    def play(self, match: Match, options: dict[str, Any]) -> None:
        play_through(match, [SeatPlayers(options["players"])], [RandomTraders])

    def report(self, match: Match) -> dict[str, Any]:
        game = store.load_game(match)
        return {"id": match.pk, "days": game.day - game.first_day, "digest": game.digest()}
