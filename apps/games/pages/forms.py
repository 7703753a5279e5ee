import secrets
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.accounts.fields import DayField, MoneyField
from apps.games import nicknames
from apps.games.api.serializers import MAX_CASH, MAX_CONTRIBUTION
from apps.games.models import MAX_NICKNAME
from apps.games.pages.slots import Section, add_section
from apps.market import catalogue
from apps.market.models import PRACTICE, Market
from apps.market.summary import SURVIVORS

PRACTICE_PERIOD = (date(2030, 1, 2), date(2031, 12, 30))  # Plainly not history.
SUGGESTED_LENGTH = timedelta(days=730)
HISTORY_BEFORE = timedelta(days=180)  # For the chart to show on the first day.


class NewMatchForm(forms.Form):
    """Reads what was typed. The API's serializer and `create_match` then judge it."""

    survivors = SURVIVORS

    name = forms.CharField(label=_("Name of the match"), max_length=80)
    market = forms.ChoiceField(label=_("Market"))
    start = DayField(label=_("First day"))
    end = DayField(label=_("Last day"))
    cash = MoneyField(
        label=_("Starting cash (R$)"),
        initial=100_000,
        min_value=Decimal("0.01"),
        max_value=MAX_CASH,
    )
    monthly_contribution = MoneyField(
        label=_("Monthly contribution (R$)"),
        help_text=_("Paid to each player every month. It never counts as return."),
        initial=0,
        required=False,
        min_value=0,
        max_value=MAX_CONTRIBUTION,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.markets = {market.name: market for market in catalogue.playable_markets()}
        self.fields["market"].choices = [(name, name) for name in self.markets]  # type: ignore[attr-defined]
        market = self.markets.get(self.initial.get("market", ""), self.markets[PRACTICE])
        start, end = suggested_period(market)
        usual = {"name": gettext("My match"), "start": start, "end": end}
        self.initial = {**usual, **self.initial, "market": market.name}

    def market_cards(self) -> Iterator[dict[str, Any]]:
        for market in self.markets.values():
            first, last = catalogue.playable_range(market)
            start, end = suggested_period(market)
            yield {"market": market, "first": first, "last": last, "start": start, "end": end}

    def clean_monthly_contribution(self) -> Decimal:
        return self.cleaned_data["monthly_contribution"] or Decimal(0)


def suggested_period(market: Market) -> tuple[date, date]:
    if market.is_practice:
        return PRACTICE_PERIOD
    first, last = catalogue.playable_range(market)
    return max(last - SUGGESTED_LENGTH, first + min(HISTORY_BEFORE, (last - first) / 2)), last


@add_section
class CostsSection(Section):
    title, prefix, order, folded = _("Costs and taxes"), "rules", 10, False

    costs = forms.BooleanField(
        label=_("Charge trading costs"),
        help_text=_("B3's fees, the spread, and the price impact of a large order."),
        initial=True,
        required=False,
    )
    taxes = forms.BooleanField(
        label=_("Charge taxes"),
        help_text=_("Income tax and IOF, by the rules of each simulated date."),
        initial=True,
        required=False,
    )


class JoinForm(forms.Form):
    nickname = forms.CharField(
        label=_("Nickname"),
        help_text=_("The others see it in the ranking. It need not be your real name."),
        max_length=200,
        widget=forms.TextInput({"autocomplete": "off", "autofocus": True, "enterkeyhint": "go"}),
    )
    # A second tap on the button then gets the same seat, and not "this nickname is taken".
    key = forms.CharField(min_length=32, max_length=32, widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["nickname"].widget.attrs["maxlength"] = MAX_NICKNAME
        self.fresh_key = secrets.token_hex(16)

    def clean_nickname(self) -> str:
        return nicknames.clean(self.cleaned_data["nickname"])
