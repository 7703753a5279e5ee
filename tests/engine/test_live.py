import random
from datetime import date
from decimal import Decimal

import msgspec
import pytest

from apps.engine import commands, days
from apps.engine.game import Game
from apps.engine.history import Action, ActionKind
from apps.engine.live import Tick
from apps.engine.live_market import LiveMarket
from apps.engine.market import MarketData
from apps.engine.records import OrderType, Refusal, Side, Ticket
from apps.engine.rules import FillTiming, Rules, Setup
from tests.games.table import history

START, END = date(2020, 1, 6), date(2020, 3, 31)
MINUTE_MS = 60_000


class Live:
    """Times are minutes. Quotes arrive `delay` minutes after their stamp."""

    def __init__(self, delay=15, costs=False, market=None):
        histories = [history("PETR4", [30, 30]), history("VALE3", [60, 60])]
        base = MarketData(histories, date(2020, 1, 2), END)
        rules = Rules(costs=costs, taxes=False, fill_timing=FillTiming.QUOTE, fixed_income=False)
        setup = Setup(start=START, end=END, cash_cents=1_000_000, rules=rules)
        self.game, self.log, self.delay = Game(market or LiveMarket(base), setup), [], delay
        if market is None:
            self.do(commands.GoLive())
            self.portfolio = self.do(commands.OpenPortfolio())

    def do(self, command):
        result = command.apply(self.game)
        self.log.append((self.game.today, msgspec.json.encode(command)))
        return result

    def place(self, minute, side="buy", quantity=100, kind="market", symbol="PETR4", **prices):
        prices = {f"{name}_micros": round(price * 1e6) for name, price in prices.items()}
        ticket = Ticket(symbol, Side(side), quantity, OrderType(kind), **prices)
        (order,) = self.do(commands.PlaceOrders(0, [ticket]))
        self.clock(minute)
        return order

    def cancel(self, minute, order):
        self.do(commands.CancelOrder(0, order.id))
        self.clock(minute)

    def clock(self, minute):
        self.do(commands.MeetTicks(minute * MINUTE_MS, []))

    def quote(self, minute, price, *actions, symbol="PETR4"):
        tick = Tick(symbol, minute * MINUTE_MS, (round(price * 1e6),) * 4 + (10**6,), actions)
        self.do(commands.MeetTicks((minute + self.delay) * MINUTE_MS, [tick]))


def paid(order):
    return order.filled_quantity and order.filled_micros / order.filled_quantity / 1e6


def test_an_order_fills_only_on_a_quote_stamped_after_it():
    live = Live()
    order = live.place(620)
    for minute, price in ((606, 30), (615, 31), (620, 32)):
        live.quote(minute, price)
        assert not order.filled_quantity
    live.quote(621, 33)
    assert (paid(order), live.portfolio.cash_cents) == (33, 670_000)


def test_cancelling_does_not_undo_a_trade_that_the_exchange_already_made():
    live = Live()
    order = live.place(600)
    live.cancel(610, order)  # True prices, seen elsewhere, have fallen since.
    live.quote(601, 30)
    assert paid(order) == 30


def test_a_cancelled_order_meets_no_later_quote():
    live = Live()
    order = live.place(600, kind="limit", limit=29)
    live.cancel(610, order)
    live.quote(609, 29.5)
    assert order.status == "open"
    live.quote(611, 20)
    assert (order.status, order.filled_quantity, order.reserved_cents) == ("cancelled", 0, 0)


def test_with_no_quotes_a_cancellation_takes_half_an_hour():
    live = Live()
    order = live.place(600)
    live.cancel(610, order)
    live.clock(639)
    assert order.status == "open"
    live.clock(640)
    assert order.status == "cancelled"


def test_a_quote_over_half_an_hour_late_fills_nothing():
    live = Live(delay=31)
    order = live.place(600)
    live.quote(601, 30)
    assert not order.filled_quantity


def test_a_limit_is_no_cheaper_than_a_market_order_and_never_pays_past_its_price():
    prices = []
    for order in ({}, {"kind": "limit", "limit": 50}, {"kind": "limit", "limit": 30.001}):
        live = Live(costs=True)
        placed = live.place(600, **order)
        live.quote(601, 30)
        prices.append(paid(placed))
    assert prices[0] == prices[1] > prices[2] == 30.001


def test_a_stop_waits_for_its_price_and_takes_the_gap():
    live = Live()
    live.place(600)
    live.quote(601, 30)
    stop = live.place(620, "sell", kind="stop", stop=29)
    live.quote(619, 25)
    live.quote(621, 29.01)
    assert not stop.filled_quantity
    live.quote(622, 27)
    assert paid(stop) == 27


def test_a_brackets_exit_counts_from_the_quote_that_filled_its_entry():
    live = Live()
    live.place(600, stop_loss=29)
    live.quote(601, 30)
    live.quote(602, 28)
    assert (live.portfolio.positions, live.portfolio.cash_cents) == ({}, 980_000)


def test_a_dividend_goes_to_those_who_held_before_the_ex_date():
    live = Live()
    live.place(600)
    live.quote(601, 30)
    days.advance(live.game)
    live.place(2000)
    live.quote(2001, 29, Action(ActionKind.DIVIDEND, live.game.today, Decimal(1)))
    days.advance(live.game)
    assert live.portfolio.cash_cents == 1_000_000 - 300_000 - 290_000 + 10_000


def test_a_split_leaves_the_worth_unchanged():
    live = Live()
    live.place(600)
    live.quote(601, 30)
    days.advance(live.game)
    live.quote(2001, 15, Action(ActionKind.SPLIT, live.game.today, new_shares=2))
    assert live.portfolio.positions["PETR4"].quantity == 200
    assert live.game.worth_cents(live.portfolio) == 1_000_000


@pytest.mark.parametrize("seed", range(10))
def test_any_live_game_replays_from_its_log_on_the_grown_market(seed):
    rng, live = random.Random(seed), Live(costs=True)
    for minute in range(1, 400):
        symbol, price = rng.choice(["PETR4", "VALE3"]), round(rng.uniform(28, 32), 2)
        try:
            if (roll := rng.random()) < 0.3:
                kind, names = rng.choice([("market", []), ("limit", ["limit"]), ("stop", ["stop"])])
                side = rng.choice(["buy", "sell"])
                live.place(minute + 15, side, 10, kind, symbol, **dict.fromkeys(names, price))
            elif roll < 0.4 and live.game.open_orders:
                live.cancel(minute + 15, rng.choice(list(live.game.open_orders.values())))
            elif roll < 0.43:
                live.do(commands.CloseSession())
                days.advance(live.game)
            else:
                live.quote(minute, price, symbol=symbol)
        except Refusal:
            pass
    grown = live.game.market.copy()
    assert (grown.bars == live.game.market.bars).all()
    again = Live(costs=True, market=grown).game
    for day, command in live.log:
        while again.today < day:
            days.advance(again)
        msgspec.json.decode(command, type=commands.AnyCommand).apply(again)
    while again.today < live.game.today:
        days.advance(again)
    assert again.digest() == live.game.digest()
    assert again.changes.closes == live.game.changes.closes
    assert len(again.changes.entries) > 20
