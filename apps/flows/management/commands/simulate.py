from pathlib import Path
from typing import Any

import msgspec
from django.core.management import CommandError, CommandParser
from rest_framework.exceptions import ValidationError

from apps.accounts.api import decode, in_one_line
from apps.flows import library
from apps.flows.bots.instructions import MAX_SCRIPTS, AddRival
from apps.flows.bots.pilot import Memory
from apps.flows.bots.rivals import RIVALS
from apps.flows.bots.script import Program, parameters_of, source_of
from apps.flows.bots.serializers import read_params
from apps.flows.sandbox import MAX_CODE_CHARS, ScriptError
from apps.flows.values import Invalid
from apps.games.management.commands import simulate
from apps.games.models import Match
from apps.games.ranking import Ranking
from apps.games.simulation import play_through


class Command(simulate.Command):
    program: Program | None = None

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        built_in = ", ".join(RIVALS)
        parser.add_argument("--strategy", metavar="NAME_OR_FILE", help=f"{built_in}, or a file")
        parser.add_argument("--param", metavar="NAME=VALUE", action="append", default=[])

    def handle(self, *args: Any, **options: Any) -> str:
        if options["strategy"] is not None:
            if options["players"] > MAX_SCRIPTS:
                raise CommandError(f"A strategy plays for at most {MAX_SCRIPTS} players.")
            self.program = checked_program(options["strategy"], options["param"])
        elif options["param"]:
            raise CommandError("--param needs --strategy.")
        return super().handle(*args, **options)

    def play(self, match: Match, options: dict[str, Any]) -> None:
        if self.program is None:
            super().play(match, options)
            return
        play_through(match, [AddRival("Bot", self.program)] * options["players"])
        bots = list(match.bots.order_by("seat"))
        memories = [msgspec.json.decode(bot.memory, type=Memory) for bot in bots]
        for line in memories[0].log if memories else ():
            self.stderr.write(f"{line.date} {line.text}", style_func=str)
        for bot, memory in zip(bots, memories, strict=True):
            if memory.error:
                raise CommandError(str(ScriptError(memory.error, memory.error_line)))
            if bot.missed_days:
                raise CommandError(
                    f"The script ran out of time or memory on {bot.missed_days} days."
                )

    def report(self, match: Match) -> dict[str, Any]:
        report = super().report(match)
        if self.program and (first := Ranking(match, match.seats.all()).of(0)):
            report |= {"net_worth": first.net_worth, "return": first.gain}
            report["orders"] = match.orders.filter(portfolio=0).count()
        return report


def checked_program(strategy: str, params: list[str]) -> Program:
    try:
        program = Program(code_of(strategy), read_params(dict(map(name_and_value, params))))
        parameters_of(program)
    except ValidationError as error:
        raise CommandError(in_one_line(error)) from None
    except (ScriptError, Invalid) as error:
        raise CommandError(f"{strategy}: {error}") from None
    return program


def code_of(strategy: str) -> str:
    if strategy in RIVALS:
        return source_of(strategy)
    try:
        with Path(strategy).open("rb") as file:
            return library.decoded(file.read(4 * MAX_CODE_CHARS + 4))
    except OSError as error:
        built_in = f"The built-in strategies are: {', '.join(RIVALS)}."
        raise CommandError(f"{strategy}: {error.strerror}. {built_in}") from None


def name_and_value(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise CommandError(f"--param takes NAME=VALUE, not {text}.")
    try:
        return name, decode(value)
    except ValueError:
        return name, value
