"""All of a feed's database work, in a thread of its own, so that a slow disk delays no tick."""

import logging
import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property

from django.db import close_old_connections
from django.utils import timezone, translation
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from apps.accounts import ntfy
from apps.charts import firing
from apps.charts.models import Alert, Desk, FeedLease, Listing, LiveMatch, Member, Subscriber
from apps.charts.places import ChartOptions, DeskPlace, Place
from apps.charts.tracks import Track, is_like_a_split
from apps.charts.triggers import Armed, Firing, armed_at, save_sides
from apps.games.classroom.talk import members_topic
from apps.games.database import writing
from apps.games.models import Match
from apps.market.feeds.base import CLOSE, TIME, Feed, Past, date_at, trading_day
from apps.market.quotes import Floats, share_fraction

logger = logging.getLogger(__name__)

REREAD_S = 60  # In case the letter about a change was lost.
RETRY_S = 1
GATHER_S = 0.05  # Histories that come close together share one reading of the plan.
WARN_AHEAD_S = 24 * 3600
SMALLEST_SPLIT = 0.004  # A smaller change to an old close is a correction.
LATEST_ADJUSTMENT_DAYS = 10


@dataclass
class Chores:
    fired: list[tuple[Firing, float]] = field(default_factory=list)
    sided: list[Armed] = field(default_factory=list)
    pasts: dict[str, Past] = field(default_factory=dict)
    symbols: set[str] = field(default_factory=set)  # Whose alerts changed.
    everything: bool = False


@dataclass(frozen=True)
class Screen:
    """The pages of one desk or one live match."""

    topic: str
    symbols: list[str]
    averages: Sequence[int]
    match_id: int = 0


@dataclass
class Plan:
    """What a feed is wanted for. New bars and the alerts on their scale arrive together."""

    screens: dict[str, Screen]  # By topic.
    tracks: dict[str, Track]
    alerts: dict[str, list[Armed]]  # For the symbols that were read again.

    @property
    def symbols(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.screens.values() for name in each.symbols))

    @cached_property
    def matches(self) -> dict[int, list[str]]:
        return {each.match_id: each.symbols for each in self.screens.values() if each.match_id}


