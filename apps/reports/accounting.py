"""A portfolio's result, in parts that sum to it exactly.

Net worth is the ledger's sum plus what is held or owed. Each kind of entry, and each thing held
or owed, belongs to one part.
"""

from collections.abc import Iterable, Iterator
from enum import StrEnum

from apps.engine import wealth
from apps.engine.game import Game
from apps.engine.records import EntryKind, Portfolio
from apps.reports.books import Total


class Part(StrEnum):
    MARKET = "market"
    INCOME = "income"
    INTEREST = "interest"
    FEES = "fees"
    SPREAD = "spread"
    TAX = "tax"


COSTS = (Part.FEES, Part.SPREAD)
OUTSIDE_MONEY = (EntryKind.STARTING_CASH, EntryKind.CONTRIBUTION)
KINDS_OF = {
    Part.MARKET: "buy sell split bonus delisting fraction rename",
    Part.INCOME: "dividend jcp fii_income payout_owed",
    Part.INTEREST: "deposit redemption bond_buy bond_sell coupon loan_interest",
    Part.FEES: "fee fee_rebate custody borrow_fee",
    Part.TAX: "iof income_tax withholding darf",
}
PART_OF: dict[str, Part] = {
    EntryKind(kind): part for part, kinds in KINDS_OF.items() for kind in kinds.split()
}


def parts_of(game: Game, portfolio: Portfolio, totals: Iterable[Total]) -> dict[Part, int]:
    parts = dict.fromkeys(Part, 0)
    for part, cents in (*_moved(totals), *_held(game, portfolio)):
        parts[part] += cents
    assert sum(parts.values()) == game.worth_cents(portfolio) - portfolio.contributed_cents
    return parts


def _moved(totals: Iterable[Total]) -> Iterator[tuple[Part, int]]:
    for total in totals:
        if total.kind not in OUTSIDE_MONEY:
            yield PART_OF[total.kind], total.amount_cents + total.spread_cents
            yield Part.SPREAD, -total.spread_cents


def _held(game: Game, portfolio: Portfolio) -> Iterator[tuple[Part, int]]:
    yield Part.MARKET, sum(wealth.position_values(game, portfolio).values())
    for _, due in (*wealth.deposit_values(game, portfolio), *wealth.bond_values(game, portfolio)):
        yield Part.INTEREST, due.gross_cents
        yield Part.TAX, -due.iof_cents - due.ir_cents
        yield Part.FEES, -due.custody_cents
    for owed in portfolio.receivables:
        yield PART_OF[owed.kind], owed.gross_cents
        yield Part.TAX, -owed.tax_cents
        yield Part.FEES, -owed.custody_cents
    yield Part.TAX, -portfolio.tax.owed_cents
    yield Part.INTEREST, -portfolio.loan_interest_cents
    yield Part.FEES, -portfolio.borrow_fee_cents
