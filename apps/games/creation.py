"""Making a match, and deleting one."""

import secrets
from collections.abc import Mapping
from datetime import date
from typing import Any

import msgspec
from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError

from apps.accounts import formats
from apps.engine.calendar import trading_days
from apps.engine.rules import RULES_VERSION, Rules, Setup
from apps.games import store
from apps.games.classroom import setting_up
from apps.games.database import writing
from apps.games.models import Match, Pin
from apps.games.options import SECTIONS
from apps.market import catalogue
from apps.market.models import Market
from apps.realtime.notify import expel


def create_match(
    host: User,
    name: str,
    market: Market,
    start: date | None,
    end: date | None,
    cash_cents: int,
    contribution_cents: int = 0,
    rules: Mapping[str, Any] | None = None,
    seed: int | None = None,
) -> Match:
    """Raises DRF's ValidationError, by field. `rules` may hold sections of options."""
    engine_rules, options = read_rules(rules or {})
    if engine_rules.is_live:
        raise ValidationError({"rules": [_("A live match is made from a chart desk.")]})
    seed = secrets.randbits(62) if seed is None else seed
    start, end = playable_days(market, *setting_up.period(market, start, end, options, seed))
    setup = Setup(
        start=start,
        end=end,
        cash_cents=cash_cents,
        contribution_cents=contribution_cents,
        rules=setting_up.sealed_in_turns(engine_rules, options),
        seed=seed,
    )
    return store_match(host, name, market, setup, options, catalogue.pin(market, start, end, seed))


def store_match(
    host: User,
    name: str,
    market: Market | None,
    setup: Setup,
    options: dict[str, Any],
    series: list[int],
) -> Match:
    with writing():
        match = Match.objects.create(
            host=host,
            name=name,
            market=market,
            setup_json=store.to_json(setting_up.with_aliases(setup, series)),
            rules_version=RULES_VERSION,
            options=options,
            today=setup.start,
            speed=options.get("lesson", {}).get("days_per_second", 1),
        )
        Pin.objects.bulk_create(Pin(match=match, series_id=each) for each in series)
    return match


def read_rules(given: Mapping[str, Any]) -> tuple[Rules, dict[str, Any]]:
    known = [*Rules.__struct_fields__, *SECTIONS]
    if unknown := sorted(given.keys() - known):
        message = _("There is no rule named %(name)s. The rules are: %(known)s.")
        raise ValidationError(
            {"rules": [message % {"name": unknown[0], "known": ", ".join(known)}]}
        )
    try:
        options = {
            name: msgspec.to_builtins(msgspec.convert(given[name], SECTIONS[name]))
            for name in given.keys() & SECTIONS
        }
        return msgspec.convert(dict(given), Rules), options
    except msgspec.ValidationError as error:
        raise ValidationError({"rules": [str(error)]}) from None


def playable_days(market: Market, start: date, end: date) -> tuple[date, date]:
    """The first and last trading day of the period, which may begin or end on a holiday."""
    first, last = catalogue.playable_range(market)
    if first > last:
        raise ValidationError({"market": [_("This market has no prices to play on.")]})
    if end <= start:
        raise ValidationError({"end": [_("The end must come after the start.")]})
    within = _("This market can be played from %(first)s to %(last)s.")
    field = "end" if start <= last < end else "start"
    outside = ValidationError(
        {field: [within % {"first": formats.day(first), "last": formats.day(last)}]}
    )
    if (first - start).days > 7 or (end - last).days > 7:
        raise outside
    days = trading_days(start, end).tolist()
    if days and (days[0] < first or days[-1] > last):
        raise outside
    if len(days) < 2:
        raise ValidationError({"end": [_("A match needs at least two trading days.")]})
    return days[0], days[-1]


def delete_match(match: Match) -> None:
    """With all that its players wrote. Its worker finds the lease gone, and lets go."""
    topic = match.topic
    with writing():
        # The lock waits for a commit that is under way, whose rows the deletion would miss.
        Match.objects.filter(pk=match.pk).update(lease_epoch=-1)
        series = list(match.pins.values_list("series", flat=True))
        match.delete()
        catalogue.release(series)
    expel(topic)
