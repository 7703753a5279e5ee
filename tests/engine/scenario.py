"""Small markets and games, written the way that a rule's story is told."""

from datetime import date, timedelta
from decimal import Decimal

import numpy as np

from apps.engine.calendar import add_months, banking_days, trading_days
from apps.engine.commands import CancelOrder, Invest, OpenPortfolio, PlaceOrders, Redeem
from apps.engine.days import advance
from apps.engine.fixed_income.indexes import daily_rate
from apps.engine.game import Game
from apps.engine.history import Asset, AssetKind, History, Rates
from apps.engine.market import MarketData
from apps.engine.money import to_cents, to_micros, to_reais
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


def flat(symbol, price, first, last, **more):
    return history(symbol, [price] * len(trading_days(first, last)), start=first, **more)


def steady_rates(first, last, cdi="0.10", ipca="0.004"):
    daily = dict.fromkeys(banking_days(first, last).tolist(), daily_rate(Decimal(cdi)))
    months = (add_months(first.replace(day=1), n) for n in range(-13, (last - first).days // 28))
    return Rates(cdi=daily, selic=daily, ipca=dict.fromkeys(months, Decimal(ipca)))


def ticket(side, symbol, quantity, *, limit=0, stop=0, **more):
    kinds = [[OrderType.MARKET, OrderType.LIMIT], [OrderType.STOP, OrderType.STOP_LIMIT]]
    kind = OrderType(more.pop("type", kinds[bool(stop)][bool(limit)]))
    return Ticket(symbol, Side(side), quantity, kind, micros(limit), micros(stop), **more)


class Scenario:
    """One player's game. Costs and taxes are off unless named."""

    def __init__(self, *histories, cash=100_000, contribution=0, rates=None, bonds=(), **rules):
        first = min(each.days[0] for each in histories).item()
        last = max(each.days[-1] for each in histories).item()
        setup = Setup(
            start=first,
            end=last,
            cash_cents=to_cents(Decimal(cash)),
            contribution_cents=to_cents(Decimal(contribution)),
            rules=Rules(**{"costs": False, "taxes": False} | rules),
        )
        self.game = Game(MarketData(histories, first, last, rates, bonds), setup)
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

    def advance_to(self, day):
        self.advance(self.game.market.day_of(day) - self.game.day)

    def invest(self, offer, reais):
        return Invest(0, offer, to_cents(Decimal(reais))).apply(self.game).id

    def redeem(self, holding, reais=None):
        return Redeem(0, holding, reais and to_cents(Decimal(reais))).apply(self.game)

    def entries(self, *kinds):
        return [
            each for each in self.game.changes.entries if each.kind in kinds and not each.portfolio
        ]

    def total(self, *kinds):
        return to_reais(sum(entry.amount_cents for entry in self.entries(*kinds)))

    def told(self, code):
        return [notice.facts for notice in self.game.changes.notices if notice.code == code]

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
