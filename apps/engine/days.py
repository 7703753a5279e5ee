"""The order of things within a day, and at the end of a match."""

import numpy as np

from apps.engine.corporate_actions import apply_corporate_actions
from apps.engine.game import Game
from apps.engine.matching import match_resting_orders
from apps.engine.records import DayClose, EntryKind, Portfolio


def advance(game: Game) -> None:
    """Leaves today, whose worths only now are final, and plays the next day up to its close."""
    assert game.day < game.last_day
    yesterday = game.standings()
    game.changes.closes.append(yesterday)
    game.day += 1
    game.today = game.market.days[game.day]
    if game.today.month != yesterday.date.month and game.setup.contribution_cents:
        contribute(game, yesterday)  # First: outside money counts from the day's start.
    apply_corporate_actions(game)  # Before matching: they change resting orders.
    match_resting_orders(game)


def contribute(game: Game, yesterday: DayClose) -> None:
    worths = np.frombuffer(yesterday.worths, np.int64).tolist()
    growths = np.frombuffer(yesterday.growths).tolist()
    for portfolio, worth, growth in zip(game.portfolios.values(), worths, growths, strict=True):
        portfolio.base_growth, portfolio.base_cents = growth, worth
        pay_in(game, portfolio, EntryKind.CONTRIBUTION, game.setup.contribution_cents)


def pay_in(game: Game, portfolio: Portfolio, kind: EntryKind, cents: int) -> None:
    portfolio.base_cents += cents
    portfolio.contributed_cents += cents
    game.post(portfolio, kind, cents)


def finish(game: Game) -> None:
    for order_id in sorted(game.open_orders):
        game.close_order(game.open_orders[order_id], "match_ended")
    game.changes.closes.append(game.standings())
