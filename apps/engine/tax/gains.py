"""Enters a portfolio's sales in its tax book, withholds at source, and closes its months."""

from copy import deepcopy

import msgspec

from apps.engine.game import Game
from apps.engine.history import AssetKind
from apps.engine.records import EntryKind, Portfolio
from apps.engine.tax import monthly
from apps.engine.tax.monthly import Month
from apps.engine.wealth import position_values


def open_month(game: Game, portfolio: Portfolio) -> Month:
    if portfolio.tax.month is None:
        portfolio.tax.month = Month(game.today.replace(day=1))
    return portfolio.tax.month


def record_ordinary(
    game: Game, portfolio: Portfolio, symbol: str, result: int, sales: int, *, short: bool
) -> None:
    """A short sale is never exempt: its result falls in a month other than that of its sale."""
    if not game.rules.taxes or not (result or sales):
        return
    month, kind = open_month(game, portfolio), game.market.asset(symbol).kind
    month.ordinary_sales_cents += sales
    if kind is AssetKind.STOCK:
        month.stock_sales_cents += sales
    if kind is AssetKind.FII:
        month.fii_cents += result
    elif kind is AssetKind.STOCK and not short:
        month.stock_cents += result
    else:
        month.other_cents += result


def record_day_trade(
    game: Game, portfolio: Portfolio, symbol: str, result: int, sales: int
) -> None:
    if not game.rules.taxes:
        return
    month, kind = open_month(game, portfolio), game.market.asset(symbol).kind
    if kind is AssetKind.STOCK:
        month.stock_sales_cents += sales
    if kind is AssetKind.FII:
        month.fii_cents += result
    else:
        month.day_trade_cents += result
    activity = game.activity(portfolio)
    month.day_trade_withholding_cents -= max(0, activity.day_trade_cents) // 100
    activity.day_trade_cents += result
    month.day_trade_withholding_cents += max(0, activity.day_trade_cents) // 100


def withhold(game: Game, portfolio: Portfolio) -> None:
    """Brings the amount withheld up to date; a later trade of the day can lower it.

    It never overdraws. What it cannot take earns no credit, so the DARF collects it.
    """
    month = portfolio.tax.month
    if month is None or not (due := month.withholding_cents - month.withheld_cents):
        return
    if not game.rules.margin:
        due = min(due, max(0, portfolio.cash_cents - game.reserved_cents(portfolio)))
    if due:
        month.withheld_cents += due
        game.post(portfolio, EntryKind.WITHHOLDING, -due)


def close_month(game: Game, portfolio: Portfolio) -> None:
    if portfolio.tax.month is None:
        return
    statement = monthly.close(portfolio.tax, portfolio.tax.month)
    game.touch_balances(portfolio)
    game.tell(portfolio.number, "tax_month", **msgspec.structs.asdict(statement))
    if statement.due_date:
        game.wake(portfolio, statement.due_date)


def tax_if_all_were_sold(game: Game, portfolio: Portfolio) -> int:
    """Beyond what is owed already, as ordinary sales at the close."""
    trial = msgspec.structs.replace(portfolio, tax=deepcopy(portfolio.tax))
    for symbol, value in position_values(game, portfolio).items():
        result = value - portfolio.positions[symbol].cost_cents
        record_ordinary(game, trial, symbol, result, max(0, value), short=value < 0)
    return max(0, trial.tax.owed_cents - portfolio.tax.owed_cents)


def pay_darf(game: Game, portfolio: Portfolio) -> None:
    book = portfolio.tax
    game.post(portfolio, EntryKind.DARF, -book.darf_cents)
    book.darf_cents, book.darf_due = 0, None


def settle_at_the_end(game: Game, portfolio: Portfolio) -> None:
    """All the tax falls due. What the cash cannot pay stays owed, and off the net worth."""
    close_month(game, portfolio)
    book = portfolio.tax
    if owed := book.owed_cents:
        paid = min(owed, max(0, portfolio.cash_cents))
        book.darf_cents, book.carried_cents, book.darf_due = owed - paid, 0, None
        game.touch(portfolio)
        if paid:
            game.post(portfolio, EntryKind.DARF, -paid)
