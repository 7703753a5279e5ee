"""What can be bought today. The banks are fictional, and reprice from the rates of the day."""

from datetime import date
from decimal import Decimal
from hashlib import blake2s
from typing import NamedTuple

from apps.engine.calendar import add_banking_days, add_months
from apps.engine.fixed_income import curve
from apps.engine.fixed_income.deposits import NO_IR_FROM, Product, Terms, earliest_redemption
from apps.engine.fixed_income.desk import Desk
from apps.engine.fixed_income.factors import Indexer
from apps.engine.fixed_income.treasury import Bond, Quote
from apps.engine.money import round_half_up

LARGE_BANK, MIDDLE_BANK, SMALL_BANK = "Banco Jequitibá", "Banco Araucária", "Banco Buriti"
CDB, LCI, LCA = Product.CDB, Product.LCI, Product.LCA


class Slot(NamedTuple):
    """`lowest` and `highest` are percents: of the CDI, over the CDI, or of the model's yield."""

    product: Product
    indexer: Indexer
    issuer: str
    months: int = 0
    lowest: int = 0
    highest: int = 0
    locked: bool = True


SLOTS = {
    "poupanca": Slot(Product.POUPANCA, Indexer.SAVINGS, LARGE_BANK, locked=False),
    "cdb-daily-large": Slot(CDB, Indexer.CDI_PERCENT, LARGE_BANK, 60, 88, 96, locked=False),
    "cdb-daily": Slot(CDB, Indexer.CDI_PERCENT, MIDDLE_BANK, 36, 100, 102, locked=False),
    "cdb-cdi-6m": Slot(CDB, Indexer.CDI_PERCENT, MIDDLE_BANK, 6, 102, 105),
    "cdb-cdi-1y": Slot(CDB, Indexer.CDI_PERCENT, MIDDLE_BANK, 12, 105, 110),
    "cdb-cdi-3y": Slot(CDB, Indexer.CDI_PERCENT, SMALL_BANK, 36, 112, 120),
    "cdb-spread-2y": Slot(CDB, Indexer.CDI_SPREAD, SMALL_BANK, 24, 1, 2),
    "cdb-prefixed-1y": Slot(CDB, Indexer.PREFIXED, MIDDLE_BANK, 12, 103, 108),
    "cdb-prefixed-3y": Slot(CDB, Indexer.PREFIXED, SMALL_BANK, 36, 107, 114),
    "cdb-ipca-3y": Slot(CDB, Indexer.IPCA, SMALL_BANK, 36, 112, 125),
    "lci-cdi-1y": Slot(LCI, Indexer.CDI_PERCENT, MIDDLE_BANK, 12, 88, 96),
    "lci-prefixed-2y": Slot(LCI, Indexer.PREFIXED, SMALL_BANK, 24, 88, 96),
    "lca-cdi-2y": Slot(LCA, Indexer.CDI_PERCENT, LARGE_BANK, 24, 82, 90, locked=False),
    "lca-ipca-3y": Slot(LCA, Indexer.IPCA, MIDDLE_BANK, 36, 78, 90),
}


def drawn(seed: int, *about: object) -> bytes:
    return blake2s(repr((seed, *about)).encode(), digest_size=4).digest()


def bank_offer(desk: Desk, seed: int, day: date, key: str) -> Terms | None:
    slot, indexes = SLOTS.get(key), desk.indexes
    if not slot or not indexes.has_cdi(day) or day < NO_IR_FROM.get(slot.product, date.min):
        return None
    if slot.indexer is Indexer.IPCA and not indexes.has_ipca(day):
        return None
    if slot.product is Product.POUPANCA:
        return Terms(slot.product, slot.indexer, Decimal(0), slot.issuer)
    earliest = earliest_redemption(slot.product, slot.indexer, day)
    maturity = add_banking_days(max(earliest, add_months(day, slot.months)), 0)
    liquid_from = maturity if slot.locked else earliest if earliest > day else None
    # Each month a bank draws how generous it is, in steps of half a percent.
    steps = drawn(seed, key, day.year, day.month)[0] % (2 * (slot.highest - slot.lowest) + 1)
    rate = Decimal(10 * slot.lowest + 5 * steps).scaleb(-3)
    if slot.indexer in (Indexer.PREFIXED, Indexer.IPCA):
        model = curve.real_yield if slot.indexer is Indexer.IPCA else curve.nominal_yield
        rate = round_half_up(rate * model(indexes, day, maturity), 4)
    return Terms(slot.product, slot.indexer, rate, slot.issuer, maturity, liquid_from)


def bank_offers(desk: Desk, seed: int, day: date) -> dict[str, Terms]:
    return {key: terms for key in SLOTS if (terms := bank_offer(desk, seed, day, key))}


def bond_key(seed: int, bond: Bond) -> str:
    """Stable through a match, and silent about the maturity, which a blind match disguises."""
    kind = bond.kind.lower().replace(" ", "-")
    return f"{kind}-{drawn(seed, kind, bond.maturity.toordinal(), bond.modelled).hex()}"


def successor(desk: Desk, seed: int, day: date, key: str) -> str:
    """For a bond that has left the shelf, the longest of its kind. Any other key stays."""
    if key in SLOTS or key in (offers := bond_offers(desk, seed, day)):
        return key
    alike = [each for each in offers if each.rpartition("-")[0] == key.rpartition("-")[0]]
    return max(alike, key=lambda each: offers[each][0].maturity, default=key)


def bond_offers(desk: Desk, seed: int, day: date) -> dict[str, tuple[Bond, Quote]]:
    return {bond_key(seed, bond): (bond, quote) for bond, quote in desk.treasury.on_sale(day)}
