"""Income that is already earned, and counts as wealth until its day of payment."""

from datetime import date

from apps.engine.game import Game
from apps.engine.records import EntryKind, Portfolio, Receivable


def expect(game: Game, portfolio: Portfolio, owed: Receivable) -> None:
    if owed.due <= game.today:
        pay(game, portfolio, owed)
        return
    portfolio.receivables.append(owed)
    game.touch_balances(portfolio)
    game.paydays.bring_forward(portfolio, owed.due)


def collect(game: Game, portfolio: Portfolio) -> None:
    earned, portfolio.receivables, payday = portfolio.receivables, [], date.max
    for owed in earned:
        if owed.due <= game.today:
            pay(game, portfolio, owed)
        else:
            portfolio.receivables.append(owed)
            payday = min(payday, owed.due)
    game.paydays.put(portfolio, payday)


def pay(game: Game, portfolio: Portfolio, owed: Receivable) -> None:
    game.post(portfolio, owed.kind, owed.gross_cents, owed.symbol, owed.quantity, owed.price_micros)
    if owed.gross_cents < 0:  # A short position's, which the cash may not cover.
        game.wake(portfolio, game.today)
    if owed.tax_cents or owed.custody_cents:
        game.charge(portfolio, EntryKind.INCOME_TAX, owed.tax_cents, owed.symbol)
        game.charge(portfolio, EntryKind.CUSTODY, owed.custody_cents, owed.symbol)
