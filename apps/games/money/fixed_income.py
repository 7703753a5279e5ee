"""The shelf and a portfolio's fixed income, as a seat sees them."""

from collections import Counter
from datetime import date
from decimal import Decimal

import msgspec

from apps.engine import wealth
from apps.engine.calendar import add_months, in_force
from apps.engine.fixed_income import banking, bonds, comparison, deposits, shelf
from apps.engine.fixed_income.broker import Receipt
from apps.engine.fixed_income.deposits import Deposit, Payout
from apps.engine.fixed_income.holdings import BOND_NAMES, BondOrder, Holding
from apps.engine.fixed_income.treasury import Bond, Quote
from apps.engine.game import Game
from apps.engine.history import BondKind
from apps.engine.money import to_reais
from apps.games.money import shapes, words
from apps.games.scene import Scene

TREASURY = "Tesouro Nacional"


def payout(amounts: Payout) -> shapes.Payout:
    return shapes.Payout(*map(to_reais, (*amounts, amounts.net_cents)))


def bank_terms(scene: Scene, terms: deposits.Terms) -> shapes.Terms:
    today, shown = scene.game.today, scene.translator.date
    return shapes.Terms(
        product=str(terms.product),
        name=terms.product.label,
        issuer=terms.issuer,
        indexer=str(terms.indexer),
        rate=terms.rate,
        maturity=terms.maturity and shown(terms.maturity),
        liquid_from=shown(terms.liquid_from)
        if terms.liquid_from and terms.liquid_from > today
        else None,
        guarantee="fgc" if deposits.is_covered(terms.product, today) else "none",
    )


def bond_terms(scene: Scene, bond: Bond, rate: Decimal, quote: Quote) -> shapes.Terms:
    return shapes.Terms(
        product=str(bond.kind),
        name=BOND_NAMES[bond.kind],
        issuer=TREASURY,
        indexer="selic" if bond.kind is BondKind.LFT else str(comparison.BOND_INDEXERS[bond.kind]),
        rate=rate,
        maturity=scene.translator.date(bond.maturity),
        liquid_from=None,
        guarantee="treasury",
        modelled=not (quote.published or quote.awaited),
    )


def projection(scene: Scene, made: comparison.Projection, uninsured: int = 0) -> shapes.Projection:
    return shapes.Projection(
        **msgspec.structs.asdict(payout(made.payout)),
        end=scene.translator.date(made.end),
        net_yearly=round(made.yearly_net, 6),
        uninsured=to_reais(uninsured),
    )


def gross_by_bank(values: list[tuple[Deposit, Payout]]) -> Counter[str]:
    totals: Counter[str] = Counter()
    for deposit, value in values:
        totals[deposit.terms.issuer] += value.gross_cents
    return totals


def past_fgc_cents(game: Game, gross_cents: int) -> int:
    return max(0, gross_cents - in_force(deposits.FGC_LIMIT_CENTS, game.today))


def bank_offers(scene: Scene, number: int, cents: int, until: date) -> list[shapes.Offer]:
    game, offers = scene.game, []
    held = gross_by_bank(wealth.deposit_values(game, game.portfolios[number]))
    for key, terms in shelf.bank_offers(game.market.desk, game.setup.seed, game.today).items():
        made = comparison.project_deposit(game, terms, cents, until)
        gross = made.payout.gross_cents
        covered = deposits.is_covered(terms.product, game.today)
        uninsured = (
            min(gross, past_fgc_cents(game, held[terms.issuer] + gross)) if covered else gross
        )
        smallest = to_reais(banking.SMALLEST_DEPOSIT_CENTS)
        about = (bank_terms(scene, terms), smallest, None, projection(scene, made, uninsured))
        offers.append(shapes.Offer(key, *about))
    return offers


