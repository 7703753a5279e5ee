"""Refusals, notices and kinds are stored as codes, and worded here when they are shown.

A fact's name says how to write it: `missing_cents` fills `%(missing)s` as money, `close_micros`
fills `%(close)s` as a price, and `date` or `due_date` fills its own name as a date.
"""

from collections.abc import Mapping
from datetime import date
from typing import Any

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.accounts import formats
from apps.engine.money import to_price, to_reais

REFUSALS: dict[str, Any] = {
    "timeout": _("No answer came in time. Send it again with the same key to learn the outcome."),
    "too_many_requests": _("Too many of your requests are waiting. Try again in a moment."),
    "internal_error": _("Something failed on the server, and nothing was changed."),
    "unavailable": _("The server cannot answer right now. Try again in a moment."),
    "disk_full": _("The server's disk is full. The match is paused, and nothing was lost."),
    "day_still_open": _("The day has not closed yet. The match will stop as soon as it does."),
    "idempotency_key_reused": _("This Idempotency-Key was already used for something else."),
    "not_started": _("The match has not started yet."),
    "already_started": _("The match has already started."),
    "match_ended": _("The match has ended."),
    "match_full": _("The match is full: it has %(limit)s seats."),
    "nickname_taken": _("Someone in this match already has this nickname."),
    "unknown_symbol": _("This symbol is not on the market today."),
    "not_tradable": _("%(symbol)s is an index, and cannot be traded."),
    "no_volume": _(
        "No more of %(symbol)s can be traded today: each player gets 10%% of its volume."
    ),
    "too_many_open_orders": _("You already have %(limit)s open orders, which is the limit."),
    "buy_stop_reached": _("A stop to buy must be above the last price, %(close)s."),
    "sell_stop_reached": _("A stop to sell must be below the last price, %(close)s."),
    "insufficient_cash": _("Not enough free cash: %(missing)s is missing."),
    "insufficient_shares": _("You have only %(free)s free shares of %(symbol)s."),
    "order_not_open": _("This order is no longer open."),
    "asset_not_allowed": _("The host does not allow %(symbol)s in this match."),
    "order_type_not_allowed": _("The host does not allow this type of order in this match."),
    "reason_required": _("In this match each order needs a written reason."),
    "too_many_orders_today": _("This match allows %(limit)s orders a day."),
    "share_too_large": _("%(symbol)s would be more than %(limit)s%% of your portfolio."),
}

NOTICES: dict[str, Any] = {
    "order_cut_short": _(
        "Your cash ran out: the last %(left)s shares of your order for %(symbol)s were cancelled."
    ),
}

ENTRY_KINDS: dict[str, Any] = {
    "starting_cash": _("Starting cash"),
    "contribution": _("Monthly contribution"),
    "buy": _("Purchase"),
    "sell": _("Sale"),
    "fee": _("B3 fees"),
    "dividend": _("Dividend"),
}

CANCELLED_BECAUSE: dict[str, Any] = {
    "player": _("Cancelled by you"),
    "volume": _("The day's volume ran out"),
    "unfilled": _("Could not be filled"),
    "match_ended": _("The match ended"),
}


def refusal(code: str, facts: Mapping[str, Any]) -> str:
    text = str(REFUSALS[code]) % written(facts)
    if "line" in facts:
        return gettext("Order %(line)s: %(text)s") % {"line": facts["line"], "text": text}
    return text


def notice(code: str, facts: Mapping[str, Any]) -> str:
    return str(NOTICES[code]) % written(facts)


def notice_in_every_language(code: str, facts: Mapping[str, Any]) -> dict[str, str]:
    texts = {}
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            texts[language] = notice(code, facts)
    return texts


def written(facts: Mapping[str, Any]) -> dict[str, Any]:
    """The facts have been through the translator."""
    return dict(_write(name, value) for name, value in facts.items())


def _write(name: str, value: Any) -> tuple[str, Any]:
    stem, _underscore, unit = name.rpartition("_")
    if unit == "cents":
        return stem, formats.money(to_reais(value))
    if unit == "micros":
        return stem, formats.price(to_price(value))
    if unit == "date" and value:
        return name, formats.day(date.fromisoformat(value))
    return name, formats.number(value) if type(value) is int else value
