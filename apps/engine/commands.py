"""Everything that changes a game, other than a day passing. The log of these replays a match."""

from typing import Any

import msgspec

from apps.engine import allocation, days, live, orders
from apps.engine.fixed_income import broker
from apps.engine.fixed_income.broker import Receipt
from apps.engine.game import Game
from apps.engine.live_market import LiveMarket
from apps.engine.records import EntryKind, Order, Plan, Portfolio, Ticket


class Command(msgspec.Struct, frozen=True, tag=True, omit_defaults=True):
    def apply(self, game: Game) -> Any:
        """Changes the game, or raises a Refusal and changes nothing."""
        raise NotImplementedError


class OpenPortfolio(Command, frozen=True):
    def apply(self, game: Game) -> Portfolio:
        portfolio = Portfolio(len(game.portfolios), game.today)
        game.add_portfolio(portfolio)
        portfolio.base_cents = portfolio.contributed_cents = game.setup.cash_cents
        game.post(portfolio, EntryKind.STARTING_CASH, game.setup.cash_cents)
        return portfolio


class PlaceOrders(Command, frozen=True):
    portfolio: int
    tickets: list[Ticket]
    author: int | None = None

    def apply(self, game: Game) -> list[Order]:
        portfolio = game.portfolios[self.portfolio]
        return orders.place_basket(game, portfolio, self.tickets, self.author)


class CancelOrder(Command, frozen=True):
    portfolio: int
    order: int
    author: int | None = None

    def apply(self, game: Game) -> Order:
        return orders.cancel(game, game.portfolios[self.portfolio], self.order)


class Rebalance(Command, frozen=True):
    portfolio: int
    weights: dict[str, int]  # Basis points, by symbol.
    reason: str = ""
    author: int | None = None

    def apply(self, game: Game) -> list[Order]:
        portfolio = game.portfolios[self.portfolio]
        return allocation.rebalance(game, portfolio, self.weights, self.reason, self.author)


class SetPlan(Command, frozen=True):
    portfolio: int
    plan: Plan
    author: int | None = None

    def apply(self, game: Game) -> Plan:
        return allocation.set_plan(game, game.portfolios[self.portfolio], self.plan)


class Invest(Command, frozen=True):
    portfolio: int
    offer: str  # A key of today's shelf.
    cents: int
    author: int | None = None

    def apply(self, game: Game) -> Receipt:
        return broker.invest(game, game.portfolios[self.portfolio], self.offer, self.cents)


class Redeem(Command, frozen=True):
    portfolio: int
    holding: int
    gross_cents: int | None = None  # None: all of it.
    author: int | None = None

    def apply(self, game: Game) -> Receipt:
        return broker.redeem(game, game.portfolios[self.portfolio], self.holding, self.gross_cents)


class CancelBondOrder(Command, frozen=True):
    portfolio: int
    order: int
    author: int | None = None

    def apply(self, game: Game) -> Receipt:
        return broker.cancel(game, game.portfolios[self.portfolio], self.order)


class Tell(Command, frozen=True):
    """A notice from outside the rules. Notices are numbered, so a replay needs it."""

    portfolio: int
    code: str
    facts: dict[str, Any]

    def apply(self, game: Game) -> None:
        game.tell(self.portfolio, self.code, **self.facts)


class GoLive(Command, frozen=True):
    """From here on the market holds only what the log tells, so a replay needs nothing else."""

    def apply(self, game: Game) -> None:
        live.play_on(game, LiveMarket(live.market_of(game).base))


class MeetTicks(Command, frozen=True):
    now_ms: int
    ticks: list[live.Tick]

    def apply(self, game: Game) -> None:
        live.meet_ticks(game, self.now_ms, self.ticks)


class CloseSession(Command, frozen=True):
    def apply(self, game: Game) -> None:
        live.close_session(game)


class Finish(Command, frozen=True):
    def apply(self, game: Game) -> None:
        days.finish(game)


type AnyCommand = (
    OpenPortfolio
    | PlaceOrders
    | CancelOrder
    | Rebalance
    | SetPlan
    | Invest
    | Redeem
    | CancelBondOrder
    | Tell
    | GoLive
    | MeetTicks
    | CloseSession
    | Finish
)
