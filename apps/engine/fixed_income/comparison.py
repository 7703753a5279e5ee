"""What an amount would become in each offer if today's rates never changed."""

from datetime import date
from typing import NamedTuple

import numpy as np

from apps.engine.calendar import count_banking_days
from apps.engine.fixed_income import custody, deposits, pricing
from apps.engine.fixed_income.deposits import Deposit, Payout, Product, Terms, ordinals
from apps.engine.fixed_income.factors import Indexer
from apps.engine.fixed_income.treasury import Bond, Quote
from apps.engine.game import Game
from apps.engine.history import BondKind
from apps.engine.tax.redemption import withhold

BOND_INDEXERS = {
    BondKind.LFT: Indexer.CDI_SPREAD,
    BondKind.LTN: Indexer.PREFIXED,
    BondKind.NTN_F: Indexer.PREFIXED,
    BondKind.NTN_B: Indexer.IPCA,
    BondKind.NTN_B_PRINCIPAL: Indexer.IPCA,
}


class Projection(NamedTuple):
    start: date
    end: date
    payout: Payout

    @property
    def yearly_net(self) -> float:
        years = max(1, count_banking_days(self.start, self.end)) / 252
        return (self.payout.net_cents / self.payout.cost_cents) ** (1 / years) - 1


def project_deposit(game: Game, terms: Terms, cents: int, until: date) -> Projection:
    """It ends sooner if it matures, and later if it is still locked."""
    end = max(min(until, terms.maturity or until), terms.liquid_from or game.today)
    factors = game.market.desk.projected_factors(game.today)
    payout = deposits.payout(Deposit(0, terms, game.today, cents), factors, end, game.rules.taxes)
    return Projection(game.today, end, payout)


def project_bond(game: Game, bond: Bond, quote: Quote, cents: int, until: date) -> Projection:
    """At an unchanged yield, with coupons reinvested at it and a sale at today's spread."""
    terms = Terms(Product.CDB, BOND_INDEXERS[bond.kind], quote.buy_rate, maturity=bond.maturity)
    start, end, grown = project_deposit(game, terms, cents, until)
    left = count_banking_days(end, bond.maturity)
    spread = pricing.compound(quote.buy_rate, left) / pricing.compound(quote.sell_rate, left)
    gross, taxed = int(grown.gross_cents * spread), game.rules.taxes
    iof, ir = withhold(cents, np.array([gross]), start, ordinals(end), iof=taxed, ir=taxed)
    days = np.arange(start.toordinal(), end.toordinal())
    free = custody.free_lft_cents(days) * (bond.kind is BondKind.LFT)
    units = custody.daily_units(np.linspace(cents, gross, len(days), dtype=np.int64), free, days)
    fee = int(units.sum()) // custody.UNITS_PER_CENT * game.rules.costs
    return Projection(start, end, Payout(cents, gross, iof.item(), ir.item(), fee))
