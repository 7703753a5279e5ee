"""Banco Central's rates and Tesouro Transparente's bond prices."""

from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import msgspec
from django.utils.translation import gettext

from apps.market.download.client import Client, Service, ServiceError
from apps.market.quotes import Batch, Options
from apps.market.readers import open_paths, read_files, read_text
from apps.market.readers.rates import SGS_CODES

BANCO_CENTRAL = Service("bcb", "Banco Central", interval_s=0.5)
TESOURO = Service("tesouro", "Tesouro Transparente", interval_s=1)
# The indexed bonds' face values are counted from July 2000, whenever a match starts.
RATES_SINCE = date(2000, 1, 1)
# The service refuses over ten years, and times out sooner on series that have every calendar day.
WINDOW_DAYS = {"selic_target": 1_800, "tr": 1_800}
USUAL_WINDOW_DAYS = 3_500
TESOURO_FILE = "PrecoTaxaTesouroDireto.csv"


def rate_series(client: Client, name: str, first: date, last: date) -> Batch:
    rows: list[object] = []
    for since, until in _windows(first, last, WINDOW_DAYS.get(name, USUAL_WINDOW_DAYS)):
        body = client.json(
            f"/dados/serie/bcdata.sgs.{SGS_CODES[name]}/dados",
            formato="json",
            dataInicial=f"{since:%d/%m/%Y}",
            dataFinal=f"{until:%d/%m/%Y}",
        )
        if isinstance(body, list):
            rows += body
        elif rows and (until - since).days > 90:
            raise ServiceError(gettext("The service left a period out."))
        elif body is not None and "not found" not in str(body):  # A cached 404 comes as 200.
            raise ServiceError(gettext("The service sent an error page instead of data."))
    options = Options(symbols=(name,), decimal=".", dates="dmy")
    return read_text("", msgspec.json.encode(rows).decode(), options)


def _windows(first: date, last: date, days: int) -> Iterator[tuple[date, date]]:
    for offset in range(0, (last - first).days + 1, days):
        yield first + timedelta(offset), min(last, first + timedelta(offset + days - 1))


def bond_prices(client: Client, folder: Path) -> Batch:
    target = folder / TESOURO_FILE
    if not client.save(f"/{TESOURO_FILE}", target, _ends_on_a_whole_line):
        raise ServiceError(gettext("The service does not have %(file)s.") % {"file": TESOURO_FILE})
    try:
        return read_files(open_paths([target]), Options())
    finally:
        target.unlink()


def _ends_on_a_whole_line(path: Path) -> bool:
    """The rows are in no order, so a cut file has holes everywhere."""
    lines = path.read_bytes().strip().split(b"\n")
    header, last = lines[0], lines[-1]
    return last.count(b";") == header.count(b";") > 0 and b"," in last.rpartition(b";")[2][:-2]
