"""The limits that a host may put on trading."""

from apps.engine.game import Game
from apps.engine.money import purchase_cents
from apps.engine.records import Order, OrderType, Portfolio, Refusal, Side


def check(game: Game, portfolio: Portfolio, order: Order, opening: int, close_micros: int) -> None:
    """`opening` is how many of its shares would open a position, rather than close one."""
    rules, symbol = game.rules, order.symbol
    opens = opening and (order.side is Side.BUY or rules.short_selling)
    if opens and not allows(game, symbol):
        raise Refusal("asset_not_allowed", symbol=symbol)
    if rules.order_types and not types_used(order) <= set(rules.order_types):
        raise Refusal("order_type_not_allowed")
    if rules.reason_required and not order.reason:
        raise Refusal("reason_required")
    if rules.orders_per_day and game.orders_today(portfolio) >= rules.orders_per_day:
        raise Refusal("too_many_orders_today", limit=rules.orders_per_day)
    if rules.largest_share_percent and opens:
        held = game.held(portfolio, symbol) * (1 if order.side is Side.BUY else -1)
        shares = held + game.on_order(portfolio, symbol, order.side) + order.quantity
        value = purchase_cents(shares, close_micros)
        if 100 * value > rules.largest_share_percent * game.worth_cents(portfolio):
            raise Refusal("share_too_large", symbol=symbol, limit=rules.largest_share_percent)


def types_used(order: Order) -> set[OrderType]:
    exits = {OrderType.LIMIT: order.take_profit_micros, OrderType.STOP: order.stop_loss_micros}
    return {order.type, *(kind for kind, price in exits.items() if price)}


def allows(game: Game, symbol: str) -> bool:
    rules = game.rules
    return (not rules.symbols or symbol in rules.symbols) and (
        not rules.asset_kinds or game.market.asset(symbol).kind in rules.asset_kinds
    )
