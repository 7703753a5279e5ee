"""What the options of a class change in a match that is being made."""

from datetime import date, timedelta
from typing import Any

import msgspec
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError

from apps.engine.calendar import add_months
from apps.engine.rules import FillTiming, Rules, Setup
from apps.games import blind
from apps.games.classroom.options import DrawnFrom
from apps.market import catalogue
from apps.market.models import Market


def period(
    market: Market, start: date | None, end: date | None, options: dict[str, Any], seed: int
) -> tuple[date, date]:
    """The one given, or one drawn within it. A drawn one leaves its bounds in the options."""
    if not (months := options.get("draw", {}).get("months")):
        if start is None or end is None:
            raise ValidationError({"end" if start else "start": [_("This field is required.")]})
        return start, end
    options[DrawnFrom.section] = msgspec.to_builtins(DrawnFrom(start, end))
    first, last = catalogue.playable_range(market)
    earliest, last = max(first, start or first), min(last, end or last)
    if earliest > last or (latest := add_months(last, -months)) < earliest:
        message = _("The market has no period of %(months)d months between these dates.")
        raise ValidationError({"rules": [message % {"months": months}]})
    if first + blind.HISTORY_BEFORE_START <= latest:  # A short chart would give the start away.
        earliest = max(earliest, first + blind.HISTORY_BEFORE_START)
    start = earliest + timedelta(blind.drawn(seed, "start") % ((latest - earliest).days + 1))
    return start, add_months(start, months)


def sealed_in_turns(rules: Rules, options: dict[str, Any]) -> Rules:
    if not options.get("turns", {}).get("length"):
        return rules
    if rules.shared_market:
        raise ValidationError({"rules": [_("Turns seal orders, and a shared market shows them.")]})
    return msgspec.structs.replace(rules, fill_timing=FillTiming.NEXT_OPEN)


def with_aliases(setup: Setup, series: list[int]) -> Setup:
    """The host names the allowed symbols truly, and a blind match knows only aliases."""
    if not (setup.rules.blind and setup.rules.symbols):
        return setup
    alias_of = blind.aliases(catalogue.load(series, setup.end).assets, setup.seed)
    symbols = tuple(sorted(alias_of.get(each, "?") for each in setup.rules.symbols))
    return msgspec.structs.replace(
        setup, rules=msgspec.structs.replace(setup.rules, symbols=symbols)
    )
