"""A class's parts of the new-match form."""

import re
from decimal import Decimal
from typing import Any

from django import forms
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from rest_framework.exceptions import ValidationError

from apps.accounts.fields import MoneyField
from apps.games.classroom.options import MAX_GOAL, MAX_MONTHS, MAX_TEAM_SIZE, MAX_TURN_S
from apps.games.pages.labels import ORDER_TYPES
from apps.games.pages.slots import Section, add_section
from apps.market.models import PRACTICE, Series
from apps.market.practice import companies

TURN_LENGTHS = {"day": _("A day"), "week": _("A week"), "month": _("A month")}
WAYS_TO_WIN = {
    "return": _("The highest return"),
    "risk_adjusted": _("The best return for the risk taken"),
    "goal": _("The first to reach a goal"),
}
ASSET_KINDS = {
    "stock": pgettext_lazy("allowed", "Shares"),
    "fii": pgettext_lazy("allowed", "Real estate funds"),
    "etf": pgettext_lazy("allowed", "Index funds"),
    "bdr": pgettext_lazy("allowed", "BDRs"),
}


def whole(label: Any, most: int, help_text: Any = "") -> forms.IntegerField:
    return forms.IntegerField(
        label=label, help_text=help_text, min_value=1, max_value=most, required=False
    )


def switch(label: Any, help_text: Any = "") -> forms.BooleanField:
    return forms.BooleanField(label=label, help_text=help_text, required=False)


def ticks(label: Any, choices: dict[str, Any]) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        label=label,
        help_text=_("With none ticked, all are allowed."),
        choices=choices,
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )


@add_section
class BlindSection(Section):
    title, prefix, order, folded = _("Blind match"), "blind", 5, False

    blind = switch(
        _("Disguise symbols, dates and prices until the end"),
        _("Recommended for any ranked match: otherwise whoever remembers the history wins."),
    )
    months = whole(
        _("Draw a period of this many months"),
        MAX_MONTHS,
        _("Optional. The server draws it between the first and the last day given above."),
    )

    def rules(self) -> dict[str, Any]:
        months = self.cleaned_data["months"]
        return {"blind": self.cleaned_data["blind"]} | (
            {"draw": {"months": months}} if months else {}
        )


@add_section
class TurnsSection(Section):
    title, prefix, order = _("Turns"), "turns", 20

    length = forms.ChoiceField(
        label=_("Each turn plays"),
        help_text=_("Orders are sealed and fill at the next open, so speed wins nothing."),
        choices={"": _("No turns: the clock runs"), **TURN_LENGTHS},
        required=False,
    )
    minutes = whole(_("Deadline of each turn, in minutes"), MAX_TURN_S // 60)
    daily_at = forms.TimeField(
        label=_("Or every day at"),
        help_text=_("For a league, in Brasília time. Without a deadline, a turn waits for all."),
        widget=forms.TimeInput({"type": "time"}),
        required=False,
    )
    wait = switch(_("Wait for the deadline even when everyone is ready"))

    def clean(self) -> None:
        given = self.cleaned_data
        if given.get("minutes") and given.get("daily_at"):
            self.add_error("daily_at", gettext("Give minutes or a time of day, not both."))
        if (given.get("minutes") or given.get("daily_at")) and not given.get("length"):
            self.add_error("length", gettext("A deadline needs turns."))

    def rules(self) -> dict[str, Any]:
        given = self.cleaned_data
        turns = {
            "length": given["length"],
            "seconds": 60 * (given["minutes"] or 0),
            "daily_at": f"{given['daily_at']:%H:%M}" if given["daily_at"] else "",
            "early": not given["wait"],
        }
        return {"turns": turns} if given["length"] else {}


@add_section
class ClassSection(Section):
    title, prefix, order = _("Winning and teams"), "class", 21

    by = forms.ChoiceField(
        label=_("Who wins"), choices=WAYS_TO_WIN, initial="return", required=False
    )
    goal = MoneyField(
        label=_("Goal, as a net worth (R$)"),
        min_value=Decimal("0.01"),
        max_value=MAX_GOAL,
        required=False,
    )
    team_size = whole(_("Players in each team"), MAX_TEAM_SIZE, _("A team shares one portfolio."))
    public_portfolios = switch(_("Players see each other's portfolios"))
    headlines = switch(_("Show headlines written from each day's data"))

    def clean(self) -> None:
        given = self.cleaned_data
        if "goal" in given and (given.get("by") == "goal") != bool(given["goal"]):
            self.add_error("goal", gettext("Give a goal when, and only when, reaching it wins."))

    def rules(self) -> dict[str, Any]:
        given = self.cleaned_data
        room = {
            "team_size": given["team_size"] or 0,
            "public_portfolios": given["public_portfolios"],
        }
        return {
            "winning": {"by": given["by"] or "return", "goal": given["goal"] or 0},
            "room": room,
            "lesson": {"headlines": given["headlines"]},
        }


@add_section
class TradingSection(Section):
    title, prefix, order = _("Trading rules"), "trading", 22

    asset_kinds = ticks(_("Assets allowed"), ASSET_KINDS)
    symbols = forms.CharField(
        label=_("Only these symbols"),
        help_text=_("Separated by spaces or commas."),
        max_length=20_000,
        required=False,
    )
    order_types = ticks(_("Order types allowed"), ORDER_TYPES)
    largest_share_percent = whole(_("Largest share of one asset, in percent"), 100)
    orders_per_day = whole(_("Orders a day"), 1_000_000)
    reason_required = switch(
        _("Each order needs a written reason"), _("A reason cannot be edited afterwards.")
    )

    def clean_symbols(self) -> list[str]:
        return re.findall(r"[^\s,;]+", self.cleaned_data["symbols"].upper())

    def rules(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value}

    def adjust(self, body: dict[str, Any]) -> None:
        """A misspelt symbol would silently leave the class with less to trade."""
        typed = self.cleaned_data["symbols"]
        if typed and (unknown := set(typed) - symbols_of(body["market"])):
            message = gettext("This market has no %(symbol)s.") % {"symbol": min(unknown)[:48]}
            raise ValidationError({"rules": [message]})


def symbols_of(market: str) -> set[str]:
    if market == PRACTICE:
        assets = (*companies.SHARES, *companies.PROPERTY_FUNDS, companies.INDEX_FUND)
        return {each.symbol for each in assets}
    rows = Series.objects.filter(market__name=market, kind=Series.Kind.ASSET)
    return set(rows.values_list("key", flat=True))
