"""One download: each source in turn. What one gives is stored at once, and noted as fetched."""

import logging
import shutil
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from datetime import date, timedelta
from functools import partial
from itertools import groupby

import msgspec
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext

from apps.accounts import formats
from apps.engine.calendar import trading_days
from apps.engine.history import AssetKind
from apps.market import renames, store
from apps.market.download import b3, government, yahoo
from apps.market.download.client import Client, Service, ServiceError
from apps.market.download.progress import LABELS, Progress, State, Step, Stopped, running
from apps.market.findings import DataError
from apps.market.importing import NothingToImport, check_name, import_batch
from apps.market.models import PRACTICE, Download, Series
from apps.market.quotes import Batch, Options
from apps.market.readers.rates import SGS_CODES
from apps.market.summary import RATE_LABELS
from apps.market.symbols import IBOVESPA, is_b3_ticker
from apps.market.well_known import FALLBACK_LIST, RENAMES

logger = logging.getLogger(__name__)

DEFAULT_MARKET = "b3"
EARLIEST_START = date(2001, 1, 1)
DEFAULT_YEARS = 7
MOST_SYMBOLS = 400
# Fetched again, to join new prices to old ones and to catch what is published late.
PRICE_OVERLAP, RATE_OVERLAP = timedelta(14), timedelta(90)
FAMILIES = renames.families(RENAMES)


def last_closed_day() -> date:
    today = timezone.localdate()
    return trading_days(today - timedelta(30), today - timedelta(1))[-1].item()


def default_start() -> date:
    return date(last_closed_day().year - DEFAULT_YEARS, 1, 1)


@transaction.atomic
def claim(
    name: str, start: date | None, symbols: Sequence[str], by: User | None = None
) -> Download:
    """A market's download only ever widens. A server runs one at a time, to spare the services."""
    store.lock_market(PRACTICE)  # A row that all claims share.
    if running():
        raise DataError(gettext("A download is already running. Wait for it to end."))
    market = store.lock_market(check_name(name), by)
    download = Download.objects.filter(market=market).first()
    download = download or Download(market=market, start=start or default_start())
    download.start = min(download.start, start or date.max)
    download.symbols = sorted({*download.symbols, *symbols})
    _check(download)
    download.status, download.alive_at = Download.Status.RUNNING, timezone.now()
    download.progress = msgspec.to_builtins([Step(code) for code in LABELS])
    download.save()
    return download


def _check(download: Download) -> None:
    if not EARLIEST_START <= download.start < last_closed_day():
        message = gettext("The start must be from %(first)s on, and in the past.")
        raise DataError(message % {"first": formats.day(EARLIEST_START)})
    if len(download.symbols) > MOST_SYMBOLS:
        raise DataError(gettext("Ask for at most %(limit)s symbols.") % {"limit": MOST_SYMBOLS})
    for symbol in download.symbols:
        if symbol != IBOVESPA and not is_b3_ticker(symbol):
            raise DataError(gettext("“%(text)s” is not a ticker.") % {"text": symbol})


