"""Resting orders meet the day's bar.

A bar tells the open, the close and the range, but not whether the high came before the low.
Where that matters the player gets the worse case. Sealed sales go first, since they surely meet
the open. Then come purchases, so that a sale which may have come later never pays for one.
Otherwise older orders go first.
"""

from datetime import date
from math import inf

from apps.engine import shared_market
from apps.engine.fills import Fill, affordable, book, plan_fill
from apps.engine.game import Band, Game
from apps.engine.records import Order, OrderStatus, OrderType, Side

BUY = Side.BUY
WHOLE_BP = 10_000


def match_resting_orders(game: Game) -> None:
    if not game.open_orders:
        return
    _, highs, lows, _, volumes = game.bars().T.tolist()
    column, today, reached = game.market.column, game.today, []
    for symbol, orders in game.orders_in.items():
        at, band = column[symbol], game.bands.get(symbol) or shared_band(game, symbol)
        if band[0] < lows[at] and highs[at] < band[1] and today <= band[2]:
            continue
        del game.bands[symbol]  # What follows may change its orders.
        for order in orders.values():
            floor, ceiling, last_day = band_of(order)
            if last_day < today or (volumes[at] and (lows[at] <= floor or highs[at] >= ceiling)):
                turn = 1 if order.side is BUY else 0 if order.type is OrderType.MARKET else 2
                reached.append((turn, order.id, order))
    for *_, order in sorted(reached):
        if order.status is not OrderStatus.OPEN:
            continue
        if order.expires_on and order.expires_on < today:
            game.close_order(order, "expired")
            game.tell(order.portfolio, "order_expired", symbol=order.symbol)
        else:
            meet_bar(game, order, game.bar(order.symbol))


def band_of(order: Order) -> Band:
    last_day, stop = order.expires_on or date.max, 0 if order.triggered else order.stop_micros
    limit = 0 if stop and order.type is not OrderType.OCO else order.limit_micros
    if order.trail_bp or not (stop or limit):
        return inf, 0, last_day
    if order.side is BUY:
        return limit - 1, stop or inf, last_day
    return stop, limit + 1 if limit else inf, last_day


def shared_band(game: Game, symbol: str) -> Band:
    """One test of it stands for all the symbol's orders, on most days."""
    floors, ceilings, last_days = zip(*map(band_of, game.orders_in[symbol].values()), strict=True)
    band = game.bands[symbol] = max(floors), min(ceilings), min(last_days)
    return band


def meet_bar(game: Game, order: Order, bar: list[int]) -> None:
    """A plain stop comes here only once the bar has reached it."""
    filled = order.filled_quantity
    MEET.get(order.type, meet_plain)(game, order, bar)
    if order.stop_loss_micros and order.filled_quantity > filled:
        stop_out_at_once(game, order, bar)


def meet_plain(game: Game, order: Order, bar: list[int]) -> None:
    opening, high, low, close, _ = bar
    better, worse = (min, max) if order.side is BUY else (max, min)
    if order.limit_micros and (order.triggered or not order.stop_micros):
        meet_limit(game, order, bar)
        return
    price = worse(opening, order.stop_micros or opening)
    trigger(game, order, price)
    # Only the close surely came after a trigger, unless that was the open.
    best_since = better(high, low) if price == opening else close
    if order.status is OrderStatus.OPEN and is_through(order, best_since):
        fill(game, order, order.limit_micros, taking=False)


def is_through(order: Order, price_micros: int) -> bool:
    if order.side is BUY:
        return price_micros < order.limit_micros
    return price_micros > order.limit_micros


def reaches_stop(order: Order, high: int, low: int) -> bool:
    return high >= order.stop_micros if order.side is BUY else low <= order.stop_micros


def meet_limit(game: Game, order: Order, bar: list[int]) -> None:
    opening, high, low, _, _ = bar
    better = min if order.side is BUY else max
    if is_through(order, better(high, low)):
        fill(game, order, better(opening, order.limit_micros), taking=False)


def meet_either(game: Game, order: Order, bar: list[int]) -> None:
    """One cancels the other. The stop comes first, unless the day opens past the limit."""
    opening, high, low, _, _ = bar
    if reaches_stop(order, high, low) and not is_through(order, opening):
        meet_bar_as_stop(game, order, opening)
    else:
        meet_limit(game, order, bar)


def meet_bar_as_stop(game: Game, order: Order, opening: int) -> None:
    trigger(game, order, (max if order.side is BUY else min)(opening, order.stop_micros))


def trailed(side: Side, price_micros: int, trail_bp: int) -> int:
    return max(1, price_micros * (WHOLE_BP + (trail_bp if side is BUY else -trail_bp)) // WHOLE_BP)


def meet_trailing(game: Game, order: Order, bar: list[int]) -> None:
    """The stop follows the open and is tested, then follows the day's best and is tested again."""
    opening, high, low, _, _ = bar
    tighter = min if order.side is BUY else max
    for price in (opening, tighter(high, low)):
        stop = tighter(order.stop_micros, trailed(order.side, price, order.trail_bp))
        if stop != order.stop_micros:
            order.stop_micros = stop
            game.changes.orders[order.id] = order
        if reaches_stop(order, high, low):
            meet_bar_as_stop(game, order, price)
            return


def stop_out_at_once(game: Game, entry: Order, bar: list[int]) -> None:
    """The bar that fills a bracket's entry can also reach its stop, but never its profit."""
    order = game.open_orders.get(entry.exit_order)
    if order and reaches_stop(order, bar[1], bar[2]):
        entered_at = entry.filled_micros // entry.filled_quantity
        meet_bar_as_stop(game, order, entered_at)


def trigger(game: Game, order: Order, price_micros: int) -> None:
    order.triggered = True
    game.bands.pop(order.symbol, None)
    game.changes.orders[order.id] = order
    fill(game, order, price_micros, taking=True)
    if order.remaining and not order.cap_micros:
        game.close_order(order, "unfilled")
        game.tell(order.portfolio, "order_cut_short", symbol=order.symbol, left=order.remaining)


def fill(game: Game, order: Order, price_micros: int, *, taking: bool) -> None:
    def plan(most: int) -> Fill:
        return plan_fill(game, order, price_micros, taking=taking, most=most)

    planned = affordable(game, order, plan, order.remaining)
    if planned.quantity:
        book(game, order, planned)
        if taking:
            shared_market.push(game, order, planned.quantity)


MEET = {OrderType.OCO: meet_either, OrderType.TRAILING_STOP: meet_trailing}
