"""A bracket's exit: one order that takes the profit or stops the loss, whichever comes first."""

from apps.engine.game import Game
from apps.engine.records import Order, OrderType, Origin, Side


def protect(game: Game, entry: Order, quantity: int) -> None:
    """The exit grows with each fill of the entry."""
    side = Side.SELL if entry.side is Side.BUY else Side.BUY
    quantity = min(quantity, game.closable(game.portfolios[entry.portfolio], entry.symbol, side))
    if not quantity:
        return
    order = game.open_orders.get(entry.exit_order) or new_exit(game, entry, side)
    order.quantity += quantity
    game.changes.orders[order.id] = order


def exit_type(take_profit_micros: int, stop_loss_micros: int) -> OrderType:
    if take_profit_micros and stop_loss_micros:
        return OrderType.OCO
    return OrderType.LIMIT if take_profit_micros else OrderType.STOP


def new_exit(game: Game, entry: Order, side: Side) -> Order:
    game.counters.orders += 1
    entry.exit_order = game.counters.orders
    prices = (entry.take_profit_micros, entry.stop_loss_micros)
    order = Order(
        entry.exit_order,
        entry.portfolio,
        game.today,
        entry.symbol,
        side,
        0,
        exit_type(*prices),
        *prices,
        reason=entry.reason,
        author=entry.author,
        origin=Origin.BRACKET,
    )
    game.rest(order)
    return order
