"""The reports' own terms."""

from typing import Any

from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from apps.accounts import formats
from apps.games.scene import Scene

PARTS: dict[str, tuple[Any, Any]] = {
    "market": (pgettext_lazy("part", "Market"), _("Prices of what you held rose or fell.")),
    "income": (pgettext_lazy("part", "Income"), _("Dividends, JCP and FII income.")),
    "interest": (
        pgettext_lazy("part", "Interest"),
        _("What deposits and Tesouro earned, less interest on loans."),
    ),
    "fees": (pgettext_lazy("part", "Fees"), _("B3's fees, custody and share borrowing.")),
    "spread": (
        pgettext_lazy("part", "Spread"),
        _("Buying a little above the price, and selling a little below it."),
    ),
    "tax": (pgettext_lazy("part", "Tax"), _("Income tax and IOF, paid or still owed.")),
}

CLASSES: dict[str, Any] = {
    "cash": _("Cash"),
    "stock": pgettext_lazy("class", "Shares"),
    "etf": _("ETFs"),
    "fii": _("FIIs"),
    "bdr": _("BDRs"),
    "deposits": _("Bank deposits"),
    "bonds": _("Tesouro Direto"),
    "pending": _("To receive or to pay"),
}

# Each has a title, and a sentence that may name what `present.remark_facts` gives.
HABITS: dict[str, tuple[Any, Any]] = {
    "never_invested": (
        _("Never invested"),
        _("Your money stayed in cash, where it earns nothing and inflation eats it."),
    ),
    "panic": (
        _("Selling in a panic"),
        _(
            "%(panic_share)s of what you sold had just fallen sharply. Three months later, or at "
            "the end, the price was higher in %(panics_regretted)s of %(panics)s such sales."
        ),
    ),
    "chasing": (
        _("Chasing the rise"),
        _(
            "%(chase_share)s of what you bought had just shot up. Three months later, or at the "
            "end, the price was lower in %(chases_regretted)s of %(chases)s such purchases."
        ),
    ),
    "overtrading": (
        _("Overtrading"),
        _(
            "At your pace, the whole portfolio is sold %(turnover)s times a year. "
            "Fees and spread took %(costs)s."
        ),
    ),
    "concentration": (
        _("Concentration"),
        _(
            "While you were in the market, one asset, most often %(symbol)s, was typically "
            "%(largest_share)s of your net worth. A single piece of news could decide your result."
        ),
    ),
}

ACHIEVEMENTS: dict[str, tuple[Any, Any]] = {
    "diversified": (_("Many baskets"), _("No company weighed much in your portfolio.")),
    "steady": (_("Steady hand"), _("You sat through a deep fall without selling in a panic.")),
    "patient": (_("Patience"), _("You traded little, and costs took almost nothing.")),
    "reasoned": (_("Thought it through"), _("You wrote down why you traded, nearly every time.")),
    "saver": (_("Interest at work"), _("Part of your money earned interest in fixed income.")),
    "beat_cdi": (_("Beat the CDI"), _("You ended with more than the CDI would have given.")),
}


def line_names(scene: Scene) -> dict[str, str]:
    benchmark = scene.game.market.benchmark
    is_ibovespa = benchmark and scene.translator.symbol(benchmark) == "IBOV"
    return {
        "net_worth": gettext("Net worth"),
        "contributed": gettext("Money put in"),
        "cdi": "CDI",
        "index": "Ibovespa" if is_ibovespa else gettext("Market index"),
        "inflation": gettext("Inflation"),
        "held": gettext("Never trading again"),
        "random": gettext("Typical random portfolio"),
    }


def luck(percentile: float) -> str:
    if percentile >= 95:
        return gettext(
            "Few random portfolios did as well. That may be skill, or more risk than they took: "
            "in a class of forty, about two get here by chance alone."
        )
    if percentile <= 5:
        return gettext(
            "Few random portfolios ended so low. Costs, a concentrated bet or money kept out of a "
            "rising market can do that, and so can plain bad luck."
        )
    return gettext("Chance alone often gives a result like yours, so it tells little of skill.")


def whole_percent(fraction: float) -> str:
    return formats.percent(fraction, 0)
