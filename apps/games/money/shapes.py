"""What the API sends about fixed income, taxes and the shared book. A rate is a fraction."""

import datetime
from decimal import Decimal

import msgspec


class Payout(msgspec.Struct):
    cost: Decimal
    gross: Decimal
    iof: Decimal
    income_tax: Decimal
    custody: Decimal
    net: Decimal

    @property
    def charges(self) -> Decimal:
        return self.gross - self.net

    @property
    def net_gain(self) -> Decimal:
        return self.net - self.cost


class Projection(Payout):
    """If today's rates never changed."""

    end: datetime.date
    net_yearly: float
    uninsured: Decimal  # The part that would pass the FGC's limit at this bank.


class Terms(msgspec.Struct):
    product: str  # CDB, LCI, LCA, POUPANCA, or a bond: LFT, LTN, NTN-F, NTN-B, NTN-B Principal.
    name: str
    issuer: str
    indexer: str  # cdi_percent, cdi_spread, prefixed, ipca, savings or selic.
    rate: Decimal
    maturity: datetime.date | None
    liquid_from: datetime.date | None  # None: it can be redeemed or sold now.
    guarantee: str  # fgc, treasury or none.
    modelled: bool = False  # The market has no price of it, so the model gives one.


class Offer(msgspec.Struct):
    key: str
    terms: Terms
    minimum: Decimal
    price: Decimal | None  # Of one bond.
    projection: Projection


class Gap(msgspec.Struct):
    code: str
    text: str


class Shelf(msgspec.Struct):
    """The best yearly net result comes first."""

    results: list[Offer]
    cdi: Decimal | None
    selic_target: Decimal | None
    inflation: Decimal | None  # Of the last twelve months published.
    fgc_limit: Decimal  # For each bank.
    fgc_ceiling: Decimal | None  # For all banks, in four years.
    gaps: list[Gap]  # Rates that the market lacks, and what stands in for them.


class Holding(msgspec.Struct):
    id: int
    label: str  # Its name in the ledger.
    terms: Terms
    since: datetime.date
    quantity: Decimal | None  # Of bonds.
    value: Payout  # If it were redeemed or sold today.


class BondOrder(msgspec.Struct):
    id: int
    name: str
    maturity: datetime.date
    side: str
    amount: Decimal | None
    quantity: Decimal | None
    forced: bool


class Exposure(msgspec.Struct):
    issuer: str
    gross: Decimal
    uninsured: Decimal


class Holdings(msgspec.Struct):
    results: list[Holding]
    orders: list[BondOrder]  # They wait for Tesouro's next price.
    banks: list[Exposure]
    total: Payout
    investable: Decimal  # Free cash that has settled.
    settling: Decimal  # Free cash that recent sales have yet to deliver.


class Receipt(msgspec.Struct):
    id: int  # Of the deposit, or of the Tesouro order.
    status: str  # done, or waiting for Tesouro's next price.
    amount: Decimal | None


class Pool(msgspec.Struct):
    name: str  # common, day_trade or fii.
    result: Decimal
    loss_used: Decimal
    rate: Decimal
    tax: Decimal
    loss_left: Decimal


class TaxMonth(msgspec.Struct):
    month: datetime.date  # A day in it.
    open: bool
    share_sales: Decimal
    exemption_limit: Decimal
    exempt_gain: Decimal
    pools: list[Pool]
    tax: Decimal
    withheld: Decimal
    credit_used: Decimal
    credit_left: Decimal
    brought: Decimal
    carried: Decimal
    darf: Decimal
    due: datetime.date | None


class Taxes(msgspec.Struct):
    """The latest month comes first."""

    results: list[TaxMonth]
    owed: Decimal  # Already deducted from the net worth.
    darf: Decimal
    darf_due: datetime.date | None
    if_all_were_sold: Decimal
    losses: dict[str, Decimal]  # By pool, at the last month's close.
    paid: dict[str, Decimal]  # By kind of ledger entry.


class Plan(msgspec.Struct):
    """Percents of each contribution."""

    shares: dict[str, Decimal]
    offers: dict[str, Decimal]
    reason: str


class Level(msgspec.Struct):
    price: Decimal
    quantity: int
    orders: int


class Book(msgspec.Struct):
    """The best price comes first."""

    symbol: str
    price: Decimal
    bids: list[Level]
    asks: list[Level]
