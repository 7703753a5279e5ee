"""Writing series: a market's current versions are swapped in one transaction, never edited."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, timedelta

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from apps.engine.calendar import trading_calendar
from apps.engine.history import PAYOUTS, AssetKind, History
from apps.market.findings import DataError
from apps.market.models import Download, Market, Series
from apps.market.packing import RateSeries, Value, pack
from apps.market.quotes import ONE_DAY, Basis, next_trading_day

# A version that was just replaced may be about to be pinned by a match that is being created.
GRACE = timedelta(minutes=10)
LONGEST_PLAYABLE_HOLE = 10  # Trading days on which nothing traded.
SURVIVOR_TEST_DAYS = 365
SHORT_GAPS_KEPT = 20
LEAST_HISTORY = 60  # Bars. One daily COTAHIST file says nothing of where a market ends.
MOST_MARKETS_A_HOST = 20
INDEX_LEAD = timedelta(730)
MOST_CELLS = 10_000_000  # Symbols times trading days: 400 MB in a running match.


def describe(value: Value, **about: object) -> Series:
    """An unsaved row that tells what it covers, so that lists need not unpack it."""
    series = pack(value)
    if isinstance(value, History):
        payouts = sum(action.kind in PAYOUTS for action in value.actions)
        about |= {"type": value.asset.kind, "name": value.asset.name, "payouts": payouts}
    if holes := gaps(value):
        about |= {
            "missing": sum(count for _, _, count in holes),
            "gaps": [
                (str(before), str(after), count)
                for number, (before, after, count) in enumerate(holes)
                if number < SHORT_GAPS_KEPT or count > LONGEST_PLAYABLE_HOLE
            ],
        }
    series.about = about
    return series


def gaps(value: Value) -> list[tuple[date, date, int]]:
    """The days on each side of every hole, and how many trading days it lacks."""
    if isinstance(value, RateSeries) and value.name not in ("cdi", "selic"):
        return []  # The others are not daily.
    days = np.array(list(value.values), "M8[D]") if isinstance(value, RateSeries) else value.days
    missing = np.busday_count(days[:-1] + ONE_DAY, days[1:], busdaycal=trading_calendar())
    holes = np.flatnonzero(missing)
    return list(
        zip(days[holes].tolist(), days[holes + 1].tolist(), missing[holes].tolist(), strict=True)
    )


def lock_market(name: str, by: User | None = None) -> Market:
    """Inside a transaction: two imports into one market take turns. A command has no `by`."""
    check_allowed(name, by)
    Market.objects.get_or_create(name=name, defaults={"owner": by})
    market = Market.objects.select_for_update().get(name=name)
    check_allowed(name, by)  # Another host may have made it meanwhile.
    return market


def check_allowed(name: str, by: User | None) -> None:
    if by is None or by.is_superuser:
        return
    market = Market.objects.filter(name=name).first()
    if market and not market.may_be_changed_by(by):
        message = gettext("“%(name)s” is another host's market. Choose another name.")
        raise DataError(message % {"name": name})
    if not market and Market.objects.filter(owner=by).count() >= MOST_MARKETS_A_HOST:
        message = gettext("You have %(limit)s markets already. Delete one first.")
        raise DataError(message % {"limit": MOST_MARKETS_A_HOST})


@transaction.atomic
def remove(market: Market, series: Series) -> None:
    """With what sources said of it, or the next import would bring it back."""
    names = [series.key, *series.about.get("former", ())]
    dossiers = [(Series.Kind.DOSSIER, name) for name in names]
    put(lock_market(market.name), [], [(series.kind, series.key), *dossiers])


@transaction.atomic
def delete_market(market: Market) -> None:
    """Matches keep the versions that they pinned."""
    market = lock_market(market.name)
    put(market, [], market.series.values_list("kind", "key"))
    market.delete()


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
    Series.objects.filter(market=None, kind=Series.Kind.DOSSIER).only("id").delete()
    drop_unused(Series.objects.filter(touched_at__lt=timezone.now() - GRACE))


def drop_unused(candidates: QuerySet[Series]) -> None:
    unused = {f"{relation.name}__isnull": True for relation in Series._meta.related_objects}
    candidates.filter(market=None, **unused).only("id").delete()


def first_laid_out(starts: Iterable[tuple[str, date]]) -> date | None:
    """Given each asset's kind and first day. An index's distant past would only take memory."""
    starts = list(starts)
    tradable = [day for kind, day in starts if kind != AssetKind.INDEX]
    earliest = min((day for _, day in starts), default=None)
    return max(earliest, min(tradable) - INDEX_LEAD) if earliest and tradable else earliest


def check_size(assets: Sequence[Series]) -> None:
    first = first_laid_out((row.about.get("type", ""), row.first_day) for row in assets)
    last = max((row.last_day for row in assets), default=None)
    if first and last and len(assets) * _hole(first, last) > MOST_CELLS:
        message = gettext(
            "%(count)s symbols from %(first)s to %(last)s are too many for one market. "
            "Pick some (--symbol), or use another market."
        )
        raise DataError(message % {"count": len(assets), "first": first.year, "last": last.year})


def _summarise(market: Market) -> None:
    assets = list(market.series.filter(kind=Series.Kind.ASSET).defer("data"))
    check_size(assets)
    tradable = [row for row in assets if row.is_tradable]
    first, last = _longest_stretch(tradable) or (None, None)
    last = first and last and _common_end(tradable, first, last)
    market.first_day, market.last_day = first and last and _fair_start(market, first, last), last
    market.survivors_only = bool(
        first
        and last
        and (last - first).days >= SURVIVOR_TEST_DAYS
        and not _some_left(tradable, last)
    )
    market.revision += 1
    market.save()


def _fair_start(market: Market, first: date, last: date) -> date:
    """A ready list was chosen on its start date, so to play earlier would be to know the future."""
    download = Download.objects.filter(market=market).first()
    if not (download and download.ready_list and download.history_start <= first):
        return first
    start = next_trading_day(download.start - timedelta(1))
    return start if first < start < last else first


def _common_end(tradable: Sequence[Series], first: date, last: date) -> date:
    """Most companies never leave on one day. Their files end there, and a few others go on."""
    ends = Counter(row.last_day for row in tradable if row.rows > LEAST_HISTORY)
    end, count = max(ends.items(), key=lambda each: each[1], default=(last, 0))
    return end if count > ends.total() / 2 and first < end < last else last


def ending_early(tradable: Sequence[Series], last: date) -> list[Series]:
    return [row for row in tradable if (last - row.last_day).days >= 30]


def _some_left(tradable: Sequence[Series], last: date) -> bool:
    """A stray short file proves nothing, nor do most symbols stopping on one day."""
    ends = Counter(row.last_day for row in tradable)
    left = [row for row in ending_early(tradable, last) if ends[row.last_day] <= len(tradable) / 2]
    return len(left) >= len(tradable) / 20 or any(
        row.about.get("basis") == Basis.RAW for row in left
    )


def _longest_stretch(rows: Sequence[Series]) -> tuple[date, date] | None:
    stretches: list[tuple[date, date]] = []
    for first, last in sorted(span for row in rows for span in spans(row)):
        if stretches and _hole(stretches[-1][1], first) <= LONGEST_PLAYABLE_HOLE:
            stretches[-1] = stretches[-1][0], max(stretches[-1][1], last)
        else:
            stretches.append((first, last))
    playable = [(first, last) for first, last in stretches if first < last]
    return max(playable, key=lambda span: (span[1] - span[0], span), default=None)


def spans(row: Series) -> Iterable[tuple[date, date]]:
    first = row.first_day
    for before, after, missing in row.about.get("gaps", ()):
        if missing > LONGEST_PLAYABLE_HOLE:
            yield first, date.fromisoformat(before)
            first = date.fromisoformat(after)
    yield first, row.last_day


def _hole(before: date, after: date) -> int:
    return int(np.busday_count(before + timedelta(1), after, busdaycal=trading_calendar()))
