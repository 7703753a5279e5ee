"""Income that is already earned, and counts as wealth until its day of payment."""

from apps.engine.game import Game
from apps.engine.records import EntryKind, Portfolio, Receivable


def expect(game: Game, rows: list[int], owed: list[Receivable]) -> None:
    """One for the portfolio in each of the valuation's rows, all due on one day.

    The caller has them valued, by `touch` or by `credit`. Paying them then changes no worth.
    """
    portfolios = game.valuation.at(rows)
    if owed[0].due <= game.today:
        for portfolio, each in zip(portfolios, owed, strict=True):
            pay(game, portfolio, each)
        return
    for portfolio, each in zip(portfolios, owed, strict=True):
        portfolio.receivables.append(each)
        game.changes.portfolios.add(portfolio.number)
    game.paydays.add(rows, owed)


def pay(game: Game, portfolio: Portfolio, owed: Receivable) -> None:
    gross, tax, fee, symbol = owed.gross_cents, owed.tax_cents, owed.custody_cents, owed.symbol
    game.post(portfolio, owed.kind, gross, symbol, owed.quantity, owed.price_micros, is_valued=True)
    if tax:
        game.post(portfolio, EntryKind.INCOME_TAX, -tax, symbol, is_valued=True)
    if fee:
        game.post(portfolio, EntryKind.CUSTODY, -fee, symbol, is_valued=True)
    if gross < tax + fee:  # The cash may not cover it.
        game.wake(portfolio, game.today)
