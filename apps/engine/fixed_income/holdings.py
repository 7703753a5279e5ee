"""A portfolio's federal bonds, and what selling them would pay on each of a run of days."""

from collections.abc import Iterator
from datetime import date
from itertools import accumulate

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


def stacked(lots: list[Lot]) -> Iterator[tuple[int, Lot]]:
    """Each lot after the hundredths before it, since an amount is truncated only as a whole."""
    return zip(accumulate((lot.hundredths for lot in lots), initial=0), lots, strict=False)


def lot_values(
    desk: Desk, bond: Bond, before: int, lot: Lot, prices: Integers, ends: Integers, taxed: bool
) -> Integers:
    """Rows of gross, IOF and IR, at those prices and days of settlement (ordinals)."""
    gross = pricing.amount_cents(before + lot.hundredths, prices) - pricing.amount_cents(
        before, prices
    )
    start, old_gain = lot.settled_on, None
    if start <= LAST_FLAT_DAY < date.fromordinal(ends[-1]):
        old_price = desk.treasury.quote(bond, desk.days[desk.day_of(LAST_FLAT_DAY)]).sell_cents
        old_gain = pricing.amount_cents(lot.hundredths, old_price) - lot.cost_cents
    taxes = withhold(
        lot.cost_cents, gross, start, ends, iof=taxed, ir=taxed, gain_through_2004=old_gain
    )
    return np.array([gross, *taxes])


def sale(
    desk: Desk, bond: Bond, lots: list[Lot], price_cents: int, settlement: date, taxed: bool
) -> Payout:
    prices, ends = np.array([price_cents]), np.array([settlement.toordinal()])
    amounts = [lot_values(desk, bond, *each, prices, ends, taxed) for each in stacked(lots)]
    return Payout(sum(lot.cost_cents for lot in lots), *np.sum(amounts, axis=0)[:, 0].tolist())


def lot_marks(desk: Desk, bond: Bond, before: int, lot: Lot, rows: slice, taxed: bool) -> Integers:
    """As `lot_values`, at the selling prices of those market days."""
    prices, ends = desk.sell_prices(bond, rows), desk.sale_settlements[rows]
    marks = lot_values(desk, bond, before, lot, prices, ends, taxed)
    if desk.days[rows.start] <= lot.bought_on:
        # On its first day the selling price may hold a coupon that the lot was bought without.
        unearned = (desk.ordinals[rows] <= lot.bought_on.toordinal()) & (marks[0] > lot.cost_cents)
        marks[:, unearned] = [[lot.cost_cents], [0], [0]]
    return marks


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


def custody_marks(desk: Desk, holdings: list[Holding], rows: slice) -> list[Integers]:
    """What each holding owes on those market days."""
    accrued = accrued_units(desk, holdings, desk.ordinals[rows])
    return [units // custody.UNITS_PER_CENT for units in accrued]
