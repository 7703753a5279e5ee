"""Imports 400,000 rows with checks, adjustment and the commit, from two shapes of CSV.

One is a folder of Yahoo's files with dividends in `Adj Close`. The other is one table of many
symbols, as a Brazilian spreadsheet saves it. The baseline only splits the folder's text into cells,
with `csv`. The command's figure includes starting Python and Django.
"""

import csv
import tempfile
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from apps.market.importing import import_batch
from apps.market.quotes import Options
from apps.market.readers import open_paths, read_files
from benchmarks.harness import Figure, seconds
from tests.market import sources
from tests.servers import Home

SYMBOLS, FIRST, LAST = 80, date(2004, 1, 2), date(2024, 3, 15)


def write_files(folder: Path, table: Path) -> int:
    days = sources.invent(first=FIRST, last=LAST).days
    share = sources.invent(first=FIRST, last=LAST, dividends=dict.fromkeys(days[60::63], 0.05))
    yahoo, rows = (
        sources.yahoo_csv(share),
        ["Ativo;Data;Abertura;Máxima;Mínima;Fechamento;Quantidade"],
    )
    bars = [
        f"{day:%d/%m/%Y};{';'.join(f'{value:.2f}' for value in bar[:4])};{bar[4]:.0f}".replace(
            ".", ","
        )
        for day, bar in zip(days, share.bars.tolist(), strict=True)
    ]
    for number in range(SYMBOLS):
        (folder / f"A{number:03}3.SA.csv").write_text(yahoo)
        rows += (f"A{number:03}3;{bar}" for bar in bars)
    table.write_text("\n".join(rows) + "\n", encoding="cp1252")
    return len(rows) - 1


def bring(path: Path) -> None:
    import_batch(path.stem, read_files(open_paths([path]), Options()), Options())


def split_cells(folder: Path) -> None:
    for path in folder.iterdir():
        list(csv.reader(path.read_text().splitlines()))


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch, Home(Path(scratch) / "home") as home:
        folder, table = Path(scratch) / "yahoo", Path(scratch) / "table.csv"
        folder.mkdir()
        rows = write_files(folder, table)
        home.token()
        yield Figure(
            "Yahoo's files", rows / seconds(lambda: bring(folder)), "rows/s", at_least=200_000
        )
        yield Figure(
            "One Brazilian table", rows / seconds(lambda: bring(table)), "rows/s", at_least=200_000
        )
        command = seconds(lambda: home.run("import_market", folder, "--market", "m"))
        yield Figure("Yahoo's files, by the command", rows / command, "rows/s")
        yield Figure(
            "Baseline: splitting the cells", rows / seconds(lambda: split_cells(folder)), "rows/s"
        )
