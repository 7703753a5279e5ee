"""The wording of rates and of the tax's pools."""

from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.accounts import formats
from apps.engine.fixed_income.indexes import Gap
from apps.games.money import shapes

GAPS: dict[Gap, Any] = {
    Gap.NO_CDI: _("This market has no CDI for today, so the banks offer nothing."),
    Gap.STALE_CDI: _(
        "This market's CDI has stopped. Deposits keep its last value, and banks offer nothing new."
    ),
    Gap.NO_IPCA: _(
        "This market has no IPCA for today, so the banks offer nothing linked to inflation."
    ),
    Gap.STALE_IPCA: _(
        "This market's IPCA has stopped. What is linked to it goes on at its last month's figure."
    ),
    Gap.NO_SELIC: _("This market has no daily Selic for today, so the CDI stands in for it."),
    Gap.NO_SELIC_TARGET: _("This market has no Selic target, so it is estimated from the CDI."),
    Gap.NO_TR: _("This market has no TR for today, so poupança uses the last one known, or zero."),
}

RATES: dict[str, Any] = {
    "cdi_percent": _("%(rate)s of the CDI"),
    "cdi_spread": _("CDI + %(rate)s"),
    "prefixed": _("%(rate)s a year"),
    "ipca": _("IPCA + %(rate)s"),
    "selic": _("Selic + %(rate)s"),
    "savings": _("Monthly, on its anniversary"),
}

POOLS: dict[str, Any] = {
    "common": _("Shares, ETFs and BDRs"),
    "day_trade": _("Day trades"),
    "fii": _("Real estate funds (FII)"),
}


def rate(terms: shapes.Terms) -> str:
    places = 1 if terms.indexer == "cdi_percent" else 2
    return str(RATES[terms.indexer]) % {"rate": formats.percent(terms.rate, places)}


def title(terms: shapes.Terms) -> str:
    is_bond = terms.guarantee == "treasury"
    return f"{terms.name} {terms.maturity.year}" if is_bond and terms.maturity else terms.name


def offer(terms: shapes.Terms) -> str:
    if terms.guarantee == "treasury":
        return title(terms)
    return f"{terms.name} · {rate(terms)} · {terms.issuer}"


def liquidity(terms: shapes.Terms) -> str:
    if terms.liquid_from:
        return gettext("Locked until %(day)s") % {"day": formats.day(terms.liquid_from)}
    if terms.guarantee == "treasury":
        return gettext("Any day, at the market's price")
    return gettext("Any day")


def maturity(terms: shapes.Terms) -> str:
    if terms.maturity in (None, terms.liquid_from):
        return ""
    return gettext("Matures on %(day)s") % {"day": formats.day(terms.maturity)}


def described(terms: shapes.Terms) -> dict[str, str]:
    return {each.__name__: each(terms) for each in (title, rate, liquidity, maturity)}
