"""Making and redeeming bank deposits in a game."""

from apps.engine.fixed_income import deposits, shelf
from apps.engine.fixed_income.deposits import Deposit, Payout
from apps.engine.game import Game
from apps.engine.records import EntryKind, Portfolio, Refusal

MAX_HOLDINGS = 1000  # Deposits, lots and waiting orders together.
SMALLEST_DEPOSIT_CENTS = 1_00


def check_can_invest(game: Game, portfolio: Portfolio, cents: int, smallest_cents: int) -> None:
    if not game.rules.fixed_income:
        raise Refusal("fixed_income_not_allowed")
    if cents < smallest_cents:
        raise Refusal("amount_too_small", smallest_cents=smallest_cents)
    lots = sum(len(holding.lots) for holding in portfolio.bonds)
    if len(portfolio.deposits) + lots + len(portfolio.bond_orders) >= MAX_HOLDINGS:
        raise Refusal("too_many_holdings", limit=MAX_HOLDINGS)
    if (missing := cents - game.free_cents(portfolio)) > 0:
        raise Refusal("insufficient_cash", missing_cents=missing)
    if cents > (settled := game.settled_cents(portfolio)):
        settles, _ = max(portfolio.unsettled)
        raise Refusal("cash_not_settled", settled_cents=max(0, settled), settlement_date=settles)


def next_id(portfolio: Portfolio) -> int:
    portfolio.last_holding += 1
    return portfolio.last_holding


def make_deposit(game: Game, portfolio: Portfolio, offer: str, cents: int) -> Deposit:
    terms = shelf.bank_offer(game.market.desk, game.setup.seed, game.today, offer)
    if terms is None:
        raise Refusal("unknown_offer")
    check_can_invest(game, portfolio, cents, SMALLEST_DEPOSIT_CENTS)
    deposit = Deposit(next_id(portfolio), terms, game.today, cents)
    portfolio.deposits.append(deposit)
    game.touch(portfolio)
    game.post(portfolio, EntryKind.DEPOSIT, -cents, deposit.label)
    if terms.maturity:
        game.wake(portfolio, terms.maturity)
    return deposit


def redeem(game: Game, portfolio: Portfolio, deposit: Deposit, gross_cents: int | None) -> Payout:
    factors = game.market.desk.factors
    payout = deposits.redeem(deposit, factors, game.today, game.rules.taxes, gross_cents)
    if not deposit.principal_cents:
        portfolio.deposits.remove(deposit)
    game.touch(portfolio)
    post_payout(game, portfolio, EntryKind.REDEMPTION, deposit.label, payout)
    return payout


def post_payout(
    game: Game, portfolio: Portfolio, kind: EntryKind, label: str, payout: Payout
) -> None:
    game.post(portfolio, kind, payout.gross_cents, label)
    game.charge(portfolio, EntryKind.IOF, payout.iof_cents, label)
    game.charge(portfolio, EntryKind.INCOME_TAX, payout.ir_cents, label)
    game.charge(portfolio, EntryKind.CUSTODY, payout.custody_cents, label)


def redeem_matured(game: Game, portfolio: Portfolio) -> None:
    for deposit in list(portfolio.deposits):
        if deposit.terms.maturity and deposit.terms.maturity <= game.today:
            payout = redeem(game, portfolio, deposit, None)
            game.tell(portfolio.number, "matured", name=deposit.label, net_cents=payout.net_cents)
