from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.utils.translation import gettext

from apps.engine.history import AssetKind
from apps.market.findings import DataError, merged
from apps.market.importing import check_name, import_batch, plan_import, prepare
from apps.market.quotes import Basis, Options
from apps.market.readers import open_paths, read_files
from apps.market.summary import coverage, summarise
from apps.market.symbols import parse_renames, parse_symbols


class Command(BaseCommand):
    help = "Adds prices, events, rates or Tesouro prices to a market, from files or folders."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("paths", nargs="+", type=Path, metavar="PATH")
        add("--market", required=True, metavar="NAME", help="created if it is new")
        add(
            "--symbol",
            action="append",
            default=[],
            help="names a file's ticker or rate, or picks some from a file of many",
        )
        add("--prices", choices=["raw", "splits", "adjusted"], help="what they are adjusted for")
        add("--holds", choices=["prices", "dividends"], default="", help="what the values are")
        add("--decimal", choices=[",", "."], default="", metavar="MARK", help="a comma or a dot")
        add("--dates", choices=["dmy", "mdy"], default="", help="day or month first")
        add("--volume", choices=["shares", "reais"], default="")
        add("--type", choices=[kind.value for kind in AssetKind], help="the kind of asset")
        add("--rename", action="append", default=[], metavar="OLD=NEW", help="joins two tickers")
        add("--dry-run", action="store_true", help="report, and save nothing")

    def handle(self, *args: Any, **given: Any) -> None:
        try:
            name, options = check_name(given["market"]), _options(given)
            batch = read_files(open_paths(given["paths"]), options)
            if given["dry_run"]:
                plan = plan_import(name, prepare(batch, options), options)
            else:
                plan = import_batch(name, batch, options)
        except DataError as error:
            raise CommandError(f"{error}\n{gettext('Nothing was saved.')}") from None
        for line in (*merged(plan.findings), *summarise(plan)):
            self.stdout.write(str(line))
        self.stdout.write(gettext("Nothing was saved.") if given["dry_run"] else coverage(name))


def _options(given: dict[str, Any]) -> Options:
    return Options(
        symbols=parse_symbols(" ".join(given["symbol"])),
        prices=given["prices"] and Basis(given["prices"]),
        type=given["type"] and AssetKind(given["type"]),
        renames=parse_renames(" ".join(given["rename"])),
        **{name: given[name] for name in ("holds", "decimal", "dates", "volume")},
    )
