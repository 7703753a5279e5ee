"""The pages of fixed income, taxes and weights, and what they add to the other pages."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.translation import gettext_lazy as _

from apps.accounts.fields import MoneyField
from apps.engine import lending
from apps.engine.money import to_cents
from apps.engine.wealth import position_values
from apps.games.access import Role, Viewer, match_page
from apps.games.api.serializers import MAX_AMOUNT
from apps.games.money import fixed_income, instructions, taxes, words
from apps.games.money.api import USUAL_AMOUNT, USUAL_MONTHS
from apps.games.pages.rendering import render_match
from apps.games.pages.slots import Section, add_nav, add_section, add_slot, seated
from apps.games.scene import Scene

PERIODS = {
    1: _("1 month"),
    3: _("3 months"),
    6: _("6 months"),
    12: _("1 year"),
    24: _("2 years"),
    36: _("3 years"),
    60: _("5 years"),
}


class Comparison(forms.Form):
    amount = MoneyField(label=_("If I invest (R$)"), min_value=1, max_value=MAX_AMOUNT)
    months = forms.TypedChoiceField(label=_("For"), choices=list(PERIODS.items()), coerce=int)


@match_page(Role.SEAT)
def fixed_income_page(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    usual = {"amount": USUAL_AMOUNT, "months": USUAL_MONTHS}
    form = Comparison(request.GET if "amount" in request.GET else None, initial=usual)
    asked: dict[str, Any] = form.cleaned_data if form.is_valid() else usual
    scene, number = viewer.scene, viewer.own_seat.portfolio
    shelf = fixed_income.offers(scene, number, to_cents(asked["amount"]), asked["months"])
    holdings = fixed_income.holdings(scene, number)
    best = max([offer.projection.net_yearly for offer in shelf.results] + [1e-4])
    context = {
        "form": form,
        "shelf": shelf,
        "holdings": holdings,
        "offers": [
            (each, words.described(each.terms), round(100 * each.projection.net_yearly / best))
            for each in shelf.results
        ],
        "held": [(each, words.described(each.terms)) for each in holdings.results],
        "is_modelled": any(each.terms.modelled for each in [*shelf.results, *holdings.results]),  # type: ignore[attr-defined]
    }
    return render_match(request, viewer, "games/money/fixed_income.html", context)


@match_page(Role.SEAT)
def taxes_page(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    shown = taxes.taxes(viewer.scene, viewer.own_seat.portfolio)
    asked = request.GET.get("month")
    chosen = [each for each in shown.results if each.month.isoformat() == asked] or shown.results
    context = {
        "taxes": shown,
        "month": chosen[0] if chosen else None,
        "pools": [(words.POOLS[each.name], each) for each in chosen[0].pools] if chosen else [],
        "losses": [(words.POOLS[name], loss) for name, loss in shown.losses.items() if loss],
    }
    return render_match(request, viewer, "games/money/taxes.html", context)


def current_weights(scene: Scene, number: int) -> dict[str, Decimal]:
    game, portfolio = scene.game, scene.game.portfolios[number]
    values = position_values(game, portfolio)
    longs = {
        scene.translator.symbol(symbol): value for symbol, value in values.items() if value > 0
    }
    total = sum(longs.values()) + max(0, game.free_cents(portfolio))
    return {symbol: Decimal(1000 * longs[symbol] // total) / 10 for symbol in sorted(longs)}


@match_page(Role.SEAT)
def weights_page(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    scene, number = viewer.scene, viewer.own_seat.portfolio
    plan = instructions.plan(scene, scene.game.portfolios[number].plan)
    offers = fixed_income.offers(scene, number, to_cents(USUAL_AMOUNT), USUAL_MONTHS).results
    context = {
        "offers": sorted((words.offer(each.terms), each.key) for each in offers),
        "weights": {"current": current_weights(scene, number), "plan": plan.shares | plan.offers},
    }
    return render_match(request, viewer, "games/money/weights.html", context)


@add_section
class MoneySection(Section):
    title, prefix, order = _("Fixed income, borrowing and a shared market"), "money", 45

    fixed_income = forms.BooleanField(
        label=_("Offer fixed income"),
        help_text=_("CDB, LCI, LCA, poupança and Tesouro Direto. The market must have rates."),
        initial=True,
        required=False,
    )
    short_selling = forms.BooleanField(
        label=_("Allow short selling"),
        help_text=_("Players sell shares that they borrow, pay a fee, and owe the dividends."),
        required=False,
    )
    margin = forms.BooleanField(
        label=_("Allow margin loans"),
        help_text=_("Players hold up to twice their money, pay interest, and can be closed out."),
        required=False,
    )
    shared_market = forms.BooleanField(
        label=_("Share the market"),
        help_text=_(
            "Players' limit orders meet in a visible book, and their trades move the price for "
            "everyone. This lets friends collude, so leave it off in a ranked match. It cannot be "
            "played in turns."
        ),
        required=False,
    )


def lending_terms(request: HttpRequest, viewer: Viewer) -> dict[str, Any]:
    return {
        "loan_spread": lending.LOAN_SPREAD,
        "borrow_fee": lending.BORROW_FEE,
        "maintenance": lending.MAINTENANCE_PERCENT,
    }


def seated_with(rule: str) -> Callable[[Viewer], bool]:
    return lambda viewer: seated(viewer) and getattr(viewer.match.setup.rules, rule)


add_nav("fixed_income", _("Fixed income"), when=seated_with("fixed_income"), order=20)
add_nav("taxes", _("Taxes"), when=seated_with("taxes"), order=72)
add_slot("ticket", "games/money/ticket.html", when=seated, context=lending_terms, order=10)
add_slot(
    "panel",
    "games/money/book.html",
    when=lambda viewer: viewer.match.setup.rules.shared_market,
    label=_("Order book"),
)

urlpatterns = [
    path("fixed-income/", fixed_income_page, name="fixed_income"),
    path("taxes/", taxes_page, name="taxes"),
    path("weights/", weights_page, name="weights"),
]
