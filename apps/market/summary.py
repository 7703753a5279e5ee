"""An import and a market, in a few sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from django.utils.text import Truncator
from django.utils.translation import gettext, gettext_lazy, ngettext

from apps.accounts import formats
from apps.engine.history import PAYOUTS, ActionKind, AssetKind, History
from apps.market.importing import Plan
from apps.market.models import Market, Series
from apps.market.quotes import Basis
from apps.market.store import ending_early

RATE_LABELS = {
    "cdi": "CDI",
    "selic": "Selic",
    "selic_target": gettext_lazy("Selic target"),
    "ipca": "IPCA",
    "tr": "TR",
}
KIND_LABELS = {
    AssetKind.STOCK: gettext_lazy("Company share"),
    AssetKind.ETF: "ETF",
    AssetKind.FII: "FII",
    AssetKind.BDR: "BDR",
    AssetKind.INDEX: gettext_lazy("Market index"),
}
BASIS_LABELS = {
    Basis.RAW: gettext_lazy("As traded"),
    Basis.SPLITS: gettext_lazy("Adjusted for splits"),
    Basis.TOTAL: gettext_lazy("Adjusted for splits and dividends"),
    Basis.UNKNOWN: gettext_lazy("Adjustment not stated"),
}
ACTION_LABELS = {
    ActionKind.DIVIDEND: gettext_lazy("Dividend"),
    ActionKind.JCP: "JCP",
    ActionKind.FII_INCOME: gettext_lazy("FII income"),
    ActionKind.SPLIT: gettext_lazy("Split or grouping"),
    ActionKind.BONUS: gettext_lazy("Bonus shares"),
    ActionKind.RENAME: gettext_lazy("New ticker"),
    ActionKind.DELISTING: gettext_lazy("Delisting"),
}
STALE_AFTER = timedelta(75)  # A month's IPCA is dated its first day, and comes out weeks later.
SURVIVORS = gettext_lazy(
    "Survivors only: no company here ever left the exchange, so returns look better than they were."
)


def period(first: date, last: date) -> str:
    return f"{formats.day(first)} – {formats.day(last)}"


def summarise(plan: Plan) -> Iterator[str]:
    histories = [value for value in plan.values if isinstance(value, History)]
    if histories:
        kinds = Counter(action.kind for history in histories for action in history.actions)
        yield gettext(
            "Symbols: %(symbols)s. Daily bars: %(bars)s. Payouts: %(payouts)s. Splits: %(splits)s."
        ) % {
            "symbols": len(histories),
            "bars": formats.number(sum(len(history.days) for history in histories)),
            "payouts": sum(kinds[kind] for kind in PAYOUTS),
            "splits": kinds[ActionKind.SPLIT] + kinds[ActionKind.BONUS],
        }
    for row in plan.rows:
        if row.kind == Series.Kind.RATE:
            yield f"{RATE_LABELS[row.key]}: {period(row.first_day, row.last_day)}."
    if bonds := [row for row in plan.rows if row.kind == Series.Kind.BOND]:
        span = period(min(row.first_day for row in bonds), max(row.last_day for row in bonds))
        yield gettext("Tesouro bonds: %(count)s, %(period)s.") % {
            "count": len(bonds),
            "period": span,
        }
    if count := len(plan.waiting):
        yield ngettext(
            "The events of %(count)s symbol are kept until its prices come.",
            "The events of %(count)s symbols are kept until their prices come.",
            count,
        ) % {"count": count}


def coverage(name: str) -> str:
    market = Market.objects.filter(name=name).first()
    if not (market and market.first_day and market.last_day):
        return gettext("“%(name)s” has nothing to trade yet.") % {"name": name}
    values = {"name": name, "period": period(market.first_day, market.last_day)}
    playable = gettext("“%(name)s” can be played: %(period)s.") % values
    return "\n".join([playable, *warnings(market, list(market.series.defer("data")))])


def warnings(market: Market, rows: Sequence[Series]) -> Iterator[str]:
    """What would make a match on this market differ from what really happened."""
    if not (market.first_day and market.last_day):
        return
    if market.survivors_only:
        yield str(SURVIVORS)
    if early := ending_early([row for row in rows if row.is_tradable], market.last_day):
        message = gettext(
            "Prices that end early count as a delisting, paid at the last close: %(names)s."
        )
        names = Truncator(", ".join(sorted(row.key for row in early))).words(10)
        yield message % {"names": names}
    tradable = [row.about for row in rows if row.is_tradable]
    unpaid = [each for each in tradable if not each["payouts"] and each.get("basis") != Basis.TOTAL]
    if len(unpaid) > len(tradable) / 2:
        yield gettext("Most symbols have no dividends here, so returns look worse than they were.")
    whole = {
        row.key
        for row in rows
        if row.kind == Series.Kind.RATE
        and row.first_day <= market.first_day
        and row.last_day >= market.last_day - STALE_AFTER
    }
    if lacking := [str(RATE_LABELS[name]) for name in ("cdi", "ipca") if name not in whole]:
        message = gettext("Fixed income needs rates for the whole period. Lacking: %(names)s.")
        yield message % {"names": ", ".join(lacking)}
