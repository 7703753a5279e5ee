"""Orders meet live quotes. Times are milliseconds since 1970.

Quotes may come a quarter of an hour late, while a player watches true prices elsewhere. So an
order meets only quotes that the exchange stamped after it was placed. For the same reason it goes
on meeting those stamped before it was cancelled: a cancellation that took effect at once would
let the player back out of a trade whose outcome they have already seen.
"""

from collections.abc import Iterable

import msgspec

from apps.engine import collection, matching
from apps.engine.corporate_actions import apply_action
from apps.engine.game import Game
from apps.engine.history import Action
from apps.engine.live_market import LiveMarket
from apps.engine.market import CLOSE, VOLUME
from apps.engine.records import UNSTAMPED, Order, OrderStatus, OrderType, Origin, Side

# An older quote fills nothing, so a cancellation need wait no longer than this.
LONGEST_DELAY_MS = 30 * 60_000


class Tick(msgspec.Struct, frozen=True, array_like=True):
    symbol: str
    at_ms: int
    bar: tuple[int, int, int, int, int]  # The day so far. Its close is the quote.
    actions: tuple[Action, ...] = ()  # Those since the symbol's last quote.

    @property
    def price(self) -> int:
        return self.bar[CLOSE]


def market_of(game: Game) -> LiveMarket:
    assert isinstance(game.market, LiveMarket)
    return game.market


def play_on(game: Game, market: LiveMarket) -> None:
    game.market = game.valuation.market = market


def deadline_ms(order: Order) -> int | None:
    """When the order next needs the clock, whether or not a quote comes."""
    if not order.placed_ms or order.cancel_ms == UNSTAMPED:
        return 0
    return order.cancel_ms + LONGEST_DELAY_MS if order.cancel_ms else None


def keep_time(game: Game, now_ms: int) -> None:
    """What players did since the last time is stamped now, which is never too early."""
    for order in list(game.open_orders.values()):
        if (deadline := deadline_ms(order)) == 0:
            order.placed_ms = order.placed_ms or now_ms
            order.cancel_ms = order.cancel_ms and now_ms
            game.changes.orders[order.id] = order
        elif deadline and deadline <= now_ms:
            game.close_order(order, "player")


def concerns(order: Order, tick: Tick) -> bool:
    """Whether the quote could change the order. Only such quotes need to be logged at once."""
    price = tick.price
    if not 0 < order.placed_ms < tick.at_ms:
        return False
    if 0 < order.cancel_ms < tick.at_ms or order.type is OrderType.MARKET:
        return True
    if is_plain_limit(order):
        return order.accepts(price)
    if order.type is OrderType.TRAILING_STOP:
        gain = matching.trailed(order.side, price, order.trail_bp) - order.stop_micros
        is_better = gain < 0 if order.side is Side.BUY else gain > 0
    else:
        is_better = order.type is OrderType.OCO and matching.is_through(order, price)
    return is_better or matching.reaches_stop(order, price, price)


def is_plain_limit(order: Order) -> bool:
    return bool(order.cap_micros) and (order.triggered or not order.stop_micros)


def meet_ticks(game: Game, now_ms: int, ticks: Iterable[Tick]) -> None:
    keep_time(game, now_ms)
    for tick in ticks:
        actions = [msgspec.structs.replace(each, ex_date=game.today) for each in tick.actions]
        market_of(game).record(game.day, tick.symbol, tick.bar, actions)
        for action in actions:  # Nobody has traded the symbol since, so the holders are right.
            apply_action(game, tick.symbol, action)
        if tick.at_ms > now_ms - LONGEST_DELAY_MS:
            own = [each for each in game.open_orders.values() if each.symbol == tick.symbol]
            for order in sorted(own, key=lambda each: each.id):
                if order.status is OrderStatus.OPEN and concerns(order, tick):
                    meet(game, order, tick)


def meet(game: Game, order: Order, tick: Tick) -> None:
    price, volume = tick.price, tick.bar[VOLUME]
    if 0 < order.cancel_ms < tick.at_ms:
        game.close_order(order, "player")
    elif not volume or waits_for_sales(game, order):
        return
    elif is_plain_limit(order):
        # It pays the spread up to its limit, or a limit would be a cheaper market order.
        matching.fill(game, order, price, taking=True)
        if order.status is OrderStatus.OPEN and matching.is_through(order, price):
            matching.fill(game, order, order.limit_micros, taking=False)
    else:
        matching.meet_bar(game, order, [price, price, price, price, volume])
    if (bracket := game.open_orders.get(order.exit_order)) and not bracket.placed_ms:
        bracket.placed_ms = tick.at_ms


def waits_for_sales(game: Game, order: Order) -> bool:
    """A rebalancing pays for its purchases with its sales."""
    return (order.origin, order.side) == (Origin.REBALANCE, Side.BUY) and any(
        (each.origin, each.side) == (Origin.REBALANCE, Side.SELL)
        for each in game.orders_of[order.portfolio].values()
    )


def close_session(game: Game) -> None:
    """Debts and margin calls sell at the close: a day opens with no volume to sell into."""
    for portfolio in game.portfolios.values():
        collection.close_the_day(game, portfolio)
