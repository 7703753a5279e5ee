"""An import and a market, in a few sentences."""

from collections import Counter
from collections.abc import Iterator
from datetime import date

from django.utils.formats import date_format
from django.utils.translation import gettext, gettext_lazy, ngettext

from apps.engine.history import PAYOUTS, ActionKind, History
from apps.market.importing import Plan
from apps.market.models import Market, Series

RATE_LABELS = {
    "cdi": "CDI",
    "selic": "Selic",
    "selic_target": gettext_lazy("Selic target"),
    "ipca": "IPCA",
    "tr": "TR",
}
SURVIVORS = gettext_lazy(
    "Survivors only: no company here ever left the exchange, so returns look better than they were."
)


def period(first: date, last: date) -> str:
    return " – ".join(date_format(day, "SHORT_DATE_FORMAT") for day in (first, last))


def summarise(plan: Plan) -> Iterator[str]:
    histories = [value for value in plan.values if isinstance(value, History)]
    if histories:
        kinds = Counter(action.kind for history in histories for action in history.actions)
        yield gettext(
            "Symbols: %(symbols)s. Daily bars: %(bars)s. Payouts: %(payouts)s. Splits: %(splits)s."
        ) % {
            "symbols": len(histories),
            "bars": sum(len(history.days) for history in histories),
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
    return f"{playable}\n{SURVIVORS}" if market.survivors_only else playable
