"""Matches that nobody thought of: a small eventful market, and commands of every kind."""

import random
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import msgspec
import numpy as np

from apps.engine import commands
from apps.engine.calendar import trading_days
from apps.engine.fixed_income import shelf
from apps.engine.game import Game
from apps.engine.history import Action, ActionKind, Asset, AssetKind, History
from apps.engine.market import MarketData, price_after
from apps.engine.records import Counters, Order, OrderType, Plan, Portfolio, Side, Ticket
from tests.engine.scenario import steady_rates

KINDS = {
    "AAAA3": AssetKind.STOCK,
    "AAAA4": AssetKind.STOCK,
    "BBBB3": AssetKind.STOCK,
    "EEEE11": AssetKind.ETF,
    "FFFF11": AssetKind.FII,
    "RRRR34": AssetKind.BDR,
}


def random_action(rng, day, price):
    kind = rng.choice([kind for kind in ActionKind if kind is not ActionKind.DELISTING])
    if kind is ActionKind.RENAME:
        return Action(kind, day, former_symbol="OLDD3")
    if kind is ActionKind.SPLIT:
        new_shares, per_held = rng.choice([(2, 1), (3, 2), (1, 3), (1, 10)])
        return Action(kind, day, new_shares=new_shares, per_held=per_held)
    if kind is ActionKind.BONUS:
        return Action(kind, day, Decimal("1.234567"), new_shares=1, per_held=10)
    per_share = Decimal(price * rng.randint(1, 300)).scaleb(-10).quantize(Decimal("1e-8"))
    return Action(kind, day, per_share, rng.choice([None, day + timedelta(rng.randrange(60))]))


def random_history(rng, symbol, days, volatility):
    price, bars, actions = rng.randint(400_000, 60_000_000), [], []
    for day in days.tolist():
        if volatility and rng.random() < 0.02:
            actions.append(random_action(rng, day, price))
            price = price_after(actions[-1], price)
        opening = round(price * rng.lognormvariate(0, volatility / 2))
        price = round(opening * rng.lognormvariate(0, volatility))
        reach = 1 + volatility * rng.random()
        high, low = round(max(opening, price) * reach), round(min(opening, price) / reach)
        bars.append((opening, high, low, price, rng.choice([0, 3_000, *[500_000] * 8])))
    return History(Asset(symbol, KINDS[symbol]), days, *np.array(bars).T, actions=tuple(actions))


def random_market(rng, first, last, volatility=0.03):
    """Without volatility the prices are constant, and nothing is paid out."""
    days = trading_days(first, last)
    histories = [random_history(rng, symbol, days, volatility) for symbol in KINDS]
    if not volatility:
        return MarketData(histories, first, last)
    doomed, day = histories[1], days[2 * len(days) // 3].item()
    before = [action for action in doomed.actions if action.ex_date < day]
    histories[1] = replace(doomed, actions=(*before, Action(ActionKind.DELISTING, day, Decimal(3))))
    rates = steady_rates(first, last, cdi=rng.choice(["0.02", "0.1365"]))
    return MarketData(histories, first, last, rates)


def tradable(game):
    listed = (game.market.assets[column] for column in game.market.listed(game.day))
    return [asset.symbol for asset in listed if asset.kind is not AssetKind.INDEX]


def random_ticket(game, portfolio, rng):
    side = rng.choice(list(Side))
    held = sorted(portfolio.positions)
    symbol = rng.choice(held if held and rng.random() < 0.6 else tradable(game))
    close, up = game.close_micros(symbol), 1 if side is Side.BUY else -1

    def away(sign, nearest=1):
        return max(1, close + sign * close * rng.randint(nearest, 60) // 1000)

    budget = game.setup.cash_cents * rng.choice([1, 10, 30, 90]) // 100
    sizes = [max(1, budget * 10_000 // close), abs(game.held(portfolio, symbol)) or 1]
    kind = rng.choice([OrderType.MARKET] * 3 + [OrderType.LIMIT] * 2 + list(OrderType))
    fields = {"quantity": max(1, rng.choice(sizes) // rng.choice([1, 1, 3]))}
    if kind in (OrderType.LIMIT, OrderType.STOP_LIMIT, OrderType.OCO):
        fields["limit_micros"] = away(-up, nearest=-20)
    if kind in (OrderType.STOP, OrderType.STOP_LIMIT, OrderType.OCO):
        fields["stop_micros"] = away(up)
    if kind is OrderType.TRAILING_STOP:
        fields["trail_bp"] = rng.randint(50, 1500)
    if rng.random() < 0.15:
        fields |= {"quantity": 0, "amount_cents": max(1, budget)}
    if kind is not OrderType.MARKET and rng.random() < 0.5:
        fields["expires_on"] = game.today + timedelta(rng.randint(1, 20))
    if kind in (OrderType.MARKET, OrderType.LIMIT) and rng.random() < 0.2:
        fields["take_profit_micros"] = rng.choice([0, away(up)])
        fields["stop_loss_micros"] = rng.choice([0, away(-up, nearest=30)])
    return Ticket(symbol, side, type=kind, reason="A hunch", **fields)


def random_weights(rng, names, whole_bp):
    chosen = rng.sample(names, min(len(names), rng.randint(0, 3)))
    return {name: whole_bp // len(chosen) for name in chosen}


def random_command(game: Game, rng: random.Random, portfolio: int | None = None):
    """For any market and any portfolio of the game. A good share of them is refused."""
    number = rng.choice(list(game.portfolios)) if portfolio is None else portfolio
    held, today = game.portfolios[number], (game.market.desk, game.setup.seed, game.today)
    some_cents = rng.randint(1, max(1, game.setup.cash_cents // 5))

    def offers():
        return [*shelf.bank_offers(*today), *shelf.bond_offers(*today)] or ["poupanca"]

    def any_id(records):
        return rng.choice(sorted(each.id for each in records) or [0])

    def tickets(count):
        return commands.PlaceOrders(number, [random_ticket(game, held, rng) for _ in range(count)])

    def plan():
        shares, fixed = (random_weights(rng, names, 5_000) for names in (tradable(game), offers()))
        return commands.SetPlan(number, Plan(shares, fixed, "Every month"))

    makers = [
        (50, lambda: tickets(1)),
        (8, lambda: tickets(rng.randint(2, 4))),
        (10, lambda: commands.CancelOrder(number, any_id(game.orders_of[number].values()))),
        (
            4,
            lambda: commands.Rebalance(number, random_weights(rng, tradable(game), 10_000), "Even"),
        ),
        (2, plan),
        (10, lambda: commands.Invest(number, rng.choice(offers()), some_cents)),
        (5, lambda: commands.Redeem(number, any_id(held.deposits + held.bonds))),
        (4, lambda: commands.Redeem(number, any_id(held.deposits + held.bonds), some_cents)),
        (1, lambda: commands.CancelBondOrder(number, any_id(held.bond_orders))),
    ]
    weights, choices = zip(*makers, strict=True)
    return rng.choices(choices, weights)[0]()


def reloaded(game):
    """Through JSON, with keys and orders in another sequence, as a database may give them."""

    def stored(value, kind):
        return msgspec.json.decode(msgspec.json.encode(value, order="sorted"), type=kind)

    return Game(
        game.market,
        game.setup,
        date.fromisoformat(game.today.isoformat()),
        stored(list(game.portfolios.values()), list[Portfolio]),
        stored(list(game.open_orders.values())[::-1], list[Order]),
        stored(game.counters, Counters),
    )
