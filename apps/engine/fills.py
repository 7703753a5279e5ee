"""How much of an order a price can fill, what it costs, and its booking."""

from bisect import bisect_right
from typing import NamedTuple

from apps.engine import costs
from apps.engine.game import Game
from apps.engine.market import VOLUME
from apps.engine.money import purchase_cents, sale_cents
from apps.engine.records import EntryKind, Order, Portfolio, Position, Side


class Fill(NamedTuple):
    quantity: int = 0
    price_micros: int = 0
    value_cents: int = 0
    fee_cents: int = 0
    spread_cents: int = 0

    @property
    def due_cents(self) -> int:
        return self.value_cents + self.fee_cents


def price_fill(game: Game, side: Side, quantity: int, price_micros: int, mid_micros: int) -> Fill:
    value_of = purchase_cents if side is Side.BUY else sale_cents
    value = value_of(quantity, price_micros)
    fee = costs.fee_cents(value, costs.fee_rates(game.today)) if game.rules.costs else 0
    return Fill(quantity, price_micros, value, fee, abs(value - value_of(quantity, mid_micros)))


def plan_fill(game: Game, order: Order, price_micros: int, *, taking: bool, most: int) -> Fill:
    """A taker pays spread and impact, and stops at its limit. Everyone shares the volume cap."""
    volume = game.market.bars.item(game.day, game.market.column[order.symbol], VOLUME)
    traded = game.activity(game.portfolios[order.portfolio]).traded.get(order.symbol, 0)
    quantity = min(most, volume * costs.VOLUME_SHARE_PERCENT // 100 - traded)
    slips = taking and game.rules.costs
    if order.limit_micros and not is_within(order, price_micros):
        return Fill()
    if slips and order.limit_micros:
        reach = costs.takeable(order.side, price_micros, volume, traded, order.limit_micros)
        quantity = min(quantity, reach)
    if quantity <= 0:
        return Fill()
    paid = price_micros
    if slips:
        paid = costs.taker_price(order.side, price_micros, volume, traded, quantity)
    return price_fill(game, order.side, quantity, paid, price_micros)


def plan_affordable_fill(game: Game, order: Order, price_micros: int, *, taking: bool) -> Fill:
    """A gap can take a purchase past its reservation and past the free cash too."""

    def plan(most: int) -> Fill:
        return plan_fill(game, order, price_micros, taking=taking, most=most)

    fill = plan(order.remaining)
    if order.side is Side.SELL or fill.due_cents <= order.reserved_cents:
        return fill
    budget = order.reserved_cents + game.free_cents(game.portfolios[order.portfolio])
    if fill.due_cents <= budget:
        return fill
    return plan(bisect_right(range(fill.quantity), budget, key=lambda n: plan(n).due_cents) - 1)


def is_within(order: Order, price_micros: int) -> bool:
    if order.side is Side.BUY:
        return price_micros <= order.limit_micros
    return price_micros >= order.limit_micros


def reservation_cents(game: Game, order: Order, quantity: int) -> int:
    """What `quantity` more shares would cost at the order's own price, or else at today's."""
    if order.side is Side.SELL or not quantity:
        return 0
    price = order.limit_micros
    if not price:
        *_, close, volume = game.market.bar(order.symbol, game.day)
        price = order.stop_micros or close
        if game.rules.costs:
            price = costs.taker_price(Side.BUY, price, max(volume, 10 * quantity), 0, quantity)
    return price_fill(game, Side.BUY, quantity, price, price).due_cents


def book(game: Game, order: Order, fill: Fill) -> None:
    portfolio = game.portfolios[order.portfolio]
    traded = game.activity(portfolio).traded
    traded[order.symbol] = traded.get(order.symbol, 0) + fill.quantity
    move_shares(portfolio, order, fill)
    buying = order.side is Side.BUY
    kind, amount = (
        (EntryKind.BUY, -fill.value_cents) if buying else (EntryKind.SELL, fill.value_cents)
    )
    about = (order.symbol, fill.quantity, fill.price_micros, order.id, fill.spread_cents)
    game.post(portfolio, kind, amount, *about)
    if fill.fee_cents:
        game.post(portfolio, EntryKind.FEE, -fill.fee_cents, order.symbol, order=order.id)
    order.filled_quantity += fill.quantity
    order.filled_micros += fill.quantity * fill.price_micros
    order.fee_cents += fill.fee_cents
    order.reserved_cents = min(
        max(0, order.reserved_cents - fill.due_cents),
        reservation_cents(game, order, order.remaining),
    )
    game.changes.orders[order.id] = order
    if not order.remaining:
        game.close_order(order)


def move_shares(portfolio: Portfolio, order: Order, fill: Fill) -> None:
    position = portfolio.positions.setdefault(order.symbol, Position())
    if order.side is Side.BUY:
        position.quantity += fill.quantity
        position.cost_cents += fill.due_cents
        return
    assert fill.quantity <= position.quantity
    position.cost_cents -= position.cost_cents * fill.quantity // position.quantity
    position.quantity -= fill.quantity
    if not position.quantity:
        del portfolio.positions[order.symbol]