class Job:
    """Runs a download that `claim` gave."""

    def __init__(
        self,
        download: Download,
        stopping: threading.Event,
        show: Callable[[list[Step]], object] = lambda steps: None,
    ) -> None:
        self.download, self.progress = download, Progress(download, stopping, show)
        self.first, self.last = download.history_start, last_closed_day()
        self.wants_list = bool(download.ready_list or not download.symbols)
        self.folder = settings.HOME / "downloads"
        self.step = self.progress.steps[0]

    def run(self) -> list[Step]:
        work = {
            "list": (b3.COTAHIST, self._choose),
            "yahoo": (yahoo.YAHOO, self._yahoo),
            "rates": (government.BANCO_CENTRAL, self._rates),
            "bonds": (government.TESOURO, self._bonds),
            "cotahist": (b3.COTAHIST, self._cotahist),
            "events": (b3.EVENTS, self._events),
        }
        try:
            with suppress(Stopped):
                for step in self.progress.steps:
                    self._take(step, *work[step.code])
        finally:
            self.progress.end()
        return self.progress.steps

    def _take(self, step: Step, service: Service, work: Callable[[Client], None]) -> None:
        self.step, step.state = step, State.RUNNING
        self.progress.save()
        try:
            self.folder.mkdir(exist_ok=True)
            with closing(Client(service, self.progress.wait, self._received)) as client:
                work(client)
        except Stopped:
            raise
        except (ServiceError, DataError, OSError) as error:
            step.report(str(error))
        except Exception:
            logger.exception("A download step failed")
            step.report(gettext("An unexpected error was logged on the server."))
        if step.state is State.RUNNING:
            step.state, step.item = State.FAILED if step.problems else State.DONE, ""

    def _received(self, count: int) -> None:
        self.step.received_bytes = count

    def _counted[T](self, items: Sequence[T], name: Callable[[T], str]) -> Iterable[T]:
        self.step.total = len(items)
        for item in items:
            self.step.item, self.step.received_bytes = name(item), 0
            yield item
            self.step.done += 1

    def _each(self, items: Sequence[str], fetch: Callable[[str], None]) -> None:
        """One item's failure spares the others, unless the service seems to be down."""
        failed_last = False
        for item in self._counted(items, _label):
            try:
                fetch(item)
                failed_last = False
            except (DataError, ServiceError) as error:
                self.step.report(f"{self.step.item}: {error}")
                if isinstance(error, ServiceError) and (error.final or failed_last):
                    return
                failed_last = isinstance(error, ServiceError)

    def _lacks(self, key: str, first: date, overlap: timedelta = timedelta(0)) -> date | None:
        """From which day on `key` must be fetched, if at all."""
        since, until = map(date.fromisoformat, self.download.fetched.get(key, ["9999-12-31"] * 2))
        if since > first:
            return first
        return max(first, until + timedelta(1) - overlap) if until < self.last else None

    def _store(self, batch: Batch, source: str, keys: Iterable[str], first: date) -> None:
        self.progress.save()
        labelled = Batch()
        labelled.extend(batch, source)
        with suppress(NothingToImport):
            import_batch(self.download.market.name, labelled, Options())
        self.download.fetched |= {key: [str(first), str(self.last)] for key in keys}
        self.progress.save()

    def _symbols(self) -> list[str]:
        """Whatever was fetched before too: left behind, it would seem to be delisted."""
        download = self.download
        listed = (download.ready_list or FALLBACK_LIST) if self.wants_list else []
        before = [key[6:] for key in download.fetched if key.startswith("yahoo:")]
        return sorted({*download.symbols, *listed, *before} - {IBOVESPA})

    def _choose(self, client: Client) -> None:
        download = self.download
        if not self.wants_list:
            self.step.state = State.NEEDLESS
            return
        if download.fetched.get("list", [""])[0] == str(download.start):
            return
        files = b3.year_files(self.first, download.start - timedelta(1), self.last)
        batches = (b3.prices(client, each, self.folder) for each in self._counted(files, _name))
        if not (chosen := b3.most_traded(batches, download.start)):
            raise DataError(gettext("B3's files show no trading before the start."))
        download.ready_list = sorted({*download.ready_list, *chosen})
        self._store(Batch(), "", ["list"], download.start)

    def _yahoo(self, client: Client) -> None:
        def fetch(symbol: str) -> None:
            # Yahoo keeps a renamed ticker's past under its latest name.
            for name in (symbol, *sorted(FAMILIES.get(symbol, set()) - {symbol})):
                if self._from_yahoo(client, name):
                    return

        self._each([IBOVESPA, *self._symbols()], fetch)

    def _from_yahoo(self, client: Client, symbol: str) -> bool:
        if not (since := self._lacks(f"yahoo:{symbol}", self.first, PRICE_OVERLAP)):
            return True
        if not self._lacks(f"absent:{symbol}", self.first):
            return False
        batch = yahoo.daily_bars(client, symbol, since, self.last) or Batch()
        key = f"{'yahoo' if batch.quotes else 'absent'}:{symbol}"
        self._store(batch, yahoo.YAHOO.name, [key], self.first)
        return bool(batch.quotes)

    def _rates(self, client: Client) -> None:
        def fetch(name: str) -> None:
            if since := self._lacks(name, government.RATES_SINCE, RATE_OVERLAP):
                batch = government.rate_series(client, name, since, self.last)
                if not batch.rates:
                    raise DataError(gettext("There are no rows of data."))
                self._store(batch, client.service.name, [name], government.RATES_SINCE)

        self._each(list(SGS_CODES), fetch)

    def _bonds(self, client: Client) -> None:
        if self._lacks("bonds", self.first):
            batch = government.bond_prices(client, self.folder)
            self._store(batch, client.service.name, ["bonds"], self.first)

    def _cotahist(self, client: Client) -> None:
        """All the years or none: a company whose prices stopped midway would seem delisted."""
        symbols = self._symbols()
        if not self.wants_list and not any(self._lacks(f"yahoo:{s}", self.first) for s in symbols):
            self.step.state = State.NEEDLESS
            return
        names = sorted({name for symbol in symbols for name in FAMILIES.get(symbol, [symbol])})
        keys = [f"cotahist:{name}" for name in names]
        lacking = filter(None, (self._lacks(key, self.first, timedelta(1)) for key in keys))
        batch = Batch()
        if since := min(lacking, default=None):
            for file in self._counted(b3.price_files(since, self.last), _name):
                batch.extend(b3.prices(client, file, self.folder, names), file.name)
            self._store(batch, client.service.name, keys, self.first)
        shutil.rmtree(self.folder)
        stored = self._stored()
        for symbol in self.download.symbols:
            if not stored.keys() & FAMILIES.get(symbol, {symbol}):
                self.step.report(gettext("No source has %(symbol)s.") % {"symbol": symbol})

    def _stored(self) -> dict[str, str]:
        """Each asset's kind."""
        assets = self.download.market.series.filter(kind=Series.Kind.ASSET)
        return {key: about["type"] for key, about in assets.values_list("key", "about")}

    def _events(self, client: Client) -> None:
        ours = {name for symbol in self._symbols() for name in FAMILIES.get(symbol, [symbol])}
        kinds = self._stored()
        shares = sorted(name for name in ours if kinds.get(name) == AssetKind.STOCK)
        companies = {code: list(own) for code, own in groupby(shares, lambda name: name[:4])}
        self._each(list(companies), partial(self._company_events, client, companies))

    def _company_events(self, client: Client, companies: dict[str, list[str]], code: str) -> None:
        keys = [f"events:{symbol}" for symbol in companies[code]]
        if any(self._lacks(key, self.first) for key in keys):
            self._store(b3.company_events(client, companies[code]), "B3", keys, self.first)


def _label(item: str) -> str:
    return str(RATE_LABELS.get(item, item))


def _name(file: b3.PriceFile) -> str:
    return file.name