def bond_offers(scene: Scene, cents: int, until: date) -> list[shapes.Offer]:
    game = scene.game
    return [
        shapes.Offer(
            key,
            bond_terms(scene, bond, quote.buy_rate, quote),
            to_reais(bonds.smallest_purchase_cents(quote)),
            to_reais(quote.buy_cents),
            projection(scene, comparison.project_bond(game, bond, quote, cents, until)),
        )
        for key, (bond, quote) in shelf.bond_offers(
            game.market.desk, game.setup.seed, game.today
        ).items()
    ]


def offers(scene: Scene, number: int, cents: int, months: int) -> shapes.Shelf:
    game, today = scene.game, scene.game.today
    indexes, until, found = game.market.desk.indexes, add_months(today, months), []
    if game.rules.fixed_income:
        found = bank_offers(scene, number, cents, until) + bond_offers(scene, cents, until)
    has_cdi, has_ceiling = indexes.has_cdi(today), today >= deposits.FGC_CEILING_FROM
    return shapes.Shelf(
        results=sorted(found, key=lambda offer: -offer.projection.net_yearly),
        cdi=indexes.annual_cdi(today) if has_cdi else None,
        selic_target=indexes.selic_target(today) if has_cdi else None,
        inflation=indexes.yearly_inflation(today) if indexes.has_ipca(today) else None,
        fgc_limit=to_reais(in_force(deposits.FGC_LIMIT_CENTS, today)),
        fgc_ceiling=to_reais(deposits.FGC_CEILING_CENTS) if has_ceiling else None,
        gaps=[shapes.Gap(str(gap), str(words.GAPS[gap])) for gap in indexes.gaps(today)],
    )


def deposit_row(scene: Scene, deposit: Deposit, value: Payout) -> shapes.Holding:
    terms, since = bank_terms(scene, deposit.terms), scene.translator.date(deposit.start)
    return shapes.Holding(deposit.id, deposit.label, terms, since, None, payout(value))


def bond_row(scene: Scene, holding: Holding, value: Payout) -> shapes.Holding:
    quote = scene.game.market.desk.treasury.quote(holding.bond, scene.game.today)
    return shapes.Holding(
        holding.id,
        holding.label,
        bond_terms(scene, holding.bond, quote.sell_rate, quote),
        scene.translator.date(holding.lots[0].bought_on),
        Decimal(holding.hundredths).scaleb(-2),
        payout(value),
    )


def order_row(scene: Scene, order: BondOrder) -> shapes.BondOrder:
    return shapes.BondOrder(
        id=order.id,
        name=BOND_NAMES[order.bond.kind],
        maturity=scene.translator.date(order.bond.maturity),
        side="buy" if order.cents else "sell",
        amount=to_reais(order.cents) if order.cents else None,
        quantity=None if order.cents else Decimal(order.hundredths).scaleb(-2),
        forced=order.forced,
    )


def holdings(scene: Scene, number: int) -> shapes.Holdings:
    game, portfolio = scene.game, scene.game.portfolios[number]
    at_banks, federal = wealth.deposit_values(game, portfolio), wealth.bond_values(game, portfolio)
    values = [Payout(0, 0), *(value for _, value in [*at_banks, *federal])]
    investable = max(0, game.settled_cents(portfolio))
    return shapes.Holdings(
        results=[
            *(bond_row(scene, *each) for each in federal),
            *(deposit_row(scene, *each) for each in at_banks),
        ],
        orders=[order_row(scene, order) for order in portfolio.bond_orders],
        banks=[
            shapes.Exposure(issuer, to_reais(gross), to_reais(past_fgc_cents(game, gross)))
            for issuer, gross in sorted(gross_by_bank(at_banks).items())
        ],
        total=payout(Payout(*map(sum, zip(*values, strict=True)))),
        investable=to_reais(investable),
        settling=to_reais(max(0, game.free_cents(portfolio)) - investable),
    )


def receipt(given: Receipt) -> shapes.Receipt:
    amount = to_reais(given.amount_cents) if given.amount_cents else None
    return shapes.Receipt(given.id, "waiting" if given.waiting else "done", amount)
