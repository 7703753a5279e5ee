"""B3's own records: raw prices of all that ever traded, and companies' payouts and splits."""

import base64
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
import numpy as np
from django.utils.translation import gettext

from apps.engine.calendar import trading_days
from apps.engine.history import AssetKind
from apps.market.download.client import Client, Service, ServiceError
from apps.market.findings import DataError
from apps.market.models import RANKING_DAYS
from apps.market.quotes import CLOSE, VOLUME, Batch, Options
from apps.market.readers import open_paths, read_unfiltered
from apps.market.readers.replies import expected_form, read_service_reply
from apps.market.symbols import is_b3_ticker

COTAHIST = Service("cotahist", "B3 COTAHIST", interval_s=1)
EVENTS = Service("b3_events", "B3", interval_s=1)
MOST_DAILY_FILES = 20  # Past this, the year's file is quicker.
LIST_SIZES = {AssetKind.STOCK: 60, AssetKind.ETF: 6, AssetKind.FII: 12}
LEAST_TURNOVER = 5_000_000  # Reais, over the ranking's days.
PAGE_SIZE, MOST_PAGES = 99, 30


@dataclass(frozen=True, slots=True)
class PriceFile:
    name: str
    last: date  # The last day that it should hold.

    @property
    def is_daily(self) -> bool:
        return self.name.startswith("COTAHIST_D")


def price_files(first: date, last: date) -> list[PriceFile]:
    days = trading_days(first, last).tolist()
    if len(days) <= MOST_DAILY_FILES:
        return [PriceFile(f"COTAHIST_D{day:%d%m%Y}.ZIP", day) for day in days]
    return year_files(first, last, last)


def year_files(first: date, last: date, closed: date) -> list[PriceFile]:
    """The files of whole years, as they stand on the day `closed`."""
    days = trading_days(first, min(closed, date(last.year, 12, 31))).tolist()
    ends = {day.year: day for day in days}
    return [PriceFile(f"COTAHIST_A{year}.ZIP", end) for year, end in ends.items()]


def prices(client: Client, file: PriceFile, folder: Path, only: Iterable[str] = ()) -> Batch:
    """The ZIP stays in `folder`, so that a download that failed later need not fetch it again."""
    target = folder / f"{file.last}-{file.name}"
    if not client.save(f"/{file.name}", target, zipfile.is_zipfile):
        if file.is_daily:
            return Batch()
        raise ServiceError(gettext("The service does not have %(file)s.") % {"file": file.name})
    try:
        batch = read_unfiltered(open_paths([target]), Options(symbols=tuple(only)))
        if any(finding.code == "cut" for finding in batch.findings):
            raise DataError(f"{file.name}: {gettext('The file arrived cut or damaged.')}")
    except DataError:
        target.unlink()
        raise
    for quotes in batch.quotes:
        quotes.file = file.name
    return Batch(batch.quotes, sources={symbol: [COTAHIST.name] for symbol in batch.symbols()})


def most_traded(batches: Iterable[Batch], start: date) -> list[str]:
    """By the money that changed hands just before `start`. Nothing later counts."""
    turnover: dict[AssetKind | None, dict[str, float]] = {}
    first, end = np.datetime64(start - RANKING_DAYS), np.datetime64(start)
    for quotes in (each for batch in batches for each in batch.quotes):
        bars = quotes.piece.bars[(quotes.piece.days >= first) & (quotes.piece.days < end)]
        of_kind = turnover.setdefault(quotes.kind, {})
        of_kind[quotes.symbol] = of_kind.get(quotes.symbol, 0) + bars[:, CLOSE] @ bars[:, VOLUME]
    chosen = []
    for kind, size in LIST_SIZES.items():
        ranked = sorted(turnover.get(kind, {}).items(), key=lambda pair: -pair[1])
        liquid = [name for name, reais in ranked if reais >= LEAST_TURNOVER and is_b3_ticker(name)]
        chosen += liquid[:size]
    return chosen


def company_events(client: Client, symbols: list[str]) -> Batch:
    """`symbols` are one company's. B3 drops most companies that have left."""
    batch = Batch()
    company = _call(client, "GetListedSupplementCompany", issuingCompany=symbols[0][:4])
    if not company:
        return batch
    with expected_form():
        batch.listings += read_service_reply(company, symbols[0]).listings
        payouts = {"page": {}, "results": _all_payouts(client, company[0]["tradingName"])}
    for symbol in symbols:
        batch.listings += read_service_reply(payouts, symbol).listings
    batch.listings = [each for each in batch.listings if each.symbol in symbols and each.events]
    return batch


def _all_payouts(client: Client, trading_name: str) -> list[object]:
    name, rows = "".join(filter(str.isalnum, trading_name)), list[object]()
    for page in range(1, MOST_PAGES + 1):
        body = _call(
            client, "GetListedCashDividends", pageNumber=page, pageSize=PAGE_SIZE, tradingName=name
        )
        rows += body["results"] or []
        if page >= (body["page"]["totalPages"] or 0):
            return rows
    raise ServiceError(gettext("The reply is too large or too slow."))


def _call(client: Client, method: str, **arguments: str | int) -> Any:
    encoded = base64.b64encode(msgspec.json.encode({"language": "pt-br", **arguments})).decode()
    return client.json(f"/{method}/{quote(encoded, safe='=')}")
