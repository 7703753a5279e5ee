"""One portfolio's net worth, piece by piece, for pages and reports."""

from typing import NamedTuple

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
    rules, today = game.rules, slice(game.day, game.day + 1)
    tables = holdings.values(
        game.market.desk, portfolio.bonds, today, taxed=rules.taxes, costs=rules.costs
    )
    return [
        (holding, Payout(sum(lot.cost_cents for lot in holding.lots), *table[:, 0].tolist()))
        for holding, table in zip(portfolio.bonds, tables, strict=True)
    ]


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
