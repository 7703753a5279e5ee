"""A live match begins from a desk: on its feed, with its watchlist and their history."""

import secrets
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from typing import Any

import msgspec
import numpy as np
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError

from apps.accounts.api import Problem
from apps.charts.models import Desk, LiveMatch
from apps.engine.calendar import trading_calendar, trading_days
from apps.engine.history import AssetKind, History
from apps.engine.rules import FillTiming, Rules, Setup
from apps.games.creation import read_rules, store_match
from apps.games.database import writing
from apps.games.models import Match
from apps.market import feeds
from apps.market.feeds.base import BRASILIA, DAY_S, OPEN, TIME
from apps.market.models import Series
from apps.market.packing import pack

LONGEST = timedelta(days=2 * 366)
# They need a clock of the host's, prices of the match's own, or rates that no feed gives.
NOT_LIVE = ("blind", "shared_market", "fixed_income", "fill_timing", "turns", "draw", "lesson")


def plan(
    desk: Desk, end: date, cash_cents: int, contribution_cents: int, given: Mapping[str, Any]
) -> tuple[Setup, dict[str, Any]]:
    if not feeds.kind_of(desk.feed).tells_actions:
        detail = _("This feed tells no dividends or splits, so a match on it would not be fair.")
        raise Problem("feed_unfit", detail)
    if refused := [name for name in NOT_LIVE if given.get(name)]:
        raise ValidationError({"rules": [_("A live match cannot have the rule %s.") % refused[0]]})
    rules, options = read_rules(given)
    today = timezone.now().astimezone(BRASILIA).date()
    if not today <= end <= today + LONGEST or not (days := trading_days(today, end).tolist()):
        raise ValidationError({"end": [_("Choose a trading day within the next two years.")]})
    setup = Setup(
        start=days[0],
        end=days[-1],
        cash_cents=cash_cents,
        contribution_cents=contribution_cents,
        rules=_live(rules),
        seed=secrets.randbits(62),
    )
    return setup, options


def create(desk: Desk, name: str, setup: Setup, options: dict[str, Any], pasts: bytes) -> Match:
    histories = list(_histories(desk.feed, msgspec.msgpack.decode(pasts), setup.start))
    if all(each.asset.kind is AssetKind.INDEX for each in histories):
        raise Problem("nothing_to_trade", _("Add some of B3's shares to the watchlist first."))
    rows = [pack(each) for each in histories]
    with writing():
        series = [row.pk for row in Series.objects.bulk_create(rows)]
        match = store_match(desk.owner, name, None, setup, options, series)
        symbols = [each.asset.symbol for each in histories]
        LiveMatch.objects.create(match=match, feed=desk.feed, symbols=symbols)
    return match


def _live(rules: Rules) -> Rules:
    return msgspec.structs.replace(rules, fill_timing=FillTiming.QUOTE, fixed_income=False)


def _histories(feed: str, pasts: dict[str, tuple[str, bytes]], start: date) -> Iterator[History]:
    for symbol, (name, packed) in pasts.items():
        table = np.frombuffer(packed).reshape(-1, 6).astype(np.int64)
        days = (table[:, TIME] // DAY_S).astype("M8[D]")
        kept = (days < np.datetime64(start)) & np.is_busday(days, busdaycal=trading_calendar())
        if kept.any() and (asset := feeds.kind_of(feed).asset(symbol, name)):
            yield History(asset, days[kept], *np.ascontiguousarray(table[kept, OPEN:].T))
