"""A strategy alone on a market, with no clock and nobody to answer."""

import time
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any, Protocol

import numpy as np
from django.utils.translation import gettext as _
from msgspec.structs import replace

from apps.engine import days, records, yardsticks
from apps.engine.calendar import count_banking_days
from apps.engine.commands import Command, OpenPortfolio
from apps.engine.game import Game
from apps.engine.market import MarketData
from apps.engine.money import to_reais
from apps.engine.rules import FillTiming
from apps.engine.statistics import Floats, Summary, summarise
from apps.flows.bots import present, shapes
from apps.flows.bots.pilot import Memory, Pilot, Table
from apps.flows.bots.script import Program, Script
from apps.games.models import Match
from apps.games.present import order as present_order
from apps.games.scene import Scene
from apps.reports.accounting import parts_of
from apps.reports.books import Total

BUDGET_S = 5  # For each day.
MAX_RUN_S = 600
MAX_ORDERS = 200_000
ORDERS_SHOWN = 200


class Stage(Table, Protocol):
    game: Game

    def advance(self) -> None: ...


class Scratch:
    """A game in memory only, under a match's rules and disguise, over other days."""

    def __init__(self, match: Match, market: MarketData, start: date, end: date) -> None:
        self.match = match
        rules = match.setup.rules
        if rules.is_live:  # Past days have no quotes.
            rules = replace(rules, fill_timing=FillTiming.NEXT_OPEN)
        self.game = Game(market, replace(match.setup, start=start, end=end, rules=rules))
        self.apply(OpenPortfolio())

    @property
    def scene(self) -> Scene:
        return Scene.of(self.match, self.game)

    def apply(self, command: Command) -> Any:
        return command.apply(self.game)

    def advance(self) -> None:
        days.advance(self.game)


def rehearse(stage: Stage, program: Program, each_day: Callable[[float], object]) -> Memory:
    """Plays portfolio 0 to the last day, or to the script's first error, and commits nothing.

    `each_day` is given the progress, and may raise to end it.
    """
    game, pilot = stage.game, Pilot(Memory(), program.language)
    script, length = Script(program, game.rules), game.last_day - game.first_day
    give_up_at = time.monotonic() + MAX_RUN_S
    try:
        while game.day < game.last_day:
            pilot.land(stage, 0, script.play(pilot.brief(stage.scene, 0, BUDGET_S)))
            if time.monotonic() > give_up_at or game.counters.orders > MAX_ORDERS:
                limits = _("A backtest may take %(seconds)d s, and make %(orders)d orders.")
                pilot.memory.error = limits % {"seconds": MAX_RUN_S, "orders": MAX_ORDERS}
            if pilot.memory.error:
                break
            stage.advance()
            each_day((game.day - game.first_day) / length)
    finally:
        script.close()
    return pilot.memory


def growths(game: Game) -> Floats:
    return np.frombuffer(
        b"".join(each.growths for each in [*game.changes.closes, game.standings()])
    )


def summary(game: Game) -> Summary:
    days = count_banking_days(game.market.days[game.first_day], game.today)
    return summarise(
        growths(game), days, yardsticks.cdi_growth(game.market, game.first_day, game.day)
    )


def report(scene: Scene, memory: Memory) -> shapes.Report:
    game = scene.game
    orders: list[records.Order] = [game.changes.orders[id] for id in sorted(game.changes.orders)]
    return shapes.Report(
        summary=summary(game),
        net_worth=to_reais(game.worth_cents(game.portfolios[0])),
        parts=parts(game),
        order_count=len(orders),
        refusals=memory.refusals,
        error=present.mistake(memory),
        log=present.log(memory, scene.translator),
        orders=[present_order(scene, each) for each in orders[-ORDERS_SHOWN:]],
        curve=curve(scene),
    )


def parts(game: Game) -> dict[str, Decimal]:
    entries = game.changes.entries
    totals = (Total(each.kind, each.amount_cents, each.spread_cents, each.date) for each in entries)
    found = parts_of(game, game.portfolios[0], totals)
    return {str(part): to_reais(cents) for part, cents in found.items()}


def curve(scene: Scene) -> list[shapes.Point]:
    game = scene.game
    period = (game.market, game.first_day, game.day)
    dates = list(map(scene.translator.date, game.market.days[game.first_day : game.day + 1]))
    lines = (growths(game), yardsticks.cdi_growth(*period), yardsticks.index_growth(*period))
    columns = [[None] * len(dates) if e is None else (e - 1).round(6).tolist() for e in lines]
    return [shapes.Point(*row) for row in zip(dates, *columns, strict=True)]
