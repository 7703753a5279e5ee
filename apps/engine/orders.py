"""Placing and cancelling. Every check comes before the first change."""

from apps.engine import host_rules
from apps.engine.fills import Fill, book, plan_fill, reservation_cents
from apps.engine.game import Game
from apps.engine.history import AssetKind
from apps.engine.market import CLOSE
from apps.engine.records import Order, OrderType, Portfolio, Refusal, Side, Ticket
from apps.engine.rules import FillTiming

MAX_OPEN_ORDERS = 500


def place_basket(
    game: Game, portfolio: Portfolio, tickets: list[Ticket], author: int | None
) -> list[Order]:
    """In the order given, so that sales can pay for purchases. One refusal refuses them all."""
    if len(tickets) == 1:
        return [place(game, portfolio, tickets[0], author)]
    orders: list[Order] = []
    with game.all_or_nothing(portfolio):
        for line, ticket in enumerate(tickets, 1):
            try:
                orders.append(place(game, portfolio, ticket, author))
            except Refusal as refusal:
                refusal.facts["line"] = line
                raise
    return orders


def place(game: Game, portfolio: Portfolio, ticket: Ticket, author: int | None = None) -> Order:
    close = tradable_close(game, ticket.symbol)
    host_rules.check(game, portfolio, ticket, close)
    order = Order(
        game.counters.orders + 1,
        portfolio.number,
        game.today,
        ticket.symbol,
        ticket.side,
        ticket.quantity,
        ticket.type,
        ticket.limit_micros,
        ticket.stop_micros,
        ticket.reason,
        author,
    )
    at_once = game.rules.fill_timing is FillTiming.CLOSE and not order.stop_micros
    fill = plan_fill(game, order, close, taking=True, most=order.quantity) if at_once else Fill()
    resting = 0 if at_once and order.type is OrderType.MARKET else order.quantity - fill.quantity
    reserved = reservation_cents(game, order, resting)
    check_can_rest(game, order, close, fill, resting)
    check_means(game, portfolio, order, fill.due_cents + reserved)

    game.counters.orders += 1
    game.activity(portfolio).orders += 1
    game.touch(portfolio)
    game.changes.orders[order.id] = order
    if fill.quantity:
        book(game, order, fill)
    if resting:
        order.reserved_cents = reserved
        game.rest(order)
    elif order.remaining:
        game.close_order(order, "volume")
    return order


def tradable_close(game: Game, symbol: str) -> int:
    market = game.market
    # One answer for "never" and "not yet", or a refusal would tell of a future listing.
    if not market.is_listed(symbol, game.day):
        raise Refusal("unknown_symbol")
    column = market.column[symbol]
    if market.assets[column].kind is AssetKind.INDEX:
        raise Refusal("not_tradable", symbol=symbol)
    return market.bars.item(game.day, column, CLOSE)


def check_can_rest(game: Game, order: Order, close: int, fill: Fill, resting: int) -> None:
    if not fill.quantity and not resting:
        raise Refusal("no_volume", symbol=order.symbol)
    if resting and len(game.orders_of[order.portfolio]) >= MAX_OPEN_ORDERS:
        raise Refusal("too_many_open_orders", limit=MAX_OPEN_ORDERS)
    ahead = order.stop_micros > close if order.side is Side.BUY else order.stop_micros < close
    if order.stop_micros and not ahead:
        raise Refusal(f"{order.side}_stop_reached", close_micros=close)


def check_means(game: Game, portfolio: Portfolio, order: Order, due_cents: int) -> None:
    if order.side is Side.BUY:
        missing = due_cents - game.free_cents(portfolio)
        if missing > 0:
            raise Refusal("insufficient_cash", missing_cents=missing)
        return
    free = game.held(portfolio, order.symbol) - game.on_order(portfolio, order.symbol, Side.SELL)
    if order.quantity > free:
        raise Refusal("insufficient_shares", symbol=order.symbol, free=free)


def cancel(game: Game, portfolio: Portfolio, order_id: int) -> Order:
    order = game.orders_of[portfolio.number].get(order_id)
    if order is None:
        raise Refusal("order_not_open")
    game.close_order(order, "player")
    return order
