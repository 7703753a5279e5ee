"""Tesouro Direto in a game: orders, coupons, maturity and custody."""

from datetime import date, timedelta

import numpy as np

from apps.engine import receivables
from apps.engine.calendar import add_banking_days
from apps.engine.fixed_income import banking, custody, holdings, pricing
from apps.engine.fixed_income.deposits import Payout, ordinals
from apps.engine.fixed_income.holdings import BOND_NAMES, BondOrder, Holding, Lot
from apps.engine.fixed_income.treasury import Bond, Quote
from apps.engine.game import Game
from apps.engine.money import to_cents
from apps.engine.records import EntryKind, Portfolio, Receivable, Refusal
from apps.engine.tax.redemption import ir_cents

LONGEST_SETTLEMENT = timedelta(6)


def smallest_purchase_cents(quote: Quote) -> int:
    return -(-quote.buy_cents // 100)


def order_purchase(
    game: Game, portfolio: Portfolio, bond: Bond, quote: Quote, cents: int
) -> BondOrder:
    banking.check_can_invest(game, portfolio, cents, smallest_purchase_cents(quote))
    return queue(game, portfolio, BondOrder(banking.next_id(portfolio), bond, cents=cents))


def unsold_hundredths(portfolio: Portfolio, holding: Holding) -> int:
    selling = sum(order.hundredths for order in portfolio.bond_orders if order.bond == holding.bond)
    return holding.hundredths - selling


def order_sale(
    game: Game,
    portfolio: Portfolio,
    holding: Holding,
    gross_cents: int | None,
    forced: bool = False,
) -> BondOrder:
    """All that is left, or the fewest bonds that are worth `gross_cents` today."""
    hundredths = unsold_hundredths(portfolio, holding)
    if not hundredths:
        raise Refusal("already_being_sold")
    if gross_cents is not None:
        price = game.market.desk.treasury.quote(holding.bond, game.today).sell_cents
        hundredths = min(hundredths, -(-100 * gross_cents // price))
    if not forced and len(portfolio.bond_orders) >= banking.MAX_HOLDINGS:
        raise Refusal("too_many_holdings", limit=banking.MAX_HOLDINGS)
    order = BondOrder(banking.next_id(portfolio), holding.bond, 0, hundredths, forced)
    return queue(game, portfolio, order)


def queue(game: Game, portfolio: Portfolio, order: BondOrder) -> BondOrder:
    portfolio.bond_orders.append(order)
    game.touch(portfolio)
    game.wake(portfolio, game.today)
    return order


def cancel(game: Game, portfolio: Portfolio, order: BondOrder) -> None:
    portfolio.bond_orders.remove(order)
    game.touch(portfolio)


def open_the_day(game: Game, portfolio: Portfolio) -> None:
    """Coupons first: today's prices are already without them."""
    for holding in list(portfolio.bonds):
        detach_coupons(game, portfolio, holding)
        if holding.bond.maturity <= game.today:
            mature(game, portfolio, holding)
    for order in list(portfolio.bond_orders):
        quote = game.market.desk.treasury.quote(order.bond, game.today)
        if not quote.awaited:
            cancel(game, portfolio, order)
            (buy if order.cents else sell)(game, portfolio, order, quote)


def next_event(holding: Holding) -> date:
    """No later than the day on which a coupon leaves its price, or it matures."""
    kind, maturity = holding.bond.kind, holding.bond.maturity
    coupons = pricing.coupon_dates(kind, maturity, holding.coupons_through, maturity)
    return coupons[0] - LONGEST_SETTLEMENT if coupons else maturity


def holding_of(portfolio: Portfolio, bond: Bond) -> Holding | None:
    return next((holding for holding in portfolio.bonds if holding.bond == bond), None)


def buy(game: Game, portfolio: Portfolio, order: BondOrder, quote: Quote) -> None:
    hundredths = 100 * order.cents // quote.buy_cents if quote.buy_cents else 0
    if not hundredths:
        game.tell(portfolio.number, "bond_not_bought", name=BOND_NAMES[order.bond.kind])
        return
    holding = holding_of(portfolio, order.bond)
    if holding is None:
        holding = Holding(order.id, order.bond, [], game.today, game.today)
        portfolio.bonds.append(holding)
    else:
        accrue_custody(game, portfolio, game.today)  # So that no valuation sums years of it.
    cost = pricing.amount_cents(hundredths, quote.buy_cents)
    holding.lots.append(Lot(game.today, hundredths, cost))
    game.touch(portfolio)
    game.post(portfolio, EntryKind.BOND_BUY, -cost, holding.label)
    game.tell(portfolio.number, "bond_bought", name=holding.label, amount_cents=cost)


def sell(game: Game, portfolio: Portfolio, order: BondOrder, quote: Quote) -> None:
    holding, settlement = holding_of(portfolio, order.bond), pricing.sale_settlement(game.today)
    assert holding
    payout = part_with(game, portfolio, holding, order.hundredths, quote.sell_cents, settlement)
    banking.post_payout(game, portfolio, EntryKind.BOND_SELL, holding.label, payout)
    game.settle_later(portfolio, settlement, payout.net_cents)
    game.tell(portfolio.number, "bond_sold", name=holding.label, net_cents=payout.net_cents)


def mature(game: Game, portfolio: Portfolio, holding: Holding) -> None:
    bond, paid_on = holding.bond, add_banking_days(holding.bond.maturity, 0)
    face = to_cents(game.market.desk.treasury.face_value(bond, game.today, bond.maturity))
    payout = part_with(game, portfolio, holding, holding.hundredths, face, paid_on)
    portfolio.bond_orders = [order for order in portfolio.bond_orders if order.bond != bond]
    banking.post_payout(game, portfolio, EntryKind.REDEMPTION, holding.label, payout)
    game.tell(portfolio.number, "matured", name=holding.label, net_cents=payout.net_cents)


def part_with(
    game: Game, portfolio: Portfolio, holding: Holding, hundredths: int, price_cents: int, day: date
) -> Payout:
    accrue_custody(game, portfolio, day)
    fee = take_custody(holding, holding.custody_units * hundredths // holding.hundredths)
    lots = take_oldest(holding, hundredths)
    if not holding.lots:
        portfolio.bonds.remove(holding)
    payout = holdings.sale(game.market.desk, holding.bond, lots, price_cents, day, game.rules.taxes)
    return payout._replace(custody_cents=fee)


def take_oldest(holding: Holding, hundredths: int) -> list[Lot]:
    taken = []
    while hundredths:
        lot = holding.lots.pop(0)
        if lot.hundredths > hundredths:
            cost = lot.cost_cents * hundredths // lot.hundredths
            rest = Lot(lot.bought_on, lot.hundredths - hundredths, lot.cost_cents - cost)
            holding.lots.insert(0, rest)
            lot = Lot(lot.bought_on, hundredths, cost)
        taken.append(lot)
        hundredths -= lot.hundredths
    return taken


def detach_coupons(game: Game, portfolio: Portfolio, holding: Holding) -> None:
    """A coupon is the holder's once a sale would settle on its date or later."""
    bond, through = holding.bond, pricing.sale_settlement(game.today)
    for day in pricing.coupon_dates(bond.kind, bond.maturity, holding.coupons_through, through):
        holding.coupons_through, due = day, add_banking_days(day, 0)
        game.touch(portfolio)
        gross, tax = coupon_cents(game, holding, day, due)
        if gross:
            accrue_custody(game, portfolio, due)
            fee = take_custody(holding, holding.custody_units)
            owed = Receivable(due, EntryKind.COUPON, holding.label, gross, tax, custody_cents=fee)
            game.tell(portfolio.number, "coupon", name=holding.label, net_cents=owed.net_cents)
            receivables.expect(game, [game.valuation.rows[portfolio.number]], [owed])


def coupon_cents(game: Game, holding: Holding, day: date, due: date) -> tuple[int, int]:
    """Gross and IR. A lot gets only the coupons that were in its price."""
    face = game.market.desk.treasury.face_value(holding.bond, game.today, day)
    per_bond, counted, gross, tax = pricing.coupon(holding.bond.kind, face), 0, 0, 0
    for lot in holding.lots:
        if pricing.purchase_priced_for(lot.bought_on) < day:
            counted += lot.hundredths
            before, gross = gross, to_cents(per_bond * counted / 100)
            tax += ir_cents(np.array([gross - before]), lot.settled_on, ordinals(due)).item()
    return gross, tax * game.rules.taxes


def accrue_custody(game: Game, portfolio: Portfolio, until: date) -> None:
    """For all the holdings at once, since they share the free part of Tesouro Selic."""
    accrued = holdings.accrued_units(game.market.desk, portfolio.bonds, ordinals(until))
    for holding, units in zip(portfolio.bonds, accrued, strict=True):
        holding.custody_units = units.item() * game.rules.costs
        holding.custody_from = max(holding.custody_from, until)
    game.touch(portfolio)


def take_custody(holding: Holding, units: int) -> int:
    holding.custody_units -= units
    return units // custody.UNITS_PER_CENT


def collect_custody(game: Game, portfolio: Portfolio) -> None:
    accrue_custody(game, portfolio, game.today)
    accrued = sum(holding.custody_units for holding in portfolio.bonds) // custody.UNITS_PER_CENT
    if accrued >= custody.SMALLEST_HALF_YEARLY_CENTS:
        for holding in portfolio.bonds:
            fee = take_custody(holding, holding.custody_units)
            game.charge(portfolio, EntryKind.CUSTODY, fee, holding.label)
