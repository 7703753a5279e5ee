"""Lessons that one click sets up, and the presets that hosts save."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

import msgspec
from django.contrib.auth.models import User
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.accounts.api import Problem
from apps.engine.calendar import trading_days
from apps.engine.money import to_reais
from apps.games.api.serializers import NewMatch
from apps.games.blind import BlindMarket
from apps.games.classroom import shapes
from apps.games.classroom.models import Preset
from apps.games.classroom.options import MAX_STOPS, DrawnFrom, Lesson, Pause
from apps.games.markets import market_of
from apps.games.models import Match
from apps.games.options import SECTIONS
from apps.market import catalogue
from apps.market.models import Market, Series

MAX_PRESETS = 100
PLAINLY_FICTION = (date(2040, 1, 2), date(2060, 12, 30))
ENOUGH_TO_DRAW_FROM = timedelta(4 * 365)


@dataclass(frozen=True)
class Scenario:
    title: Any  # For hosts. Players see only `name`, which must give nothing away.
    name: Any
    summary: Any
    pauses: Mapping[Any, Any]  # A question for each true date, or each number of days played.
    days_per_second: float
    period: tuple[date, date] | None = None  # None: a year is drawn.
    needs_history: bool = False
    needs_rates: bool = False
    cash: str = "100000"
    contribution: str = "0"
    rules: Mapping[str, Any] = field(default_factory=dict)


SCENARIOS = {
    "mystery": Scenario(
        title=_("A mystery year"),
        name=_("A mystery year"),
        summary=_("The server draws a year, and not even you know which. Good for a first lesson."),
        pauses={
            0: _("You know only sectors and charts. How will you split your money, and why?"),
            60: _("Is your result so far skill or luck? How could you tell?"),
            125: _("Half the year is gone. What will you change, and what will you keep?"),
            190: _("The end is near. Would you take more risk to win? And with real money?"),
        },
        days_per_second=0.5,
        rules={"blind": True, "draw": {"months": 12}},
    ),
    "crash": Scenario(
        title=_("The 2020 crash"),
        name=_("A test of nerves"),
        summary=_("Shares lose almost half in a month, then recover. Players are not told."),
        pauses={
            0: _("How large a loss could you bear without selling? Build a portfolio to match."),
            date(2020, 2, 26): _("The market fell hard in one day. Will you buy, sell or wait?"),
            date(2020, 3, 12): _("The fall goes on. Are you keeping to your plan? Why?"),
            date(2020, 3, 23): _("What would have to happen for you to buy shares today?"),
            date(2020, 6, 8): _("Shares have risen a lot. What did selling in a panic cost?"),
        },
        days_per_second=0.5,
        period=(date(2019, 11, 1), date(2020, 12, 30)),
        needs_history=True,
        rules={"blind": True},
    ),
    "selic": Scenario(
        title=_("The fall and rise of the Selic"),
        name=_("Interest on the move"),
        summary=_("From 13.75 to 2 percent and back: what rates do to bonds and shares."),
        pauses={
            0: _("Interest is high. Would you lock in today's rate, or follow the Selic? Why?"),
            date(2018, 3, 22): _("Interest has fallen by half. Which investments gained from it?"),
            date(2020, 8, 6): _("Interest is very low. Where will you look for a return now?"),
            date(2021, 10, 28): _("Interest is rising fast. What happened to fixed-rate bonds?"),
        },
        days_per_second=2,
        period=(date(2017, 1, 2), date(2022, 12, 29)),
        needs_history=True,
        needs_rates=True,
        rules={"blind": True},
    ),
    "fixed-income": Scenario(
        title=_("First steps in fixed income"),
        name=_("First steps in fixed income"),
        summary=_("Savings, CDB, LCI and Tesouro over three years, with little room for shares."),
        pauses={
            0: _("Which investment pays the most after tax? Put your money in at least two."),
            20: _("If you took your money out today, how much of the interest would you keep?"),
            250: _("A year has passed. Did your money grow faster than prices?"),
            505: _("After two years income tax is at its lowest. Was it worth waiting?"),
        },
        days_per_second=2,
        period=(date(2030, 1, 2), date(2032, 12, 30)),
        cash="10000",
        contribution="500",
        rules={"largest_share_percent": 5},
    ),
    "saving": Scenario(
        title=_("Thirty years of saving"),
        name=_("Thirty years of saving"),
        summary=_("A thousand reais a month on the practice market. Who gets to a million first?"),
        pauses={
            0: _("You will put in 360 thousand in all. How much do you expect to end with?"),
            1250: _("Five years in: how much of your wealth is interest, and how much is saving?"),
            3750: _("Halfway: does your money now earn more in a month than you put in?"),
            6250: _("Five years are left. Should you take less risk now? Why?"),
        },
        days_per_second=10,
        period=(date(2030, 1, 2), date(2059, 12, 30)),
        cash="1000",
        contribution="1000",
        rules={"winning": {"by": "goal", "goal": "1000000"}},
    ),
}


def listed() -> list[shapes.Scenario]:
    markets = catalogue.playable_markets()
    return [
        shapes.Scenario(
            key, each.title, each.summary, "blind" in each.rules, bool(market_for(each, markets))
        )
        for key, each in SCENARIOS.items()
    ]


def market_for(scenario: Scenario, markets: list[Market]) -> Market | None:
    """Of the real markets that serve, the one with the longest history."""
    practice, *real = markets
    ranges = {each: catalogue.playable_range(each) for each in real}
    real.sort(key=lambda each: ranges[each][0] - ranges[each][1])
    if scenario.period is None:
        long = (each for each in real if ranges[each][1] - ranges[each][0] >= ENOUGH_TO_DRAW_FROM)
        return next(long, practice)
    if not scenario.needs_history:
        return practice
    start, end = scenario.period
    if scenario.needs_rates:
        real = [each for each in real if has_rates(each, start, end)]
    return next(
        (each for each in real if ranges[each][0] <= start and end <= ranges[each][1]), None
    )


def has_rates(market: Market, start: date, end: date) -> bool:
    rates = market.series.filter(kind=Series.Kind.RATE, key="cdi")
    return rates.filter(first_day__lte=start, last_day__gte=end).exists()


def set_up(key: str, host: User) -> Match:
    """Its questions are stored in the language of the request."""
    if (scenario := SCENARIOS.get(key)) is None:
        raise Http404
    if (market := market_for(scenario, catalogue.playable_markets())) is None:
        detail = gettext("This lesson needs real history. Download or import a market first.")
        raise Problem("needs_history", detail)
    pauses = [Pause(days_played(scenario, at), str(text)) for at, text in scenario.pauses.items()]
    lesson = Lesson(tuple(pauses), headlines=True, days_per_second=scenario.days_per_second)
    period = scenario.period or (PLAINLY_FICTION if market.is_practice else ())
    body = {
        "name": str(scenario.name),
        "market": market.name,
        **dict(zip(("start", "end"), period, strict=False)),
        "cash": scenario.cash,
        "monthly_contribution": scenario.contribution,
        "rules": {**scenario.rules, "lesson": msgspec.to_builtins(lesson)},
    }
    return NewMatch(data=body).create_for(host)


def days_played(scenario: Scenario, at: date | int) -> int:
    if isinstance(at, int):
        return at
    assert scenario.period
    return len(trading_days(scenario.period[0], at)) - 1


def presets_of(host: User) -> list[shapes.Preset]:
    return [shapes.Preset(*row) for row in host.presets.order_by("name").values_list("id", "name")]


def set_up_preset(preset: int, host: User) -> Match:
    return NewMatch(data=get_object_or_404(host.presets, pk=preset).body).create_for(host)


def save_preset(match: Match, host: User, name: str) -> Preset:
    """In place of the host's preset of that name, if there is one."""
    if match.market is None:
        raise Problem("no_market", gettext("This match's market no longer exists."))
    if host.presets.exclude(name=name).count() >= MAX_PRESETS:
        detail = gettext("A host has at most %(limit)d presets.") % {"limit": MAX_PRESETS}
        raise Problem("too_many_presets", detail)
    setup = match.setup
    period = DrawnFrom.of(match) if DrawnFrom.section in match.options else setup
    body = {
        "name": match.name,
        "market": match.market.name,
        **{end: day for end in ("start", "end") if (day := getattr(period, end))},
        "cash": to_reais(setup.cash_cents),
        "monthly_contribution": to_reais(setup.contribution_cents),
        "rules": rules_of(match),
    }
    return host.presets.update_or_create(name=name, defaults={"body": msgspec.to_builtins(body)})[0]


def rules_of(match: Match) -> dict[str, Any]:
    """The questions that the host asked along the way become pauses."""
    market, lesson = market_of(match), Lesson.of(match)
    rules = msgspec.to_builtins(match.setup.rules)
    if isinstance(market, BlindMarket):
        true = {alias: truth.asset.symbol for alias, truth in market.truths.items()}
        rules["symbols"] = [true.get(each, each) for each in rules["symbols"]]
    pauses = {each.day: each.question for each in lesson.pauses}
    for day, text in match.questions.order_by("number").values_list("date", "text"):
        played = market.day_of(day) - market.day_of(match.setup.start)
        pauses[played] = pauses.get(played) or text
    kept = tuple(Pause(*each) for each in sorted(pauses.items())[:MAX_STOPS])
    rules |= {name: each for name, each in match.options.items() if name in SECTIONS}
    rules["lesson"] = msgspec.structs.replace(lesson, pauses=kept)
    rules["room"] = rules.get("room", {}) | {"locked": False}
    return rules