class Clerk:
    def __init__(self, name: str, feed: Feed, planned: Callable[[Plan], None]) -> None:
        self.name, self.feed, self.planned = name, feed, planned
        self.lock, self.wake = threading.Lock(), threading.Event()
        self.chores = Chores(everything=True)
        self.closes: dict[str, Floats] = {}
        self.reread_at = 0.0

    def add(self, more: Chores) -> None:
        """From any thread."""
        with self.lock:
            self.chores.fired += more.fired
            self.chores.sided += more.sided
            self.chores.pasts |= more.pasts
            self.chores.symbols |= more.symbols
            self.chores.everything |= more.everything
        self.wake.set()

    def run(self, station_ended: threading.Event) -> None:
        is_last_round = False
        while not is_last_round:
            is_last_round = station_ended.is_set()
            self.wake.clear()
            with self.lock:
                chores, self.chores = self.chores, Chores()
            try:
                self._do(chores)
            except Exception:
                logger.exception("The %s feed could not use the database", self.name)
                close_old_connections()
                self.add(chores)
                station_ended.wait(RETRY_S)
            if not station_ended.wait(GATHER_S if chores.pasts else 0):
                self.wake.wait(REREAD_S)

    def _do(self, chores: Chores) -> None:
        if chores.fired or chores.sided:
            self._record(chores)
        if time.monotonic() > self.reread_at:
            chores.everything, self.reread_at = True, time.monotonic() + REREAD_S
        if chores.everything or chores.symbols or chores.pasts:
            self.planned(self._plan(chores))
            self._warn_of_expiry()

    def _record(self, chores: Chores) -> None:
        fired: dict[Place, list[Alert]] = defaultdict(list)
        with writing():
            save_sides(chores.sided)
            for each, at in chores.fired:
                place, when = each.armed.place, datetime.fromtimestamp(at, UTC)
                if alert := firing.record(each, date_at(trading_day(at)), when):
                    fired[place].append(alert)
            for place, alerts in fired.items():
                firing.queue_messages(place, alerts)
        for place, alerts in fired.items():
            for alert in alerts:
                firing.announce(place, alert)

    def _plan(self, chores: Chores) -> Plan:
        rows = Desk.objects.filter(feed=self.name).prefetch_related("listings")
        live = LiveMatch.objects.filter(feed=self.name).exclude(match__status=Match.Status.ENDED)
        tracks = {name: Track(past, secrets.token_hex(4)) for name, past in chores.pasts.items()}
        desks = [DeskPlace(desk) for desk in rows]
        screens = [Screen(each.topic, each.watchlist, each.averages) for each in desks]
        screens += map(screen_of, live.select_related("match"))
        plan = Plan({each.topic: each for each in screens}, tracks, {})
        symbols = plan.symbols
        self.closes |= {name: past.days[:, [TIME, CLOSE]] for name, past in chores.pasts.items()}
        self.closes = {name: self.closes[name] for name in symbols if name in self.closes}
        changed = {*chores.symbols, *tracks, *self._follow_splits(desks)}
        plan.alerts = {name: [] for name in symbols if chores.everything or name in changed}
        for desk in desks:
            if wanted := plan.alerts.keys() & desk.watchlist:
                for symbol, alerts in armed_at(desk, wanted).items():
                    plan.alerts[symbol] += alerts
        return plan

    def _follow_splits(self, desks: list[DeskPlace]) -> set[str]:
        listings = [desk.listings[symbol] for desk in desks for symbol in desk.watchlist]
        known = [each for each in listings if each.symbol in self.closes]
        moved = [each for each in known if reanchor(each, self.closes[each.symbol])]
        if moved:
            with writing():
                for each in moved:
                    Listing.objects.filter(pk=each.pk).update(
                        shares=each.shares,
                        anchor_time=each.anchor_time,
                        anchor_close=each.anchor_close,
                    )
        return {each.symbol for each in moved}

    def _warn_of_expiry(self) -> None:
        ends = self.feed.expires_at()
        if ends is None or ends - time.time() > WARN_AHEAD_S:
            return
        with writing():
            FeedLease.objects.get_or_create(feed=self.name)
            if FeedLease.objects.filter(feed=self.name, warned_of__lt=ends).update(warned_of=ends):
                logger.warning("The %s sign-in is about to end: run schwab_sign_in", self.name)
                _tell_owners(self.name, datetime.fromtimestamp(ends, UTC))


def screen_of(live: LiveMatch) -> Screen:
    averages = ChartOptions.of(live.match).averages
    return Screen(members_topic(live.match), live.symbols, averages, live.match.pk)


def reanchor(listing: Listing, closes: Floats) -> bool:
    """No feed need list its splits: each shows as a change in the closes that came before it."""
    times, anchor = closes[:, 0], (listing.anchor_time, listing.anchor_close)
    row = times.searchsorted(listing.anchor_time)
    if row < len(times) and times[row] == listing.anchor_time:
        ratio = listing.anchor_close / closes.item(row, 1)
        if abs(ratio - 1) > SMALLEST_SPLIT:
            listing.shares *= float(share_fraction(ratio))
    if len(times) < 2:
        return False
    anchored = closes[anchor_row(closes[:, 1])]
    listing.anchor_time, listing.anchor_close = int(anchored[0]), anchored.item(1)
    return anchor != (listing.anchor_time, listing.anchor_close)


def anchor_row(closes: Floats) -> int:
    """The last day that is over, or the eve of what the feed may yet adjust for."""
    recent = range(max(0, len(closes) - LATEST_ADJUSTMENT_DAYS), len(closes) - 1)
    return next((row for row in recent if is_like_a_split(*closes[row : row + 2])), -2)


def _tell_owners(feed: str, ends: datetime) -> None:
    members = Member.objects.filter(desk__feed=feed).select_related("desk")
    owners = [each.key for each in members if each.user_id == each.desk.owner_id]
    found = Subscriber.objects.filter(person__in=owners).values_list("address", "language")
    for address, language in dict(found).items():
        with translation.override(language):
            when = date_format(timezone.localtime(ends), "SHORT_DATETIME_FORMAT")
            text = _("Quotes and alerts stop at %s. Run “pregao schwab_sign_in” on the server.")
            ntfy.send(address, _("The Schwab sign-in is about to end"), text % when)
