"""What the rest of the product asks of markets."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date

import numpy as np
from django.db import transaction

from apps.engine.calendar import trading_calendar
from apps.engine.history import Action, ActionKind, AssetKind, BondHistory, History, Rates
from apps.engine.market import MarketData
from apps.engine.money import to_price
from apps.market import practice, store
from apps.market.cache import SizedCache
from apps.market.models import PRACTICE, Market, Series
from apps.market.packing import Value, pack, rate_series, sort_out, unpack

CACHE_BYTES = 256 * 2**20
# Holders are paid out this long after a symbol's last bar. Sooner would tell them that a halt is
# for good before anyone could know.
TRADING_DAYS_TO_DELISTING = 21

_cache = SizedCache[MarketData](CACHE_BYTES, lambda data: 2 * data.bars.nbytes)


def find_market(name: str) -> Market | None:
    if name == PRACTICE:
        return Market.objects.get_or_create(name=PRACTICE)[0]
    return Market.objects.filter(name=name).first()


def playable_markets() -> list[Market]:
    """The practice market comes first."""
    built_in = Market.objects.get_or_create(name=PRACTICE)[0]
    return [built_in, *Market.objects.exclude(first_day=None)]


def playable_range(market: Market) -> tuple[date, date]:
    """For a market with nothing to trade, a range that no date falls in."""
    if market.is_practice:
        return practice.FIRST_DAY, practice.LAST_DAY
    return market.first_day or date.max, market.last_day or date.min


def pin(market: Market, start: date, end: date, seed: int) -> list[int]:
    """The versions for a new match to keep."""
    if market.is_practice:
        rows = [pack(value) for value in _values(*practice.generate(start, end, seed))]
        return [row.pk for row in Series.objects.bulk_create(rows)]
    current = market.series.exclude(kind=Series.Kind.DOSSIER).filter(first_day__lte=end)
    return list(current.order_by("id").values_list("id", flat=True))


def load(series_ids: Sequence[int], last: date) -> MarketData:
    """From the first stored day (of an index, two years before any share's) to `last`."""
    rows = Series.objects.filter(id__in=series_ids)
    digests = tuple(sorted(rows.values_list("digest", flat=True)))
    if len(digests) != len(set(series_ids)):
        raise Series.DoesNotExist("A pinned series is missing.")
    return _cache.get(
        (digests, last),
        lambda: lay_out(map(unpack, rows.values_list("data", flat=True).iterator(20)), last),
    )


def lay_out(values: Iterable[Value], last: date) -> MarketData:
    histories, rates, bonds = sort_out(values)
    first = (
        store.first_laid_out((each.asset.kind, each.days[0].item()) for each in histories) or last
    )
    return MarketData(_with_delistings(histories), first, last, rates, bonds)


def release(series_ids: Iterable[int]) -> None:
    """Drops those of these versions that no market or match uses."""
    store.drop_unused(Series.objects.filter(id__in=list(series_ids)))


@transaction.atomic
def save_market(
    name: str,
    histories: Iterable[History],
    rates: Rates | None = None,
    bonds: Iterable[BondHistory] = (),
) -> Market:
    """Stores the values as they are, in place of any with the same names."""
    market = store.lock_market(name)
    store.put(market, [store.describe(each) for each in _values(histories, rates, bonds)])
    return market


def _values(
    histories: Iterable[History], rates: Rates | None = None, bonds: Iterable[BondHistory] = ()
) -> list[Value]:
    return [*histories, *rate_series(rates or Rates()), *bonds]


def _with_delistings(histories: list[History]) -> list[History]:
    """A symbol whose prices stop while the market goes on pays its last close."""
    ends = [each.days[-1] for each in histories if each.asset.kind is not AssetKind.INDEX]
    market_end = max(ends, default=np.datetime64(date.min))
    return [_delisted(history, market_end) for history in histories]


def _delisted(history: History, market_end: np.datetime64) -> History:
    day = np.busday_offset(
        history.days[-1], TRADING_DAYS_TO_DELISTING, "backward", busdaycal=trading_calendar()
    )
    if day > market_end or history.asset.kind is AssetKind.INDEX:
        return history
    if any(action.kind is ActionKind.DELISTING for action in history.actions):
        return history
    last_bar = history.days[-1].item()
    before = tuple(action for action in history.actions if action.ex_date <= last_bar)
    delisting = Action(ActionKind.DELISTING, day.item(), to_price(int(history.close[-1])))
    return replace(history, actions=(*before, delisting))
