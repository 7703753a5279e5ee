"""What the broker does, at the close, to a portfolio that cannot pay or has borrowed too much."""

from bisect import bisect_left

from apps.engine import lending, shared_market
from apps.engine.fills import book, plan_fill
from apps.engine.fixed_income import banking, bonds
from apps.engine.game import Game
from apps.engine.records import Order, Origin, Portfolio, Side
from apps.engine.tax import gains
from apps.engine.wealth import bond_values, deposit_values, position_values


def close_the_day(game: Game, portfolio: Portfolio) -> None:
    tax = portfolio.tax
    darf = tax.darf_cents if tax.darf_due and tax.darf_due <= game.today else 0
    if not game.rules.margin and (darf or game.is_overdrawn(portfolio)):
        raise_cash(game, portfolio, darf)
    if darf:
        gains.pay_darf(game, portfolio)
    if game.rules.lends and lending.is_borrowing(portfolio):
        check_margin(game, portfolio)


def raise_cash(game: Game, portfolio: Portfolio, needed_cents: int) -> None:
    """In the order that costs the player least. What stays unpaid is tried again each day."""

    def missing() -> int:
        return needed_cents + game.reserved_cents(portfolio) - portfolio.cash_cents

    before = (game.counters.entries, game.reserved_cents(portfolio), portfolio.last_holding)
    short_by = missing()
    for step in (cancel_purchase, redeem_deposit, sell_shares):
        while missing() > 0 and step(game, portfolio, missing()):
            pass
    if missing() > 0:
        sell_bonds(game, portfolio, missing())
    if before != (game.counters.entries, game.reserved_cents(portfolio), portfolio.last_holding):
        game.tell(portfolio.number, "cash_raised", missing_cents=short_by)


def cancel_purchase(game: Game, portfolio: Portfolio, missing_cents: int) -> bool:
    """The newest first."""
    orders = game.orders_of[portfolio.number]
    if reserving := [order.id for order in orders.values() if order.reserved_cents]:
        game.close_order(orders[max(reserving)], "debt")
    elif buying := [order for order in portfolio.bond_orders if order.cents]:
        bonds.cancel(game, portfolio, buying[-1])
    else:
        return False
    return True


def redeem_deposit(game: Game, portfolio: Portfolio, missing_cents: int) -> bool:
    """The oldest liquid one."""
    for deposit, payout in deposit_values(game, portfolio):
        if deposit.is_liquid(game.today):
            gross = -(-missing_cents * payout.gross_cents // max(1, payout.net_cents))
            banking.redeem(game, portfolio, deposit, gross)
            return True
    return False


def largest_first(game: Game, portfolio: Portfolio) -> list[str]:
    values = position_values(game, portfolio)
    return sorted(values, key=lambda symbol: (-abs(values[symbol]), symbol))


def sell_shares(game: Game, portfolio: Portfolio, missing_cents: int) -> bool:
    return any(
        close_position(game, portfolio, symbol, Origin.DEBT, missing_cents)
        for symbol in largest_first(game, portfolio)
        if game.held(portfolio, symbol) > 0
    )


def sell_bonds(game: Game, portfolio: Portfolio, missing_cents: int) -> None:
    if any(order.forced for order in portfolio.bond_orders):
        return
    for holding, payout in bond_values(game, portfolio):
        if missing_cents > 0 and bonds.unsold_hundredths(portfolio, holding):
            gross = -(-missing_cents * payout.gross_cents // max(1, payout.net_cents))
            bonds.order_sale(game, portfolio, holding, gross, forced=True)
            missing_cents -= payout.net_cents


def close_position(
    game: Game, portfolio: Portfolio, symbol: str, origin: Origin, for_cents: int = 0
) -> bool:
    """At the market: as much as the day's volume allows, or just enough to raise `for_cents`."""
    held, close = game.held(portfolio, symbol), game.close_micros(symbol)
    side = Side.SELL if held > 0 else Side.BUY
    order = Order(game.counters.orders + 1, portfolio.number, game.today, symbol, side, abs(held))

    def proceeds(quantity: int) -> int:
        fill = plan_fill(game, order, close, taking=True, most=quantity)
        return fill.value_cents - fill.fee_cents

    most = bisect_left(range(held), for_cents, key=proceeds) if for_cents else abs(held)
    fill = plan_fill(game, order, close, taking=True, most=most)
    if not fill.quantity:
        return False
    game.counters.orders += 1
    order.quantity, order.origin = fill.quantity, origin
    book(game, order, fill)
    shared_market.push(game, order, fill.quantity)
    for _, resting in sorted(game.orders_of[portfolio.number].items(), reverse=True):
        oversold = game.on_order(portfolio, symbol, side) > abs(game.held(portfolio, symbol))
        if oversold and resting.symbol == symbol and resting.side is side:
            game.close_order(resting, origin.value)
    return True


def check_margin(game: Game, portfolio: Portfolio) -> None:
    if not lending.is_below(game, portfolio, lending.MAINTENANCE_PERCENT):
        return
    for _, order in sorted(game.orders_of[portfolio.number].items()):
        game.close_order(order, Origin.MARGIN.value)
    for symbol in largest_first(game, portfolio):
        if not lending.is_below(game, portfolio, lending.INITIAL_PERCENT):
            break
        if close_position(game, portfolio, symbol, Origin.MARGIN):
            game.tell(portfolio.number, "margin_call", symbol=symbol)
    if not portfolio.positions:
        raise_cash(game, portfolio, 0)
