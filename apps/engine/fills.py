"""How much of an order a price can fill, what it costs, and its booking."""

from bisect import bisect_right
from collections.abc import Callable

import msgspec

from apps.engine import brackets, costs, lending, positions
from apps.engine.calendar import share_settlement
from apps.engine.game import Game
from apps.engine.market import VOLUME
from apps.engine.money import purchase_cents, sale_cents
from apps.engine.records import EntryKind, Order, Side, Trade
from apps.engine.tax import gains


class Fill(msgspec.Struct, frozen=True, gc=False):
    quantity: int = 0
    price_micros: int = 0
    value_cents: int = 0
    fee_cents: int = 0
    spread_cents: int = 0

    @property
    def due_cents(self) -> int:
        return self.value_cents + self.fee_cents


NO_FILL = Fill()


def price_fill(game: Game, side: Side, quantity: int, price_micros: int, mid_micros: int) -> Fill:
    value_of = purchase_cents if side is Side.BUY else sale_cents
    value = value_of(quantity, price_micros)
    fee = costs.fee_cents(value, costs.fee_rates(game.today)) if game.rules.costs else 0
    return Fill(quantity, price_micros, value, fee, abs(value - value_of(quantity, mid_micros)))


def plan_fill(
    game: Game, order: Order, price_micros: int, *, taking: bool, most: int, cap_micros: int = 0
) -> Fill:
    """A taker pays spread and impact, and stops at its limit. Everyone shares the volume cap."""
    volume = game.market.bars.item(game.day, game.market.column[order.symbol], VOLUME)
    traded = game.traded(game.portfolios[order.portfolio], order.symbol)
    quantity = min(most, volume * costs.VOLUME_SHARE_PERCENT // 100 - traded)
    if quantity <= 0 or not order.accepts(price_micros):
        return NO_FILL
    if not (taking and game.rules.slips):
        return price_fill(game, order.side, quantity, price_micros, price_micros)
    if game.rules.shared_market:
        traded = 0  # The price itself has moved by what was taken earlier.
    if cap := cap_micros or order.cap_micros:
        quantity = min(quantity, costs.takeable(order.side, price_micros, volume, traded, cap))
    paid = costs.taker_price(order.side, price_micros, volume, traded, quantity)
    return price_fill(game, order.side, quantity, paid, price_micros) if quantity else NO_FILL


def affordable(game: Game, order: Order, plan: Callable[[int], Fill], most: int) -> Fill:
    """A gap can take an order past its reservation and past the free cash too.

    The part of it that closes a position needs no money.
    """
    fill, portfolio = plan(most), game.portfolios[order.portfolio]
    held = game.held(portfolio, order.symbol)
    closing = max(0, -held if order.side is Side.BUY else held)
    if fill.quantity <= closing or fill.due_cents <= order.reserved_cents:
        return fill

    def needed(quantity: int) -> int:
        due = plan(quantity).due_cents
        return due - due * closing // quantity if quantity > closing else 0

    budget = max(0, order.reserved_cents + lending.buying_cents(game, portfolio))
    if needed(fill.quantity) <= budget:
        return fill
    return plan(bisect_right(range(fill.quantity), budget, key=needed) - 1)


def reservation_cents(game: Game, order: Order, quantity: int) -> int:
    """What opening `quantity` more shares would take at the order's price, or else at today's."""
    if quantity <= 0:
        return 0
    price = order.cap_micros
    if not price:
        price = order.stop_micros or game.close_micros(order.symbol)
        if game.rules.slips:
            volume = game.market.bars.item(game.day, game.market.column[order.symbol], VOLUME)
            price = costs.taker_price(Side.BUY, price, max(volume, 10 * quantity), 0, quantity)
    return price_fill(game, Side.BUY, quantity, price, price).due_cents


def book(game: Game, order: Order, fill: Fill, *, crossed: bool = False) -> None:
    portfolio, symbol, buying = (
        game.portfolios[order.portfolio],
        order.symbol,
        order.side is Side.BUY,
    )
    if not crossed:
        traded = game.activity(portfolio).traded
        traded[symbol] = traded.get(symbol, 0) + fill.quantity
    quantity, price, value, fee, spread = msgspec.structs.astuple(fill)
    rebate = positions.record_trade(game, portfolio, symbol, buying, Trade(quantity, value, fee))
    kind, amount = (EntryKind.BUY, -value) if buying else (EntryKind.SELL, value)
    game.post(portfolio, kind, amount, symbol, quantity, price, order.id, spread)
    if fee:
        game.post(portfolio, EntryKind.FEE, -fee, symbol, order=order.id)
    if rebate:
        game.post(portfolio, EntryKind.FEE_REBATE, rebate, symbol, order=order.id)
    game.settle_later(portfolio, share_settlement(game.today), amount - fee + rebate)
    advance_order(game, order, fill)
    gains.withhold(game, portfolio)
    if order.take_profit_micros or order.stop_loss_micros:
        brackets.protect(game, order, quantity)
    if game.rules.lends:
        game.wake(portfolio, game.today)


def advance_order(game: Game, order: Order, fill: Fill) -> None:
    order.filled_quantity += fill.quantity
    order.filled_micros += fill.quantity * fill.price_micros
    order.fee_cents += fill.fee_cents
    game.changes.orders[order.id] = order
    if not order.remaining:
        game.close_order(order)
    elif order.reserved_cents:
        unspent = max(0, order.reserved_cents - fill.due_cents)
        order.reserved_cents = min(unspent, reservation_cents(game, order, order.remaining))
