"""Trading by weights, in basis points: rebalancing, and investing each month's contribution."""

from collections import Counter
from collections.abc import Iterable

from apps.engine import host_rules, orders
from apps.engine.fixed_income import broker, shelf
from apps.engine.game import Game
from apps.engine.matching import WHOLE_BP
from apps.engine.money import MICROS_PER_CENT, sale_cents
from apps.engine.records import Order, Origin, Plan, Portfolio, Refusal, Side, Ticket
from apps.engine.wealth import position_values

# A halted symbol or a weight too small for one share should not hold up the others.
SKIPPED = frozenset({"no_volume", "amount_buys_nothing"})


def check_weights(weights: Iterable[int]) -> None:
    weights = list(weights)
    if sum(weights) > WHOLE_BP or min(weights, default=0) < 0:
        raise Refusal("weights_too_large")


def rebalance(
    game: Game, portfolio: Portfolio, weights: dict[str, int], reason: str, author: int | None
) -> list[Order]:
    """Of the positions and the free cash, less what is owed. What is not named is closed."""
    check_weights(weights.values())
    for symbol in weights:
        orders.tradable_close(game, symbol)
    values = position_values(game, portfolio)
    kept = game.reserved_cents(portfolio) + portfolio.owed_cents
    total = max(0, portfolio.cash_cents + sum(values.values()) - kept)
    targets = {
        symbol: total * weights.get(symbol, 0) // WHOLE_BP for symbol in sorted({*values, *weights})
    }
    placed: list[Order] = []

    def send(ticket: Ticket, expected_cents: int = 0) -> None:
        try:
            placed.append(
                orders.place(game, portfolio, ticket, author, Origin.REBALANCE, expected_cents)
            )
        except Refusal as refusal:
            if refusal.code not in SKIPPED:
                raise

    with game.all_or_nothing(portfolio):
        for symbol, target in targets.items():
            if ticket := reduction(game, portfolio, symbol, target, reason):
                send(ticket)
        budget = game.free_cents(portfolio) - portfolio.owed_cents + sealed_proceeds(game, placed)
        gaps = {
            symbol: target - max(0, values.get(symbol, 0)) for symbol, target in targets.items()
        }
        wanted = sum(gap for gap in gaps.values() if gap > 0)
        for symbol, gap in gaps.items():
            if gap > 0 and (cents := min(gap, gap * budget // wanted)) > 0:
                sealed = game.rules.is_sealed
                cents = cents if sealed else min(cents, game.free_cents(portfolio))
                if cents > 0:
                    send(
                        Ticket(symbol, Side.BUY, 0, reason=reason, amount_cents=cents),
                        budget * sealed,
                    )
    return placed


def reduction(
    game: Game, portfolio: Portfolio, symbol: str, cents: int, reason: str
) -> Ticket | None:
    """The order that brings a position down to that value. Shares on other orders stay."""
    held = game.held(portfolio, symbol)
    side = Side.SELL if held > 0 else Side.BUY
    excess = held + -cents * MICROS_PER_CENT // game.close_micros(symbol) if held > 0 else -held
    quantity = min(excess, game.closable(portfolio, symbol, side))
    return Ticket(symbol, side, quantity, reason=reason) if quantity > 0 else None


def sealed_proceeds(game: Game, placed: list[Order]) -> int:
    return sum(
        sale_cents(order.remaining, game.close_micros(order.symbol))
        for order in placed
        if order.side is Side.SELL and order.id in game.open_orders
    )


def set_plan(game: Game, portfolio: Portfolio, plan: Plan) -> Plan:
    check_weights([*plan.shares.values(), *plan.offers.values()])
    if (plan.shares or plan.offers) and not game.setup.contribution_cents:
        raise Refusal("no_contribution")
    if plan.shares and game.rules.reason_required and not plan.reason:
        raise Refusal("reason_required")
    for symbol in plan.shares:
        orders.tradable_close(game, symbol)
        if not host_rules.allows(game, symbol):
            raise Refusal("asset_not_allowed", symbol=symbol)
    if plan.offers:
        check_offers(game, set(plan.offers))
    portfolio.plan = plan if plan.shares or plan.offers else None
    game.touch(portfolio)
    return plan


def check_offers(game: Game, keys: set[str]) -> None:
    if not game.rules.fixed_income:
        raise Refusal("fixed_income_not_allowed")
    today = (game.market.desk, game.setup.seed, game.today)
    if not keys <= {*shelf.bank_offers(*today), *shelf.bond_offers(*today)}:
        raise Refusal("unknown_offer")


def with_offers_on_sale(game: Game, plan: Plan) -> Plan:
    offers: Counter[str] = Counter()
    for key, weight in plan.offers.items():
        offers[shelf.successor(game.market.desk, game.setup.seed, game.today, key)] += weight
    return Plan(plan.shares, dict(offers), plan.reason)


def follow_plan(game: Game, portfolio: Portfolio, plan: Plan) -> None:
    """A part that is refused stays in cash, and the player is told."""
    contribution, skipped = game.setup.contribution_cents, 0
    plan = portfolio.plan = with_offers_on_sale(game, plan)
    parts = [(False, *part) for part in plan.offers.items()]
    parts += [(True, *part) for part in plan.shares.items()]
    for is_share, name, weight in sorted(parts):
        if not (cents := contribution * weight // WHOLE_BP):
            continue
        try:
            if is_share:
                ticket = Ticket(name, Side.BUY, 0, reason=plan.reason, amount_cents=cents)
                orders.place(game, portfolio, ticket, origin=Origin.PLAN)
            else:
                broker.invest(game, portfolio, name, cents)
        except Refusal:
            skipped += cents
    if skipped:
        game.tell(portfolio.number, "plan_skipped", amount_cents=skipped)
