"""Placing and cancelling. Every check comes before the first change."""

from bisect import bisect_right

from apps.engine import host_rules, lending, shared_market
from apps.engine.fills import NO_FILL, Fill, book, plan_fill, reservation_cents
from apps.engine.game import Game
from apps.engine.history import AssetKind
from apps.engine.market import VOLUME
from apps.engine.matching import trailed
from apps.engine.money import MICROS_PER_CENT
from apps.engine.records import (
    UNSTAMPED,
    Order,
    OrderType,
    Origin,
    Portfolio,
    Refusal,
    Side,
    Ticket,
)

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


def place(
    game: Game,
    portfolio: Portfolio,
    ticket: Ticket,
    author: int | None = None,
    origin: Origin = Origin.PLAYER,
    expected_cents: int = 0,
) -> Order:
    """`expected_cents` is what sealed sales will bring at the open, before this order fills."""
    close = tradable_close(game, ticket.symbol)
    order = new_order(game, portfolio, ticket, close, author, origin)
    at_once = not game.rules.is_sealed and not order.stop_micros
    if ticket.amount_cents:
        order.quantity = quantity_for(game, order, close, ticket.amount_cents, at_once)
    opening = max(0, order.quantity - game.closable(portfolio, order.symbol, order.side))
    host_rules.check(game, portfolio, order, opening, close)
    fill = plan_fill(game, order, close, taking=True, most=order.quantity) if at_once else NO_FILL
    resting = 0 if at_once and order.type is OrderType.MARKET else order.quantity - fill.quantity
    check_prices(game, order, close)
    check_can_rest(game, order, fill, resting)
    reserved = 0
    if opening:
        reserved = check_means(game, portfolio, order, opening, fill, resting, expected_cents)

    game.counters.orders += 1
    game.activity(portfolio).orders += 1
    game.touch(portfolio)
    game.changes.orders[order.id] = order
    if at_once and game.rules.shared_market:
        shared_market.sweep(game, order)
        reserved = min(reserved, reservation_cents(game, order, order.remaining))
    elif fill.quantity:
        book(game, order, fill)
    if order.remaining and at_once and order.type is OrderType.MARKET:
        game.close_order(order, "volume")
    elif order.remaining:
        order.reserved_cents = reserved
        game.rest(order)
    return order


def new_order(
    game: Game, portfolio: Portfolio, ticket: Ticket, close: int, author: int | None, origin: Origin
) -> Order:
    return Order(
        game.counters.orders + 1,
        portfolio.number,
        game.today,
        ticket.symbol,
        ticket.side,
        ticket.quantity,
        ticket.type,
        ticket.limit_micros,
        trailed(ticket.side, close, ticket.trail_bp) if ticket.trail_bp else ticket.stop_micros,
        ticket.reason,
        author,
        trail_bp=ticket.trail_bp,
        expires_on=ticket.expires_on,
        take_profit_micros=ticket.take_profit_micros,
        stop_loss_micros=ticket.stop_loss_micros,
        origin=origin,
    )


def tradable_close(game: Game, symbol: str) -> int:
    # One answer for "never" and "not yet", or a refusal would tell of a future listing.
    if not game.market.is_listed(symbol, game.day):
        raise Refusal("unknown_symbol")
    if game.market.asset(symbol).kind is AssetKind.INDEX:
        raise Refusal("not_tradable", symbol=symbol)
    return game.close_micros(symbol)


def quantity_for(game: Game, order: Order, close: int, cents: int, at_once: bool) -> int:
    """The most shares that the amount buys, costs included; or, to sell, that it is worth."""

    def cost(quantity: int) -> int:
        fill = plan_fill(game, order, close, taking=True, most=quantity) if at_once else NO_FILL
        return fill.due_cents + reservation_cents(game, order, quantity - fill.quantity)

    price = order.cap_micros or order.stop_micros or close
    most = cents * MICROS_PER_CENT // price
    if order.side is Side.BUY and (dearest := cost(most)) > cents:
        least = max(0, most * cents // dearest - 1)
        least *= cost(least) <= cents
        most = bisect_right(range(most), cents, least, key=cost) - 1
    if not most:
        raise Refusal("amount_buys_nothing", symbol=order.symbol)
    return most


def check_prices(game: Game, order: Order, close: int) -> None:
    up = 1 if order.side is Side.BUY else -1
    if order.stop_micros and up * (order.stop_micros - close) <= 0:
        raise Refusal(f"{order.side}_stop_reached", symbol=order.symbol, close_micros=close)
    if order.type is OrderType.OCO and up * (close - order.limit_micros) <= 0:
        raise Refusal("target_reached", symbol=order.symbol, close_micros=close)
    if order.expires_on and order.expires_on <= game.today:
        raise Refusal("expiry_passed")
    profit, loss = order.take_profit_micros, order.stop_loss_micros
    if profit or loss:
        entry = order.stop_micros or up * min(up * close, up * (order.limit_micros or close))
        if (profit and up * (profit - entry) <= 0) or (loss and up * (entry - loss) <= 0):
            raise Refusal(f"{order.side}_bracket_inverted", symbol=order.symbol, entry_micros=entry)


def check_can_rest(game: Game, order: Order, fill: Fill, resting: int) -> None:
    if not fill.quantity and not resting and not may_meet_players(game, order):
        raise Refusal("no_volume", symbol=order.symbol)
    rests = resting or order.take_profit_micros or order.stop_loss_micros
    if rests and len(game.orders_of[order.portfolio]) >= MAX_OPEN_ORDERS:
        raise Refusal("too_many_open_orders", limit=MAX_OPEN_ORDERS)


def may_meet_players(game: Game, order: Order) -> bool:
    return game.rules.shared_market and game.bar(order.symbol)[VOLUME] > 0


def check_means(
    game: Game,
    portfolio: Portfolio,
    order: Order,
    opening: int,
    fill: Fill,
    resting: int,
    expected_cents: int,
) -> int:
    """Of the shares that open a position. Gives the cash to reserve for those that will rest."""
    closing = order.quantity - opening
    if order.side is Side.SELL and not game.rules.short_selling:
        raise Refusal("insufficient_shares", symbol=order.symbol, free=closing)
    due = fill.due_cents
    if closing and due:
        due -= due * min(closing, fill.quantity) // fill.quantity
    reserved = reservation_cents(game, order, min(opening, resting))
    means = lending.buying_cents(game, portfolio)
    if (missing := due + reserved - means - expected_cents) > 0 and due + reserved:
        short = order.side is Side.SELL or game.rules.margin
        raise Refusal(
            "insufficient_margin" if short else "insufficient_cash", missing_cents=missing
        )
    return min(reserved, max(0, means - due))


def cancel(game: Game, portfolio: Portfolio, order_id: int) -> Order:
    order = game.orders_of[portfolio.number].get(order_id)
    if order is None:
        raise Refusal("order_not_open")
    if not order.placed_ms:
        game.close_order(order, "player")
    elif not order.cancel_ms:  # Live quotes must catch up first: see live.py.
        order.cancel_ms, game.changes.orders[order.id] = UNSTAMPED, order
        game.tell(portfolio.number, "cancel_pending", symbol=order.symbol)
    return order
