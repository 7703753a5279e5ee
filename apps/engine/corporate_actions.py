"""What companies do to their holders, before the ex-date opens. A short position mirrors it."""

from fractions import Fraction

from apps.engine import receivables
from apps.engine.game import Game
from apps.engine.history import PAYOUTS, Action, ActionKind
from apps.engine.money import MICROS_PER_CENT, share_of, to_cents, to_micros
from apps.engine.records import EntryKind, Order, Portfolio, Position, Receivable
from apps.engine.tax import gains, income

ORDER_PRICES = ("limit_micros", "stop_micros", "take_profit_micros", "stop_loss_micros")


def apply_corporate_actions(game: Game) -> None:
    for symbol, action in game.market.actions.get(game.day, ()):
        apply_action(game, symbol, action)


def apply_action(game: Game, symbol: str, action: Action) -> None:
    game.bands.pop(symbol, None)
    for _, order in sorted(game.orders_in.get(symbol, {}).items()):
        adjust_order(game, order, action)
    holders = game.valuation.holders(symbol)
    if action.kind in PAYOUTS:
        pay_out(game, holders, symbol, action)
        return
    for portfolio in holders:
        APPLY[action.kind](game, portfolio, symbol, action)
        game.touch(portfolio)


def adjust_order(game: Game, order: Order, action: Action) -> None:
    if action.kind in PAYOUTS:
        paid = to_micros(action.per_share)
        for name in ORDER_PRICES:
            if price := getattr(order, name):
                setattr(order, name, max(1, price - paid))
        game.changes.orders[order.id] = order
    elif action.kind is not ActionKind.RENAME:
        game.close_order(order, action.kind.value)
        game.tell(order.portfolio, "order_cancelled_by_action", symbol=order.symbol)


def pay_out(game: Game, holders: list[Portfolio], symbol: str, action: Action) -> None:
    asset, paid_as = game.market.asset(symbol), EntryKind(action.kind.value)
    due, price = max(action.pay_date or game.today, game.today), to_micros(action.per_share)
    cents, shares = (100 * action.per_share).as_integer_ratio()
    permille = income.flat_permille(asset, action) if game.rules.taxes else 0
    for portfolio in holders:
        quantity = portfolio.positions[symbol].quantity
        gross, tax = share_of(quantity, cents, shares), 0
        if quantity > 0 and permille is None:
            tax = income.withhold_dividend(portfolio.tax, symbol, action.ex_date, gross)
        elif quantity > 0 and permille:
            tax = gross * permille // 1000
        kind = paid_as if quantity > 0 else EntryKind.PAYOUT_OWED
        game.tell_payout(portfolio.number, kind._value_, symbol, abs(gross - tax), due)
        if tax or due > game.today:
            owed = Receivable(due, kind, symbol, gross, tax, abs(quantity), price)
            receivables.expect(game, portfolio, owed)
        else:
            game.post(portfolio, kind, gross, symbol, abs(quantity), price)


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
