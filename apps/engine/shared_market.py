"""A market that the players share: their limit orders meet, and what they take moves the price.

The displacement is one number for each symbol, in millionths of the historical price.
"""

from apps.engine import costs
from apps.engine.fills import Fill, affordable, book, plan_fill, price_fill
from apps.engine.game import Game
from apps.engine.market import VOLUME
from apps.engine.money import share_of
from apps.engine.records import Order, OrderType, Side

KEPT_OVERNIGHT_PERCENT = 90
LOWEST, HIGHEST = -500_000, 1_000_000
# Players meet only this near the price, so that a careless market order cannot be trapped.
BAND_PERCENT = 10


def push(game: Game, order: Order, quantity: int) -> None:
    """Moves the price to where the last of the shares just taken from the market traded."""
    if not game.rules.shared_market:
        return
    volume = game.market.bars.item(game.day, game.market.column[order.symbol], VOLUME)
    shifts = game.counters.displacement
    level = costs.MILLION + shifts.get(order.symbol, 0)
    moved = level * costs.IMPACT * quantity // (volume * costs.MILLION)
    shift = level - costs.MILLION + (moved if order.side is Side.BUY else -moved)
    # A new dict, since a basket that is refused puts the old one back.
    game.counters.displacement = shifts | {order.symbol: min(HIGHEST, max(LOWEST, shift))}


def fade(game: Game) -> None:
    shifts = game.counters.displacement.items()
    faded = ((symbol, share_of(shift, KEPT_OVERNIGHT_PERCENT, 100)) for symbol, shift in shifts)
    game.counters.displacement = {symbol: shift for symbol, shift in faded if shift}


def is_in_the_book(order: Order) -> bool:
    return order.type is OrderType.LIMIT or (order.type is OrderType.STOP_LIMIT and order.triggered)


def priority(order: Order) -> tuple[int, int]:
    """Best price, then oldest."""
    return (-order.limit_micros if order.side is Side.BUY else order.limit_micros), order.id


def sweep(game: Game, order: Order) -> None:
    """Takes the best prices first, whether the market or another player offers them."""
    close = game.close_micros(order.symbol)
    makers = [
        other
        for other in game.orders_in.get(order.symbol, {}).values()
        if other.side is not order.side
        and other.portfolio != order.portfolio
        and is_in_the_book(other)
        and order.accepts(other.limit_micros)
        and 100 * abs(other.limit_micros - close) <= BAND_PERCENT * close
    ]
    for maker in sorted(makers, key=priority):
        take_from_market(game, order, maker.limit_micros)
        cross(game, order, maker)
    take_from_market(game, order, order.limit_micros)


def take_from_market(game: Game, order: Order, up_to_micros: int) -> None:
    close = game.close_micros(order.symbol)

    def plan(most: int) -> Fill:
        return plan_fill(game, order, close, taking=True, most=most, cap_micros=up_to_micros)

    if order.remaining and (fill := affordable(game, order, plan, order.remaining)).quantity:
        book(game, order, fill)
        push(game, order, fill.quantity)


def cross(game: Game, taker: Order, maker: Order) -> None:
    """At the resting order's price. It uses none of the market's volume."""
    price, quantity = maker.limit_micros, min(taker.remaining, maker.remaining)

    def plan(order: Order, most: int) -> Fill:
        return affordable(
            game, order, lambda n: price_fill(game, order.side, n, price, price), most
        )

    quantity = quantity and plan(taker, quantity).quantity
    quantity = quantity and plan(maker, quantity).quantity
    if quantity:
        game.remember(game.portfolios[maker.portfolio])
        for order in (maker, taker):
            book(game, order, price_fill(game, order.side, quantity, price, price), crossed=True)
