"""What companies do to their holders, before the ex-date opens. A short position mirrors it."""

from fractions import Fraction

from apps.engine import payouts
from apps.engine.game import Game
from apps.engine.history import PAYOUTS, Action, ActionKind
from apps.engine.money import MICROS_PER_CENT, share_of, to_cents, to_micros
from apps.engine.records import EntryKind, Portfolio, Position
from apps.engine.tax import gains


def apply_corporate_actions(game: Game) -> None:
    for symbol, action in game.market.actions.get(game.day, ()):
        apply_action(game, symbol, action)


def apply_action(game: Game, symbol: str, action: Action) -> None:
    game.bands.pop(symbol, None)
    orders = [order for _, order in sorted(game.orders_in.get(symbol, {}).items())]
    if action.kind in PAYOUTS:
        payouts.lower_prices(game, orders, action)
        payouts.pay_out(game, symbol, action)
        return
    if action.kind is not ActionKind.RENAME:
        for order in orders:
            game.close_order(order, action.kind.value)
            game.tell(order.portfolio, "order_cancelled_by_action", symbol=symbol)
    rows, _ = game.valuation.holders(symbol)
    for portfolio in game.valuation.at(rows):
        APPLY[action.kind](game, portfolio, symbol, action)
        game.touch(portfolio)


def change_shares(game: Game, portfolio: Portfolio, symbol: str, action: Action) -> None:
    position = portfolio.positions[symbol]
    before = position.quantity
    exact = before * Fraction(*action.share_ratio)
    position.quantity = whole = int(exact)
    fraction = exact - whole
    if action.kind is ActionKind.BONUS and before > 0:
        position.cost_cents += to_cents((whole - before) * action.per_share)
        fraction_cost = int(fraction * Fraction(action.per_share) * 100)
    else:
        fraction_cost = share_of(position.cost_cents, *(fraction / exact).as_integer_ratio())
        position.cost_cents -= fraction_cost
    game.post(portfolio, EntryKind(action.kind.value), 0, symbol, whole - before)
    game.tell(portfolio.number, action.kind.value, symbol=symbol, before=before, after=whole)
    if not whole:
        del portfolio.positions[symbol]
    if fraction:
        cash = fraction * game.close_micros(symbol) // MICROS_PER_CENT
        game.post(portfolio, EntryKind.FRACTION, cash, symbol)
        realise(game, portfolio, symbol, Position(before, fraction_cost), cash)


def delist(game: Game, portfolio: Portfolio, symbol: str, action: Action) -> None:
    position, price = portfolio.positions.pop(symbol), to_micros(action.per_share)
    cash = position.quantity * price // MICROS_PER_CENT
    game.post(portfolio, EntryKind.DELISTING, cash, symbol, -position.quantity, price)
    game.tell(portfolio.number, "delisting", symbol=symbol, amount_cents=abs(cash))
    realise(game, portfolio, symbol, position, cash)


def realise(game: Game, portfolio: Portfolio, symbol: str, gone: Position, cash: int) -> None:
    result, short = cash - gone.cost_cents, gone.quantity < 0
    gains.record_ordinary(game, portfolio, symbol, result, max(0, cash), short=short)
    gains.withhold(game, portfolio)


def rename(game: Game, portfolio: Portfolio, symbol: str, action: Action) -> None:
    """A position is kept under the company's identity, so only the player needs telling."""
    game.post(portfolio, EntryKind.RENAME, 0, symbol)
    game.tell(portfolio.number, "rename", symbol=symbol, former_symbol=action.former_symbol)


APPLY = {
    ActionKind.SPLIT: change_shares,
    ActionKind.BONUS: change_shares,
    ActionKind.DELISTING: delist,
    ActionKind.RENAME: rename,
}
