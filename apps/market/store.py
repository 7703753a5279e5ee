"""Writing series: a market's current versions are swapped in one transaction, never edited."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta

import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from apps.engine.calendar import Days, trading_calendar
from apps.engine.history import AssetKind, History
from apps.market.models import Market, Series
from apps.market.packing import Value, pack

# A version that was just replaced may be about to be pinned by a match that is being created.
GRACE = timedelta(minutes=10)
LONGEST_PLAYABLE_HOLE = 10  # Trading days on which nothing traded.
SURVIVOR_TEST_DAYS = 365


def describe(value: Value, **about: object) -> Series:
    """An unsaved row that tells what it covers, so that lists need not unpack it."""
    series = pack(value)
    if isinstance(value, History):
        about |= {
            "type": value.asset.kind,
            "name": value.asset.name,
            "actions": len(value.actions),
            "gaps": [(str(a), str(b), count) for a, b, count in gaps(value.days)],
        }
    series.about = about
    return series


def gaps(days: Days) -> list[tuple[date, date, int]]:
    """The days on each side of every hole, and how many trading days it lacks."""
    missing = np.busday_count(days[:-1] + 1, days[1:], busdaycal=trading_calendar())
    return [(days[i].item(), days[i + 1].item(), int(missing[i])) for i in np.flatnonzero(missing)]


def lock_market(name: str) -> Market:
    """Inside a transaction: two imports into one market take turns."""
    Market.objects.get_or_create(name=name)
    return Market.objects.select_for_update().get(name=name)


@transaction.atomic
def put(market: Market, rows: Sequence[Series], drop: Iterable[tuple[str, str]] = ()) -> None:
    """Makes `rows` current. `drop` names, by kind and key, what leaves with no successor."""
    leaving = {(row.kind, row.key) for row in rows} | set(drop)
    current = market.series.values_list("id", "kind", "key")
    replaced = [pk for pk, kind, key in current if (kind, key) in leaving]
    Series.objects.filter(id__in=replaced).update(market=None, touched_at=timezone.now())
    for row in rows:
        row.market = market
    Series.objects.bulk_create(rows, batch_size=50)
    _summarise(market)
    drop_unused(Series.objects.filter(touched_at__lt=timezone.now() - GRACE))


def drop_unused(candidates: QuerySet[Series]) -> None:
    unused = {f"{relation.name}__isnull": True for relation in Series._meta.related_objects}
    candidates.filter(market=None, **unused).only("id").delete()


def _summarise(market: Market) -> None:
    assets = market.series.filter(kind=Series.Kind.ASSET).defer("data")
    tradable = [row for row in assets if row.about["type"] != AssetKind.INDEX]
    first, last = _longest_stretch(tradable) or (None, None)
    market.first_day, market.last_day = first, last
    market.survivors_only = bool(
        first
        and last
        and (last - first).days >= SURVIVOR_TEST_DAYS
        and all((last - row.last_day).days < 30 for row in tradable)
    )
    market.save()


def _longest_stretch(rows: Sequence[Series]) -> tuple[date, date] | None:
    stretches: list[tuple[date, date]] = []
    for first, last in sorted(span for row in rows for span in _spans(row)):
        if stretches and _hole(stretches[-1][1], first) <= LONGEST_PLAYABLE_HOLE:
            stretches[-1] = stretches[-1][0], max(stretches[-1][1], last)
        else:
            stretches.append((first, last))
    playable = [(first, last) for first, last in stretches if first < last]
    return max(playable, key=lambda span: (span[1] - span[0], span), default=None)


def _spans(row: Series) -> Iterable[tuple[date, date]]:
    first = row.first_day
    for before, after, missing in row.about["gaps"]:
        if missing > LONGEST_PLAYABLE_HOLE:
            yield first, date.fromisoformat(before)
            first = date.fromisoformat(after)
    yield first, row.last_day


def _hole(before: date, after: date) -> int:
    return int(np.busday_count(before + timedelta(1), after, busdaycal=trading_calendar()))
