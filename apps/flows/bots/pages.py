"""The editor, for a host and within a match, and what bots add to a match's other pages."""

from decimal import Decimal
from typing import Any

import msgspec
from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from apps.accounts.fields import NumberField
from apps.flows.bots import planning, present
from apps.flows.bots.instructions import AddRival
from apps.flows.bots.models import Backtest, Bot
from apps.flows.bots.options import LONGEST_BUDGET_S, SHORTEST_BUDGET_S, BotOptions
from apps.flows.bots.rivals import RIVALS
from apps.flows.bots.script import Program, source_of
from apps.flows.bots.workshop import Workshop
from apps.games import dispatch
from apps.games.access import Viewer, match_page
from apps.games.models import Match
from apps.games.pages.rendering import render_match
from apps.games.pages.slots import Section, add_nav, add_section, add_slot
from apps.market import catalogue
from apps.market.summary import SURVIVORS
from apps.realtime.inbox import inbox
from apps.reports.words import PARTS


def editor_context(workshop: Workshop, api: str) -> dict[str, Any]:
    data = {"api": api, "library": workshop.library(), "backtests": workshop.listed_backtests()}
    return {
        "workshop": msgspec.to_builtins(data),
        "backtest_statuses": Backtest.Status.choices,
        "parts": PARTS,
    }


@login_required
def strategies(request: HttpRequest) -> HttpResponse:
    markets = [(each, *planning.usual_period(each)) for each in catalogue.playable_markets()]
    context = editor_context(Workshop(request.user.pk), "/api/v1/")
    context |= {"markets": markets, "period": markets[-1][1:], "survivors": SURVIVORS}
    return render(request, "flows/bots/strategies.html", context)


@match_page()
def match_strategies(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    scene = viewer.public_scene
    context = editor_context(Workshop.within(viewer), f"/api/v1/matches/{viewer.match.pk}/")
    context |= bots_context(request, viewer)
    context["period"] = [scene.translator.date(planning.seen_period(scene)[0])]
    return render_match(request, viewer, "flows/bots/match_strategies.html", context)


def bots_context(request: HttpRequest, viewer: Viewer) -> dict[str, Any]:
    return {
        "bots": msgspec.to_builtins(present.bots(viewer)),
        "bot_statuses": Bot.Status.choices,
        "bot_options": BotOptions.of(viewer.match),
        "rivals": RIVALS,
    }


def may_write_bots(viewer: Viewer) -> bool:
    return viewer.is_host or (viewer.seat is not None and BotOptions.of(viewer.match).allowed)


add_nav("match_strategies", _("Bots"), when=may_write_bots, order=78)
add_slot(
    "console",
    "flows/bots/console.html",
    when=lambda viewer: not viewer.match.has_ended,
    context=bots_context,
)


@add_section
class BotsSection(Section):
    title, prefix, order = _("Rivals and bots"), "bots", 60

    rivals = forms.MultipleChoiceField(
        label=_("Built-in rivals"),
        choices=[(key, rival.name) for key, rival in RIVALS.items()],
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    forbidden = forms.BooleanField(
        label=_("Forbid players' bots"),
        help_text=_(
            "Their scripts, flows and outside programs. The ranking marks those that play."
        ),
        required=False,
    )
    budget_s = NumberField(
        label=_("Seconds that the clock waits for a bot each day"),
        initial=BotOptions().budget_s,
        min_value=Decimal(str(SHORTEST_BUDGET_S)),
        max_value=LONGEST_BUDGET_S,
        required=False,
    )

    def rules(self) -> dict[str, Any]:
        budget_s = float(self.cleaned_data["budget_s"] or BotOptions().budget_s)
        return {"bots": {"allowed": not self.cleaned_data["forbidden"], "budget_s": budget_s}}

    def created(self, request: HttpRequest, match: Match) -> None:
        """A view cannot wait for the worker. The lobby shows them as they arrive."""
        for key in self.cleaned_data["rivals"]:
            program = Program(source_of(key), {}, request.LANGUAGE_CODE)
            rival = AddRival(str(RIVALS[key].name), program)
            envelope = msgspec.structs.replace(dispatch.seal(match.pk, rival), reply_to="")
            inbox.post([dispatch.letter_to(match, envelope)])
