import random
from collections import Counter
from datetime import date, timedelta

import msgspec
import numpy as np
import pytest

from apps.engine.commands import AnyCommand, Finish, OpenPortfolio, PlaceOrders
from apps.engine.days import advance
from apps.engine.game import Game
from apps.engine.records import EntryKind, Origin, Refusal, Side
from apps.engine.rules import FillTiming, Rules, Setup
from apps.engine.wealth import wealth
from tests.engine.random_play import random_command, random_market, reloaded
from tests.engine.scenario import Scenario, history, ticket

# Each straddles a change of the law.
STARTS = [date(2004, 9, 1), date(2017, 11, 1), date(2021, 5, 3), date(2024, 9, 2), date(2025, 9, 1)]
SHARE_SIGNS = {"buy": 1, "sell": -1, "split": 1, "bonus": 1, "delisting": 1}


def random_game(seed, days=300, volatility=0.03, players=3, **fixed):
    rng, start = random.Random(seed), STARTS[seed % len(STARTS)]
    chances = {
        "costs": 0.8,
        "taxes": 0.8,
        "short_selling": 0.4,
        "margin": 0.3,
        "shared_market": 0.3,
    }
    rules = {name: rng.random() < chance for name, chance in chances.items()}
    if seed % 4 == 3:
        rules |= {"fill_timing": FillTiming.NEXT_OPEN, "shared_market": False}
    setup = Setup(
        start=start,
        end=start + timedelta(days),
        cash_cents=rng.choice([5_000_00, 300_000_00]),
        contribution_cents=rng.choice([0, 1_000_00]) if volatility else 0,
        rules=Rules(**rules | fixed),
        seed=seed,
    )
    game = Game(random_market(rng, setup.start, setup.end, volatility), setup)
    for _ in range(players):
        OpenPortfolio().apply(game)
    return game, rng


def step(game, command):
    """None is a day passing."""
    before = game.digest()
    try:
        command.apply(game) if command else advance(game)
    except Refusal:
        assert game.digest() == before


def play(game, rng):
    while game.day < game.last_day:
        command = random_command(game, rng) if rng.random() < 0.7 else None
        step(game, command)
        yield command


class Auditor:
    """Keeps its own books from the changes alone, as the database does."""

    def __init__(self):
        self.cash, self.shares, self.stored, self.orders = Counter(), Counter(), {}, {}

    def check(self, game):
        changes = game.take_changes()
        for entry in changes.entries:
            self.cash[entry.portfolio] += entry.amount_cents
            self.shares[entry.portfolio, entry.symbol] += (
                SHARE_SIGNS.get(entry.kind, 0) * entry.quantity
            )
        self.stored |= {n: msgspec.json.encode(game.portfolios[n]) for n in changes.portfolios}
        self.orders |= {key: msgspec.json.encode(order) for key, order in changes.orders.items()}
        for number, portfolio in game.portfolios.items():
            assert self.cash[number] == portfolio.cash_cents
            assert self.stored[number] == msgspec.json.encode(portfolio)
        held = {
            (number, symbol): position.quantity
            for number, portfolio in game.portfolios.items()
            for symbol, position in portfolio.positions.items()
        }
        assert held == {key: quantity for key, quantity in self.shares.items() if quantity}
        assert all(self.orders[n] == msgspec.json.encode(o) for n, o in game.open_orders.items())
        assert game.rules.short_selling or all(quantity > 0 for quantity in held.values())


@pytest.mark.parametrize("seed", range(30))
def test_any_match_balances_and_stores_all_that_changes(seed):
    (game, rng), auditor = random_game(seed), Auditor()
    for _ in play(game, rng):
        auditor.check(game)
        portfolio = game.portfolios[rng.randrange(3)]
        if game.day % 3 == 0:
            assert sum(wealth(game, portfolio)) == game.worth_cents(portfolio)
        if not game.rules.short_selling:
            for symbol in game.market.column:
                assert game.on_order(portfolio, symbol, Side.SELL) <= game.held(portfolio, symbol)
    before = game.standings()
    Finish().apply(game)
    auditor.check(game)
    assert game.standings() == before


@pytest.mark.parametrize("seed", range(30, 50))
def test_any_match_replays_the_same_through_reloads(seed):
    game, rng = random_game(seed, days=200)
    log = msgspec.json.encode(list(play(game, rng)))
    again, closes = random_game(seed, days=200)[0], []
    for command in msgspec.json.decode(log, type=list[AnyCommand | None]):
        if rng.random() < 0.1:
            closes += again.take_changes().closes
            again = reloaded(again)
        step(again, command)
    assert again.digest() == game.digest()
    assert closes + again.changes.closes == game.changes.closes


@pytest.mark.parametrize("seed", range(50, 60))
def test_visiting_every_portfolio_every_day_changes_nothing(seed):
    game, rng = random_game(seed, days=200)
    visited = random_game(seed, days=200)[0]
    for command in play(game, rng):
        for portfolio in visited.portfolios.values():
            visited.wake(portfolio, date.min)
        step(visited, command)
    assert (visited.digest(), visited.changes.entries) == (game.digest(), game.changes.entries)


def test_random_matches_reach_every_kind_of_entry_and_order():
    kinds, origins = set(), set()
    for seed in (0, 1, 2):
        game, rng = random_game(
            seed, 500, costs=True, taxes=True, short_selling=seed > 0, margin=seed > 1
        )
        list(play(game, rng))
        kinds |= {entry.kind for entry in game.changes.entries}
        origins |= {order.origin for order in game.changes.orders.values()}
    assert (set(EntryKind) - kinds, set(Origin) - origins - {Origin.DEBT}) == (set(), set())


@pytest.mark.parametrize("seed", range(20))
def test_at_constant_prices_no_sequence_of_trades_makes_money(seed):
    game, rng = random_game(seed, days=120, volatility=0, shared_market=False)
    for _ in play(game, rng):
        assert np.frombuffer(game.standings().worths, np.int64).max() <= game.setup.cash_cents


@pytest.mark.parametrize("seed", range(10))
def test_a_round_trip_in_a_shared_market_never_pays(seed):
    rng = random.Random(seed)
    play = Scenario(history("AAAA3", [10], volume=50_000), shared_market=True, short_selling=True)
    for _ in range(8):
        play.basket(ticket(rng.choice(["buy", "sell"]), "AAAA3", rng.randint(1, 300)))
    held = play.held("AAAA3")
    PlaceOrders(0, [ticket("sell" if held > 0 else "buy", "AAAA3", abs(held))]).apply(play.game)
    assert (play.held("AAAA3"), play.cash < 100_000) == (0, True)


def test_buying_with_hindsight_of_the_day_gives_no_edge():
    """The typical price lies under the close, but nobody can trade at it any more."""
    paths = 100 + np.random.default_rng(7).normal(0, 0.1, (1500, 20)).cumsum().reshape(1500, 20)
    bars = [tuple(f"{p:.2f}" for p in (day[0], day.max(), day.min(), day[-1])) for day in paths]
    play, gains, tempting = Scenario(history("AAAA3", bars)), [], []
    for _, high, low, close in [map(float, bar) for bar in bars[:-1]]:
        before, typical = play.worth, (high + low + close) / 3
        if typical < close:
            play.buy("AAAA3", 1)
        play.advance()
        if typical < close:
            play.sell("AAAA3", 1)
            gains.append(float(play.worth - before))
            tempting.append(close - typical)
    error = np.std(gains) / len(gains) ** 0.5
    assert abs(np.mean(gains)) < 3 * error < np.mean(tempting)
