"""Short selling and margin loans: how much may be borrowed, and what it costs.

Equity is cash plus exchange positions, less what is owed. Fixed income is no collateral.
"""

from datetime import date
from decimal import Decimal
from math import ceil

from apps.engine.calendar import count_banking_days
from apps.engine.fixed_income.indexes import daily_rate
from apps.engine.game import Game
from apps.engine.records import EntryKind, Portfolio
from apps.engine.wealth import position_values

LOAN_SPREAD, BORROW_FEE = Decimal("0.08"), Decimal("0.05")  # A year; the loan's is over the CDI.
DAILY_LOAN_SPREAD, DAILY_BORROW_FEE = daily_rate(LOAN_SPREAD), daily_rate(BORROW_FEE)
INITIAL_PERCENT, MAINTENANCE_PERCENT = 50, 30  # Equity, of all positions long and short.


def is_borrowing(portfolio: Portfolio) -> bool:
    return portfolio.cash_cents < 0 or any(
        position.quantity < 0 for position in portfolio.positions.values()
    )


def equity_and_exposure(game: Game, portfolio: Portfolio) -> tuple[int, int]:
    values = position_values(game, portfolio).values()
    owned = portfolio.cash_cents + sum(values) + portfolio.receivable_cents
    return owned - portfolio.owed_cents, sum(map(abs, values))


def buying_cents(game: Game, portfolio: Portfolio) -> int:
    """What a new position may cost."""
    if not game.rules.margin:
        return game.free_cents(portfolio)
    equity, exposure = equity_and_exposure(game, portfolio)
    return equity * 100 // INITIAL_PERCENT - exposure - game.reserved_cents(portfolio)


def is_below(game: Game, portfolio: Portfolio, percent: int) -> bool:
    equity, exposure = equity_and_exposure(game, portfolio)
    return 100 * equity < percent * exposure


def accrue(game: Game, portfolio: Portfolio, until: date) -> None:
    """For the night that follows today's close."""
    if not is_borrowing(portfolio):
        return
    nights = count_banking_days(game.today, until)
    loan_rate = game.market.desk.indexes.cdi.on(game.today) + DAILY_LOAN_SPREAD
    portfolio.loan_interest_cents += ceil(max(0, -portfolio.cash_cents) * loan_rate * nights)
    portfolio.borrow_fee_cents += ceil(game.short_cents(portfolio) * DAILY_BORROW_FEE * nights)
    game.touch(portfolio)


def charge(game: Game, portfolio: Portfolio) -> None:
    game.charge(portfolio, EntryKind.LOAN_INTEREST, portfolio.loan_interest_cents)
    game.charge(portfolio, EntryKind.BORROW_FEE, portfolio.borrow_fee_cents)
    portfolio.loan_interest_cents = portfolio.borrow_fee_cents = 0
