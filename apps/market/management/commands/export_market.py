from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.utils.translation import gettext

from apps.market.catalogue import find_market
from apps.market.export import csv_lines, find_history
from apps.market.findings import DataError
from apps.market.symbols import clean_symbol


class Command(BaseCommand):
    help = "Prints one symbol's daily bars as CSV, as they were traded."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")
        parser.add_argument("--symbol", required=True)

    def handle(self, *args: Any, name: str, symbol: str, **options: Any) -> None:
        if not (market := find_market(name)):
            raise CommandError(gettext("There is no market “%(name)s”.") % {"name": name})
        try:
            history = find_history(market, clean_symbol(symbol))
        except DataError as error:
            raise CommandError(error) from None
        if not history:
            message = gettext("“%(name)s” has no prices of %(symbol)s.")
            raise CommandError(message % {"name": name, "symbol": symbol})
        self.stdout.write("\n".join(csv_lines(history)))
