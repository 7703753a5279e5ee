"""Small markets and games, written the way that a rule's story is told."""

from datetime import date, timedelta
from decimal import Decimal

import numpy as np

from apps.engine.calendar import trading_days
from apps.engine.commands import CancelOrder, OpenPortfolio, PlaceOrders
from apps.engine.days import advance
from apps.engine.game import Game
from apps.engine.history import Asset, AssetKind, History
from apps.engine.market import MarketData
from apps.engine.money import to_cents, to_micros
from apps.engine.records import OrderType, Side, Ticket
from apps.engine.rules import Rules, Setup

START = date(2020, 1, 27)


def micros(price):
    return to_micros(Decimal(str(price)))


def history(symbol, bars, *, start=START, volume=1_000_000, kind=AssetKind.STOCK, actions=()):
    """A bar is a close, or (open, high, low, close), or those and a volume."""
    rows = [bar if isinstance(bar, tuple) else (bar,) * 4 for bar in bars]
    table = np.array([[*map(micros, row[:4]), row[4] if row[4:] else volume] for row in rows])
    days = trading_days(start, start + timedelta(2 * len(bars) + 10))[: len(bars)]
    return History(Asset(symbol, kind), days, *table.T, actions=tuple(actions))


def ticket(side, symbol, quantity, *, limit=0, stop=0, **more):
    kinds = [[OrderType.MARKET, OrderType.LIMIT], [OrderType.STOP, OrderType.STOP_LIMIT]]
    kind = kinds[bool(stop)][bool(limit)]
    return Ticket(symbol, Side(side), quantity, kind, micros(limit), micros(stop), **more)


class Scenario:
    """One player's game. Costs and taxes are off unless named."""

    def __init__(self, *histories, cash=100_000, contribution=0, **rules):
        first = min(each.days[0] for each in histories).item()
        last = max(each.days[-1] for each in histories).item()
        setup = Setup(
            start=first,
            end=last,
            cash_cents=to_cents(Decimal(cash)),
            contribution_cents=to_cents(Decimal(contribution)),
            rules=Rules(**{"costs": False, "taxes": False} | rules),
        )
        self.game = Game(MarketData(histories, first, last), setup)
        self.portfolio = OpenPortfolio().apply(self.game)

    def basket(self, *tickets):
        return PlaceOrders(0, list(tickets)).apply(self.game)

    def buy(self, *what, **prices):
        return self.basket(ticket("buy", *what, **prices))[0]

    def sell(self, *what, **prices):
        return self.basket(ticket("sell", *what, **prices))[0]

    def cancel(self, order):
        return CancelOrder(0, order.id).apply(self.game)

    def advance(self, days=1):
        for _ in range(days):
            advance(self.game)

    def held(self, symbol):
        return self.game.held(self.portfolio, symbol)

    @property
    def cash(self):
        return Decimal(self.portfolio.cash_cents) / 100

    @property
    def worth(self):
        return Decimal(self.game.worth_cents(self.portfolio)) / 100

    @property
    def growth(self):
        return np.frombuffer(self.game.standings().growths)[0]
