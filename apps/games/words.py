"""Refusals, notices and kinds are stored as codes, and worded here when they are shown.

A fact's name says how to write it: `missing_cents` fills `%(missing)s` as money, `close_micros`
fills `%(close)s` as a price, and `date` or `due_date` fills its own name as a date.
"""

from collections.abc import Mapping
from datetime import date
from functools import lru_cache
from typing import Any

import msgspec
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
    "insufficient_margin": _("Not enough collateral: %(missing)s of buying power is missing."),
    "amount_buys_nothing": _("This amount is not enough for one share of %(symbol)s."),
    "target_reached": _("The limit and the stop must lie on opposite sides of %(close)s."),
    "expiry_passed": _("The expiry date must come after today."),
    "buy_bracket_inverted": _("Take the profit above %(entry)s, and stop the loss below it."),
    "sell_bracket_inverted": _("Take the profit below %(entry)s, and stop the loss above it."),
    "weights_too_large": _("The weights add up to more than 100%%."),
    "no_contribution": _("This match has no monthly contribution to invest."),
    "market_not_shared": _("In this match the players' orders are private."),
    "fixed_income_not_allowed": _("The host does not allow fixed income in this match."),
    "unknown_offer": _("This offer is not on sale today."),
    "unknown_holding": _("You no longer hold this investment."),
    "amount_too_small": _("The smallest amount is %(smallest)s."),
    "too_many_holdings": _("You already have %(limit)s investments, which is the limit."),
    "cash_not_settled": _(
        "Only %(settled)s can be invested today. Your sales settle by %(settlement_date)s."
    ),
    "deposit_locked": _("This deposit cannot be redeemed before %(liquid_date)s."),
    "already_being_sold": _("All of this bond is already being sold."),
    "forced_sale": _("This sale pays a debt, so it cannot be cancelled."),
}

NOTICES: dict[str, Any] = {
    "order_cut_short": _(
        "Your cash or the day's volume ran out: "
        "the last %(left)s shares of your order for %(symbol)s were cancelled."
    ),
    "order_expired": _("Your order for %(symbol)s expired."),
    "order_cancelled_by_action": _(
        "Your order for %(symbol)s was cancelled by a corporate action."
    ),
    "dividend": _("%(symbol)s pays you %(net)s in dividends on %(pay_date)s."),
    "jcp": _("%(symbol)s pays you %(net)s in JCP, after tax, on %(pay_date)s."),
    "fii_income": _("%(symbol)s pays you %(net)s of income on %(pay_date)s."),
    "payout_owed": _(
        "You are short of %(symbol)s, so you owe its payout: %(net)s on %(pay_date)s."
    ),
    "split": _("%(symbol)s changed its number of shares: your %(before)s became %(after)s."),
    "bonus": _("%(symbol)s gave bonus shares: your %(before)s became %(after)s."),
    "rename": _("%(former_symbol)s is now called %(symbol)s."),
    "delisting": _("%(symbol)s left the exchange, and your position was settled for %(amount)s."),
    "matured": _("%(name)s matured and paid %(net)s, after tax."),
    "coupon": _("%(name)s pays you a coupon of %(net)s, after tax."),
    "bond_bought": _("You bought %(name)s for %(amount)s."),
    "bond_sold": _("You sold %(name)s for %(net)s, after tax."),
    "bond_not_bought": _(
        "%(name)s was not bought: it left the shelf, or its price passed your amount."
    ),
    "tax_month": _("The month's tax is closed: a DARF of %(darf)s is due on %(due_date)s."),
    "tax_month_without_darf": _("The month's tax is closed, with no DARF to pay."),
    "cash_raised": _(
        "You were %(missing)s short of a debt, so the broker cancelled purchases or sold holdings."
    ),
    "margin_call": _(
        "Your collateral fell too low, so the broker closed your position in %(symbol)s."
    ),
    "plan_skipped": _("%(amount)s of your contribution could not be invested, and stays in cash."),
}

ENTRY_KINDS: dict[str, Any] = {
    "starting_cash": _("Starting cash"),
    "contribution": _("Monthly contribution"),
    "buy": _("Purchase"),
    "sell": _("Sale"),
    "fee": _("B3 fees"),
    "fee_rebate": _("Day-trade fee discount"),
    "dividend": _("Dividend"),
    "jcp": _("Interest on equity (JCP)"),
    "fii_income": _("FII income"),
    "payout_owed": _("Payout owed on a short sale"),
    "split": _("Split or reverse split"),
    "bonus": _("Bonus shares"),
    "delisting": _("Delisting"),
    "fraction": _("Auction of a fraction"),
    "rename": _("Change of ticker"),
    "deposit": _("Bank deposit"),
    "redemption": _("Redemption"),
    "bond_buy": _("Tesouro purchase"),
    "bond_sell": _("Tesouro sale"),
    "coupon": _("Coupon"),
    "custody": _("Custody fee"),
    "iof": _("IOF"),
    "income_tax": _("Income tax at source"),
    "withholding": _("Withheld on sales"),
    "darf": _("DARF"),
    "loan_interest": _("Margin interest"),
    "borrow_fee": _("Share borrowing fee"),
}

CANCELLED_BECAUSE: dict[str, Any] = {
    "player": _("Cancelled by you"),
    "volume": _("The day's volume ran out"),
    "unfilled": _("Could not be filled"),
    "match_ended": _("The match ended"),
    "expired": _("Expired"),
    "split": _("Split or reverse split"),
    "bonus": _("Bonus shares"),
    "delisting": _("Delisting"),
    "debt": _("To pay a debt"),
    "margin": _("Margin call"),
}


def refusal(code: str, facts: Mapping[str, Any]) -> str:
    text = str(REFUSALS[code]) % written(facts)
    if "line" in facts:
        return gettext("Order %(line)s: %(text)s") % {"line": facts["line"], "text": text}
    return text


def notice(code: str, facts: Mapping[str, Any]) -> str:
    if code == "tax_month" and not facts["due_date"]:
        code = "tax_month_without_darf"
    return str(NOTICES[code]) % written(facts)


def notice_in_every_language(code: str, facts: Mapping[str, Any]) -> dict[str, str]:
    return _in_every_language(code, msgspec.json.encode(facts))


@lru_cache(maxsize=4096)  # All who hold as many shares get the same notice.
def _in_every_language(code: str, facts_json: bytes) -> dict[str, str]:
    texts, facts = {}, msgspec.json.decode(facts_json)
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
