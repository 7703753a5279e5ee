"""A strategy's side of a game: what it is told each day, and what becomes of its answer.

Matches and backtests both go through here, which is why they make the same trades.
"""

import datetime
from collections.abc import Callable
from typing import Any, Protocol

import msgspec
from django.utils import translation

from apps.engine import host_rules
from apps.engine.commands import Command
from apps.engine.game import Game
from apps.engine.history import AssetKind
from apps.engine.market import MarketData
from apps.engine.money import PRICE_SCALE
from apps.engine.records import Portfolio, Refusal
from apps.flows.bots.requests import Request
from apps.flows.bots.script import Briefing, Turn
from apps.games import present, words
from apps.games.money import fixed_income
from apps.games.scene import Scene

LOG_LINES = 100
LINE_CHARS = 300
REFUSALS_TOLD = 100
SAMPLE_CENTS, SAMPLE_MONTHS = 1000_00, 12  # What the offers' projections are of.

_as_json = msgspec.json.Encoder(decimal_format="number").encode


class Table(Protocol):
    @property
    def scene(self) -> Scene: ...
    def apply(self, command: Command) -> Any: ...


class Line(msgspec.Struct):
    date: datetime.date
    kind: str  # print, refusal or error.
    text: str


class Memory(msgspec.Struct):
    """All of a bot that outlives its sandbox. Dates are true ones."""

    state: str = "{}"
    refused: list[dict[str, str]] = []  # On its last day.
    log: list[Line] = []
    refusals: int = 0
    error: str = ""
    error_line: int | None = None


class Pilot:
    def __init__(self, memory: Memory, language: str, acted_day: int | None = None) -> None:
        self.memory, self.language = memory, language
        self.acted_day = acted_day  # Counted from the first.
        self.changed = False  # Its memory, since whoever stores it last did.
        self.market: MarketData | None = None
        self.held = b""  # Tells whether its positions changed.

    def brief(self, scene: Scene, number: int, budget_s: float) -> Briefing:
        game = scene.game
        if self.market is not game.market:
            self.market, self.buyable = game.market, buyable(game)
        played, portfolio = game.day - game.first_day, game.portfolios[number]
        if (held := _as_json([portfolio.positions, scene.translator.shown])) != self.held:
            self.held, self.positions = held, about_the_positions(scene, portfolio)
        facts = about_the_portfolio(scene, portfolio) | {
            **self.positions,
            "date": scene.translator.date(game.today),
            "number": played,
            "new_month": self._is_a_new_month(game),
            "rates": rates(game),
            "refused": _as_json(self.memory.refused).decode(),
            "_moved": moved_prices(scene),
        }
        about = (facts, looking_up(scene, portfolio), f"{number} {played}", self.memory.state)
        return Briefing(game.market, game.day, scene.translator, self.buyable, *about, budget_s)

    def land(self, table: Table, number: int, turn: Turn) -> None:
        memory, scene = self.memory, table.scene
        for text in turn.printed.splitlines()[-LOG_LINES:]:
            self._log(scene, "print", text)
        if turn.error:
            memory.error, memory.error_line = turn.error.message, turn.error.line
            with translation.override(self.language):
                self._log(scene, "error", str(turn.error))
            return
        if turn.state or memory.refused or memory.error:
            memory.state, memory.refused = turn.state or memory.state, []
            memory.error, memory.error_line, self.changed = "", None, True
        self.acted_day = scene.game.day - scene.game.first_day
        for request in turn.requests:
            self._carry_out(table, scene, number, request)

    def _carry_out(self, table: Table, scene: Scene, number: int, request: Request) -> None:
        if request.problem:
            self._refuse(scene, request, "invalid", request.problem)
            return
        try:
            table.apply(request.command(scene, number))
        except Refusal as refusal:
            with translation.override(self.language):
                text = words.refusal(refusal.code, scene.translator.facts(refusal.facts))
            self._refuse(scene, request, refusal.code, text)

    def _refuse(self, scene: Scene, request: Request, code: str, text: str) -> None:
        self.memory.refusals += 1
        if len(self.memory.refused) < REFUSALS_TOLD:
            told = {"request": request.kind, "symbol": request.symbol, "code": code}
            self.memory.refused.append(told)
        self._log(scene, "refusal", f"{request.symbol or request.kind}: {text}")

    def _log(self, scene: Scene, kind: str, text: str) -> None:
        self.memory.log.append(Line(scene.game.today, kind, text[:LINE_CHARS]))
        del self.memory.log[:-LOG_LINES]
        self.changed = True

    def _is_a_new_month(self, game: Game) -> bool:
        if self.acted_day is None:
            return True
        return game.market.days[game.first_day + self.acted_day] < game.today.replace(day=1)


