"""Resting orders meet the day's bar.

A bar tells the open, the close and the range, but not whether the high came before the low.
Where that matters the player gets the worse case. Purchases go first, so that a sale which may
have come later never pays for one, and otherwise older orders go first.
"""

from apps.engine.fills import book, plan_affordable_fill
from apps.engine.game import Game
from apps.engine.records import Order, OrderStatus, Side

BUY = Side.BUY


def match_resting_orders(game: Game) -> None:
    if not game.open_orders:
        return
    bars, column = game.market.bars[game.day].tolist(), game.market.column
    reached = []
    for order in game.open_orders.values():
        _, high, low, _, volume = bar = bars[column[order.symbol]]
        if order.stop_micros and not order.triggered:
            met = high >= order.stop_micros if order.side is BUY else low <= order.stop_micros
        elif order.limit_micros:
            met = low < order.limit_micros if order.side is BUY else high > order.limit_micros
        else:
            met = True
        if met and volume:
            reached.append((order.side is not BUY, order.id, order, bar))
    for *_, order, bar in sorted(reached):
        if order.status is OrderStatus.OPEN:
            meet_bar(game, order, bar)


def meet_bar(game: Game, order: Order, bar: list[int]) -> None:
    opening, high, low, close, _ = bar
    better, worse = (min, max) if order.side is BUY else (max, min)
    if order.limit_micros and (order.triggered or not order.stop_micros):
        fill(game, order, better(opening, order.limit_micros), taking=False)
        return
    price = worse(opening, order.stop_micros or opening)
    order.triggered = True
    game.changes.orders[order.id] = order
    fill(game, order, price, taking=True)
    if not order.remaining:
        return
    if not order.limit_micros:
        game.close_order(order, "unfilled")
        game.tell(order.portfolio, "order_cut_short", symbol=order.symbol, left=order.remaining)
        return
    # Only the close surely came after a trigger, unless that was the open.
    best_since = better(high, low) if price == opening else close
    if best_since != order.limit_micros and better(best_since, order.limit_micros) == best_since:
        fill(game, order, order.limit_micros, taking=False)


def fill(game: Game, order: Order, price_micros: int, *, taking: bool) -> None:
    planned = plan_affordable_fill(game, order, price_micros, taking=taking)
    if planned.quantity:
        book(game, order, planned)
