"""The order of things within a day, and at the end of a match."""

from datetime import date

import numpy as np

from apps.engine import allocation, collection, lending, receivables, shared_market
from apps.engine.corporate_actions import apply_corporate_actions
from apps.engine.fixed_income import banking, bonds, custody
from apps.engine.game import Game
from apps.engine.matching import match_resting_orders
from apps.engine.records import DayClose, EntryKind, Portfolio
from apps.engine.tax import gains


def advance(game: Game) -> None:
    """Leaves today, whose worths only now are final, and plays the next day up to its close."""
    assert game.day < game.last_day
    yesterday = game.standings()
    game.changes.closes.append(yesterday)
    pass_the_night(game)
    new_month = game.today.month != yesterday.date.month
    if new_month:
        open_month(game, yesterday)  # First: outside money counts from the day's start.
    apply_corporate_actions(game)  # Before matching: they change resting orders.
    open_the_day(game)  # Before matching: cash that arrives can be spent.
    match_resting_orders(game)
    for portfolio in game.awake():
        collection.close_the_day(game, portfolio)  # After matching: a sale may have paid the debt.
        game.agenda.put(portfolio, next_event(game, portfolio))
    if new_month:
        for portfolio in game.portfolios.values():
            if portfolio.plan:
                allocation.follow_plan(game, portfolio, portfolio.plan)  # Last: debts come first.


def pass_the_night(game: Game) -> None:
    tomorrow = game.market.days[game.day + 1]
    if game.rules.lends:
        for portfolio in game.awake():
            lending.accrue(game, portfolio, tomorrow)
    if game.counters.displacement:
        shared_market.fade(game)
    game.day += 1
    game.today = tomorrow


def open_month(game: Game, yesterday: DayClose) -> None:
    if game.setup.contribution_cents:
        contribute(game, yesterday)
    custody_is_due = game.rules.costs and custody.is_collected_in(game.today)
    for portfolio in game.portfolios.values():
        gains.close_month(game, portfolio)
        if game.rules.lends:
            lending.charge(game, portfolio)
        if custody_is_due and portfolio.bonds:
            bonds.collect_custody(game, portfolio)


def open_the_day(game: Game) -> None:
    """Portfolio by portfolio: first what it is owed, then its fixed income."""
    rows, owed = game.paydays.take(game.today)
    payments, portfolios = len(rows), game.valuation.portfolios
    rows += game.agenda.due(game.today)
    for at in sorted(range(len(rows)), key=rows.__getitem__):
        portfolio = portfolios[rows[at]]
        if at < payments:
            portfolio.receivables.remove(owed[at])
            receivables.pay(game, portfolio, owed[at])
        elif portfolio.last_holding:
            banking.redeem_matured(game, portfolio)
            bonds.open_the_day(game, portfolio)


def next_event(game: Game, portfolio: Portfolio) -> date:
    """Until that day, only a command, a fill, a corporate action or a payday concerns it."""
    borrowing = game.rules.lends and lending.is_borrowing(portfolio)
    if borrowing or portfolio.bond_orders or portfolio.cash_cents < 0:
        return game.today
    return min(
        [
            portfolio.tax.darf_due or date.max,
            *[deposit.terms.maturity or date.max for deposit in portfolio.deposits],
            *map(bonds.next_event, portfolio.bonds),
        ]
    )


def contribute(game: Game, yesterday: DayClose) -> None:
    cents, portfolios = game.setup.contribution_cents, game.portfolios.values()
    worths, growths = np.frombuffer(yesterday.worths, np.int64), np.frombuffer(yesterday.growths)
    game.valuation.contribute(worths, growths, cents)
    for portfolio, worth, growth in zip(portfolios, worths.tolist(), growths.tolist(), strict=True):
        portfolio.base_growth, portfolio.base_cents = growth, worth + cents
        portfolio.contributed_cents += cents
        game.post(portfolio, EntryKind.CONTRIBUTION, cents, is_valued=True)


def finish(game: Game) -> None:
    """Nothing is sold, and no net worth changes: debts were already counted."""
    for order_id in sorted(game.open_orders):
        game.close_order(game.open_orders[order_id], "match_ended")
    for portfolio in game.portfolios.values():
        for order in list(portfolio.bond_orders):
            bonds.cancel(game, portfolio, order)
        lending.charge(game, portfolio)
        gains.settle_at_the_end(game, portfolio)
    game.changes.closes.append(game.standings())