def buyable(game: Game) -> frozenset[str]:
    shares = (each.symbol for each in game.market.assets if each.kind is not AssetKind.INDEX)
    return frozenset(symbol for symbol in shares if host_rules.allows(game, symbol))


def about_the_portfolio(scene: Scene, portfolio: Portfolio) -> dict[str, Any]:
    game = scene.game
    orders = [present.order(scene, each) for each in game.orders_of[portfolio.number].values()]
    return {
        "cash": game.free_cents(portfolio) / 100,
        "settled_cash": max(0, game.settled_cents(portfolio)) / 100,
        "owed": portfolio.owed_cents / 100,
        "net_worth": game.worth_cents(portfolio) / 100,
        "orders": _as_json(orders).decode(),
    }


def about_the_positions(scene: Scene, portfolio: Portfolio) -> dict[str, Any]:
    held = [(scene.translator.symbol(symbol), each) for symbol, each in portfolio.positions.items()]
    return {
        "positions": {symbol: each.quantity for symbol, each in held},
        "average_price": {symbol: each.cost_cents / each.quantity / 100 for symbol, each in held},
    }


def rates(game: Game) -> dict[str, float | None]:
    indexes, today = game.market.desk.indexes, game.today
    has_cdi = indexes.has_cdi(today)
    return {
        "cdi": float(indexes.annual_cdi(today)) if has_cdi else None,
        "selic": float(indexes.selic_target(today)) if has_cdi else None,
        "ipca": float(indexes.yearly_inflation(today)) if indexes.has_ipca(today) else None,
    }


def moved_prices(scene: Scene) -> dict[str, float]:
    """In a shared market."""
    game, shown = scene.game, scene.translator.symbol
    return {
        shown(symbol): game.close_micros(symbol) / PRICE_SCALE
        for symbol in game.counters.displacement
        if game.market.is_listed(symbol, game.day)
    }


LOOK_UPS: dict[str, Callable[[Scene, int], Any]] = {
    "offers": lambda scene, n: fixed_income.offers(scene, n, SAMPLE_CENTS, SAMPLE_MONTHS).results,
    "holdings": lambda scene, number: fixed_income.holdings(scene, number).results,
    "bond_orders": lambda scene, number: fixed_income.holdings(scene, number).orders,
}


def looking_up(scene: Scene, own: Portfolio) -> Callable[[str], str]:
    """For what is slow to work out and seldom asked. DANGER: the script's thread calls the
    result, so it reads a copy of the portfolio and never the game."""
    market, setup, today = scene.game.market, scene.game.setup, scene.game.today
    lent = {"deposits": own.deposits, "bonds": own.bonds, "bond_orders": own.bond_orders}
    packed = msgspec.msgpack.encode(Portfolio(own.number, own.opened_on, **lent))  # type: ignore[arg-type]
    left = dict(LOOK_UPS)

    def look_up(name: str) -> str:
        read, copy = left.pop(name), msgspec.msgpack.decode(packed, type=Portfolio)
        private = Scene(scene.match, Game(market, setup, today, [copy]), scene.translator)
        return _as_json(read(private, copy.number)).decode()

    return look_up
