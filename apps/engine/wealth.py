"""One portfolio's net worth, piece by piece, for pages and reports."""

from typing import NamedTuple

import numpy as np

from apps.engine.fixed_income import deposits, holdings
from apps.engine.fixed_income.deposits import Deposit, Payout
from apps.engine.fixed_income.holdings import Holding
from apps.engine.game import Game
from apps.engine.money import sale_cents
from apps.engine.records import Portfolio


class Wealth(NamedTuple):
    """The parts sum to the net worth, so debts are negative."""

    cash_cents: int
    exchange_cents: int
    deposits_cents: int
    bonds_cents: int
    receivables_cents: int
    tax_cents: int
    interest_cents: int


def deposit_values(game: Game, portfolio: Portfolio) -> list[tuple[Deposit, Payout]]:
    """What each would pay if it could be redeemed today."""
    taxed = game.rules.taxes
    return [
        (each, deposits.payout(each, game.market.desk.factors, game.today, taxed))
        for each in portfolio.deposits
    ]


def bond_values(game: Game, portfolio: Portfolio) -> list[tuple[Holding, Payout]]:
    if not portfolio.bonds:
        return []
    desk, today, values = game.market.desk, slice(game.day, game.day + 1), []
    fees = holdings.custody_marks(desk, portfolio.bonds, today)
    for holding, fee in zip(portfolio.bonds, fees, strict=True):
        marks = [
            holdings.lot_marks(desk, holding.bond, *each, today, game.rules.taxes)
            for each in holdings.stacked(holding.lots)
        ]
        cost, (gross, iof, ir) = (
            sum(lot.cost_cents for lot in holding.lots),
            np.sum(marks, axis=0)[:, 0].tolist(),
        )
        values.append((holding, Payout(cost, gross, iof, ir, fee.item() * game.rules.costs)))
    return values


def position_values(game: Game, portfolio: Portfolio) -> dict[str, int]:
    """At the close; negative if short."""
    return {
        symbol: sale_cents(position.quantity, game.close_micros(symbol))
        for symbol, position in portfolio.positions.items()
    }


def wealth(game: Game, portfolio: Portfolio) -> Wealth:
    return Wealth(
        portfolio.cash_cents,
        sum(position_values(game, portfolio).values()),
        sum(payout.net_cents for _, payout in deposit_values(game, portfolio)),
        sum(payout.net_cents for _, payout in bond_values(game, portfolio)),
        portfolio.receivable_cents,
        -portfolio.tax.owed_cents,
        -portfolio.loan_interest_cents - portfolio.borrow_fee_cents,
    )
