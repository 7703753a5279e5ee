"""Income that is already earned, and counts as wealth until its day of payment."""

from apps.engine.game import Game
from apps.engine.records import EntryKind, Portfolio, Receivable


def expect(game: Game, portfolio: Portfolio, owed: Receivable) -> None:
    if owed.due <= game.today:
        pay(game, portfolio, owed)
        return
    portfolio.receivables.append(owed)
    game.touch_balances(portfolio)
    game.wake(portfolio, owed.due)


def collect(game: Game, portfolio: Portfolio) -> None:
    for owed in [each for each in portfolio.receivables if each.due <= game.today]:
        portfolio.receivables.remove(owed)
        pay(game, portfolio, owed)


def pay(game: Game, portfolio: Portfolio, owed: Receivable) -> None:
    game.post(portfolio, owed.kind, owed.gross_cents, owed.symbol, owed.quantity, owed.price_micros)
    if owed.tax_cents or owed.custody_cents:
        game.charge(portfolio, EntryKind.INCOME_TAX, owed.tax_cents, owed.symbol)
        game.charge(portfolio, EntryKind.CUSTODY, owed.custody_cents, owed.symbol)
