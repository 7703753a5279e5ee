"""The limits that a host may put on trading."""

from apps.engine.game import Game
from apps.engine.money import purchase_cents
from apps.engine.records import Portfolio, Refusal, Side, Ticket


def check(game: Game, portfolio: Portfolio, ticket: Ticket, close_micros: int) -> None:
    rules = game.rules
    if ticket.side is Side.BUY and not allows(game, ticket.symbol):
        raise Refusal("asset_not_allowed", symbol=ticket.symbol)
    if rules.order_types and ticket.type not in rules.order_types:
        raise Refusal("order_type_not_allowed")
    if rules.reason_required and not ticket.reason:
        raise Refusal("reason_required")
    if rules.orders_per_day and game.activity(portfolio).orders >= rules.orders_per_day:
        raise Refusal("too_many_orders_today", limit=rules.orders_per_day)
    if rules.largest_share_percent and ticket.side is Side.BUY:
        symbol = ticket.symbol
        shares = game.held(portfolio, symbol) + game.on_order(portfolio, symbol, Side.BUY)
        value = purchase_cents(shares + ticket.quantity, close_micros)
        if 100 * value > rules.largest_share_percent * game.worth_cents(portfolio):
            raise Refusal("share_too_large", symbol=symbol, limit=rules.largest_share_percent)


def allows(game: Game, symbol: str) -> bool:
    rules, kind = game.rules, game.market.assets[game.market.column[symbol]].kind
    return (not rules.symbols or symbol in rules.symbols) and (
        not rules.asset_kinds or kind in rules.asset_kinds
    )
