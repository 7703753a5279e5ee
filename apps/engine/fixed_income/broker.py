"""A player's requests in fixed income, whether a bank or the Treasury answers them."""

import msgspec

from apps.engine.fixed_income import banking, bonds, shelf
from apps.engine.game import Game
from apps.engine.records import Portfolio, Refusal


class Receipt(msgspec.Struct, frozen=True):
    """`id` names the deposit, or the Tesouro order that waits for the next price."""

    id: int
    waiting: bool
    amount_cents: int = 0


def invest(game: Game, portfolio: Portfolio, offer: str, cents: int) -> Receipt:
    if offer in shelf.SLOTS:
        return Receipt(banking.make_deposit(game, portfolio, offer, cents).id, False, cents)
    found = shelf.bond_offers(game.market.desk, game.setup.seed, game.today).get(offer)
    if found is None:
        raise Refusal("unknown_offer")
    return Receipt(bonds.order_purchase(game, portfolio, *found, cents).id, True, cents)


def redeem(game: Game, portfolio: Portfolio, holding_id: int, gross_cents: int | None) -> Receipt:
    if gross_cents is not None and gross_cents < 1:
        raise Refusal("amount_too_small", smallest_cents=1)
    for holding in portfolio.bonds:
        if holding.id == holding_id:
            return Receipt(bonds.order_sale(game, portfolio, holding, gross_cents).id, True)
    deposit = next((each for each in portfolio.deposits if each.id == holding_id), None)
    if deposit is None:
        raise Refusal("unknown_holding")
    if not deposit.is_liquid(game.today):
        raise Refusal("deposit_locked", liquid_date=deposit.terms.liquid_from)
    return Receipt(
        holding_id, False, banking.redeem(game, portfolio, deposit, gross_cents).net_cents
    )


def cancel(game: Game, portfolio: Portfolio, order_id: int) -> Receipt:
    order = next((each for each in portfolio.bond_orders if each.id == order_id), None)
    if order is None:
        raise Refusal("order_not_open")
    if order.forced:
        raise Refusal("forced_sale")
    bonds.cancel(game, portfolio, order)
    return Receipt(order_id, False, order.cents)
