"""A portfolio's federal bonds, and what selling them would pay on each of a run of days."""

from collections.abc import Iterator
from datetime import date

import msgspec
import numpy as np

from apps.engine.fixed_income import custody, pricing
from apps.engine.fixed_income.deposits import Payout
from apps.engine.fixed_income.desk import Desk
from apps.engine.fixed_income.treasury import Bond
from apps.engine.history import BondKind, Integers
from apps.engine.tax.redemption import LAST_FLAT_DAY, withhold

BOND_NAMES = {
    BondKind.LFT: "Tesouro Selic",
    BondKind.LTN: "Tesouro Prefixado",
    BondKind.NTN_F: "Tesouro Prefixado com Juros Semestrais",
    BondKind.NTN_B_PRINCIPAL: "Tesouro IPCA+",
    BondKind.NTN_B: "Tesouro IPCA+ com Juros Semestrais",
}


class Lot(msgspec.Struct, frozen=True, array_like=True):
    bought_on: date
    hundredths: int
    cost_cents: int

    @property
    def settled_on(self) -> date:
        return pricing.purchase_settlement(self.bought_on)


class Holding(msgspec.Struct, array_like=True):
    id: int
    bond: Bond
    lots: list[Lot]  # Oldest first.
    coupons_through: date
    custody_from: date
    custody_units: int = 0  # Accrued before `custody_from`, and not yet charged.

    @property
    def hundredths(self) -> int:
        return sum(lot.hundredths for lot in self.lots)

    @property
    def label(self) -> str:
        """Its name in the ledger. It holds no date, which would give a blind match away."""
        return f"{BOND_NAMES[self.bond.kind]} #{self.id}"


class BondOrder(msgspec.Struct, frozen=True, omit_defaults=True):
    """It waits for the next morning's price: to spend `cents`, or to sell `hundredths`."""

    id: int
    bond: Bond
    cents: int = 0
    hundredths: int = 0
    forced: bool = False


def lot_values(
    desk: Desk, bond: Bond, lots: list[Lot], prices: Integers, ends: Integers, taxed: bool
) -> Iterator[tuple[Integers, Integers, Integers]]:
    """Each lot's gross, IOF and IR, at those prices and days of settlement (ordinals)."""
    counted, before = 0, np.zeros(len(prices), np.int64)
    for lot in lots:
        counted += lot.hundredths
        total = pricing.amount_cents(counted, prices)
        gross, before, old_gain = total - before, total, 0
        if lot.settled_on <= LAST_FLAT_DAY < date.fromordinal(ends[-1]):
            old_price = desk.treasury.quote(bond, desk.days[desk.day_of(LAST_FLAT_DAY)]).sell_cents
            old_gain = pricing.amount_cents(lot.hundredths, old_price) - lot.cost_cents
        taxes = withhold(
            lot.cost_cents,
            gross,
            lot.settled_on,
            ends,
            iof=taxed,
            ir=taxed,
            gain_through_2004=old_gain,
        )
        yield gross, *taxes


def sale(
    desk: Desk, bond: Bond, lots: list[Lot], price_cents: int, settlement: date, taxed: bool
) -> Payout:
    prices, ends = np.array([price_cents]), np.array([settlement.toordinal()])
    amounts = np.sum(list(lot_values(desk, bond, lots, prices, ends, taxed)), axis=0)
    return Payout(sum(lot.cost_cents for lot in lots), *amounts[:, 0].tolist())


def accrued_units(desk: Desk, holdings: list[Holding], ends: Integers) -> list[Integers]:
    """Each holding's custody up to each of those days (ordinals), the day itself excluded."""
    first = min(holding.custody_from for holding in holdings).toordinal()
    days = np.arange(first, max(first, ends[-1]))
    free, accrued = custody.free_lft_cents(days), []
    for holding in holdings:
        value, is_lft = daily_values(desk, holding, days), holding.bond.kind is BondKind.LFT
        units = custody.daily_units(value, free if is_lft else 0, days)
        if is_lft:
            free = np.maximum(free - value, 0)
        running = np.concatenate(([0], units.cumsum()))
        accrued.append(holding.custody_units + running.take(ends - first, mode="clip"))
    return accrued


def daily_values(desk: Desk, holding: Holding, days: Integers) -> Integers:
    """On each calendar day that pays custody, the settled bonds at the last price; else zero."""
    start = max(holding.custody_from, holding.lots[0].settled_on).toordinal()
    paying = (days >= start) & (days < holding.bond.maturity.toordinal())
    values, days = np.zeros(len(days), np.int64), days[paying]
    if len(days):
        rows = np.searchsorted(desk.ordinals, days, "right") - 1
        prices = desk.sell_prices(holding.bond, slice(rows[0], rows[-1] + 1))[rows - rows[0]]
        settled = np.searchsorted(
            [lot.settled_on.toordinal() for lot in holding.lots], days, "right"
        )
        held = np.cumsum([0, *(lot.hundredths for lot in holding.lots)])[settled]
        values[paying] = pricing.amount_cents(held, prices)
    return values


def values(
    desk: Desk, holdings: list[Holding], rows: slice, *, taxed: bool, costs: bool
) -> list[Integers]:
    """For each holding, rows of gross, IOF, IR and custody, with a column for each market day."""
    days, ends = desk.ordinals[rows], desk.sale_settlements[rows]
    tables = []
    for holding, units in zip(holdings, accrued_units(desk, holdings, days), strict=True):
        table, prices = np.zeros((4, len(days)), np.int64), desk.sell_prices(holding.bond, rows)
        amounts = lot_values(desk, holding.bond, holding.lots, prices, ends, taxed)
        for lot, (gross, iof, ir) in zip(holding.lots, amounts, strict=True):
            # On its first day the selling price may hold a coupon that the lot was bought without.
            unearned = (days <= lot.bought_on.toordinal()) & (gross > lot.cost_cents)
            table[:3] += np.where(unearned, [[lot.cost_cents], [0], [0]], [gross, iof, ir])
        table[3] = units // custody.UNITS_PER_CENT * costs
        tables.append(table)
    return tables
