"""Runs `import_market` on a zipped COTAHIST year, and compares it with extracting that ZIP.

The year is invented, in the proportions of January 2023: 8,700 records a day, 1,200 of them in
the spot market, about 530 MB of text. Time and memory are the whole command's.
"""

import os
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import numpy as np

from apps.engine.calendar import trading_days
from apps.market.readers.cotahist import DATE, PRICE_FIELDS, QUANTITY
from benchmarks.harness import Figure, seconds
from tests.market.sources import cotahist_line, cotahist_of
from tests.servers import Home

RECORDS, SPOT = 8_700, 1_200
RSS_UNITS_IN_A_MB = 2**20 if sys.platform == "darwin" else 2**10


def digits(values: np.ndarray, field: slice) -> np.ndarray:
    powers = 10 ** np.arange(field.stop - field.start - 1, -1, -1)
    return values.astype(np.int64)[:, None] // powers % 10 + ord("0")


def write_year(path: Path) -> None:
    days, rng = (
        trading_days(date(2023, 1, 1), date(2023, 12, 31)).tolist(),
        np.random.default_rng(1),
    )
    lines = [
        cotahist_line(f"A{n:04}3", days[0], [1] * 5, market="010" if n < SPOT else "070")
        for n in range(RECORDS)
    ]
    header, *_, trailer = cotahist_of([]).encode().splitlines(keepends=True)
    records = np.array([list(f"{line}\r\n".encode()) for line in lines], np.uint8)
    cents = rng.uniform(500, 9_000, RECORDS)
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive,
        archive.open("COTAHIST_A2023.TXT", "w") as member,
    ):
        member.write(header)
        for day in days:
            cents *= rng.lognormal(0, 0.02, RECORDS)
            records[:, DATE] = list(f"{day:%Y%m%d}".encode())
            for field, factor in zip(PRICE_FIELDS.values(), (0.997, 1.01, 0.99, 1), strict=True):
                records[:, field] = digits(cents * factor, field)
            records[:, QUANTITY] = digits(rng.integers(100, 10**7, RECORDS), QUANTITY)
            member.write(records.tobytes())
        member.write(trailer)


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch, Home(Path(scratch) / "home") as home:
        home.env |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": scratch}
        write_year(year := Path(scratch) / "COTAHIST_A2023.ZIP")
        home.run("import_market", "--help")  # Compiles the modules, as a first use does.
        home.token()
        unzip = seconds(lambda: zipfile.ZipFile(year).extractall(scratch))
        process, ends = home.start("import_market", year, "--market", "m"), []
        importing = seconds(lambda: ends.append(os.wait4(process.pid, 0)))
        _, status, usage = ends[0]
        assert status == 0
        yield Figure("Import of a COTAHIST year", importing, "s")
        yield Figure("Baseline: unzipping it", unzip, "s")
        yield Figure("Import over unzipping", importing / unzip, "×", at_most=3)
        yield Figure("Peak memory", usage.ru_maxrss / RSS_UNITS_IN_A_MB, "MB", at_most=400)
