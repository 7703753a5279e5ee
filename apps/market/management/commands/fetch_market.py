import threading
from argparse import ArgumentParser
from datetime import date
from functools import partial
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.utils.translation import gettext
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from apps.market.download.job import DEFAULT_MARKET, DEFAULT_YEARS, Job, claim
from apps.market.download.progress import State, Step, steps_of
from apps.market.findings import DataError
from apps.market.summary import coverage
from apps.market.symbols import parse_symbols


class Command(BaseCommand):
    help = "Downloads real history into a market. Run it again to go on, or to bring what is new."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--market", default=DEFAULT_MARKET, metavar="NAME", help="default: %(default)s")
        add(
            "--start",
            type=date.fromisoformat,
            metavar="YYYY-MM-DD",
            help=f"the first day to play; default: 1 January, {DEFAULT_YEARS} years ago",
        )
        add("--symbol", action="append", default=[], help="instead of the ready list")

    def handle(self, *args: Any, **given: Any) -> None:
        try:
            symbols = parse_symbols(" ".join(given["symbol"]))
            download = claim(given["market"], given["start"], symbols)
        except DataError as error:
            raise CommandError(error) from None
        columns = "{task.description}", BarColumn(15), MofNCompleteColumn()
        item = TextColumn("{task.fields[item]}")
        with Progress(*columns, item, console=Console(stderr=True), transient=True) as bars:
            for step in steps_of(download):
                bars.add_task(step.label, total=None, item="")
            steps = Job(download, threading.Event(), partial(_show, bars)).run()
        for step in (each for each in steps if each.state is not State.NEEDLESS):
            self.stdout.write(f"{'+' if step.state is State.DONE else '!'} {step.label}")
            for problem in step.problems:
                self.stdout.write(f"    {problem}")
        self.stdout.write(coverage(download.market.name))
        if not all(step.succeeded for step in steps):
            raise CommandError(gettext("Some data is missing. Download again to fetch only that."))


def _show(bars: Progress, steps: list[Step]) -> None:
    for task, step in zip(bars.task_ids, steps, strict=True):
        size = f" {step.megabytes} MB" if step.item and step.megabytes else ""
        bars.update(task, completed=step.done, total=step.total, item=step.item + size)
