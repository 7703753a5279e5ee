"""The engine's state, and what it reports. All of it is stored as it stands here."""

import datetime
from datetime import date
from enum import StrEnum
from typing import Any

import msgspec

from apps.engine.fixed_income.deposits import Deposit
from apps.engine.fixed_income.holdings import BondOrder, Holding
from apps.engine.tax.monthly import TaxBook

UNSTAMPED = -1  # A time that the clock has yet to tell.


class Refusal(Exception):
    """A player's mistake. It changed nothing, and is worded at display time."""

    def __init__(self, code: str, **facts: Any) -> None:
        super().__init__(code)
        self.code = code
        self.facts = facts


class Side(StrEnum):
    BUY = "buy"
    SELL = "sell"


class OrderType(StrEnum):
    MARKET = "market"
    LIMIT = "limit"
    STOP = "stop"
    STOP_LIMIT = "stop_limit"
    TRAILING_STOP = "trailing_stop"
    OCO = "oco"  # A limit and a stop for the same shares: one cancels the other.


class Origin(StrEnum):
    PLAYER = ""
    BRACKET = "bracket"
    REBALANCE = "rebalance"
    PLAN = "plan"
    DEBT = "debt"
    MARGIN = "margin"


class OrderStatus(StrEnum):
    OPEN = "open"
    FILLED = "filled"
    CANCELLED = "cancelled"


class Ticket(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a player asks for."""

    symbol: str
    side: Side
    quantity: int
    type: OrderType = OrderType.MARKET
    limit_micros: int = 0
    stop_micros: int = 0
    reason: str = ""
    amount_cents: int = 0  # In place of a quantity.
    trail_bp: int = 0  # A trailing stop's distance from the best price, in basis points.
    expires_on: date | None = None  # The last day whose bar it meets.
    take_profit_micros: int = 0
    stop_loss_micros: int = 0


class Order(msgspec.Struct, omit_defaults=True):
    id: int
    portfolio: int
    placed_on: date
    symbol: str
    side: Side
    quantity: int
    type: OrderType = OrderType.MARKET
    limit_micros: int = 0
    stop_micros: int = 0
    reason: str = ""
    author: int | None = None  # The seat that sent it.
    status: OrderStatus = OrderStatus.OPEN
    triggered: bool = False
    filled_quantity: int = 0
    filled_micros: int = 0  # Sum of quantity times price.
    fee_cents: int = 0
    reserved_cents: int = 0
    closed_on: date | None = None
    cancelled_because: str = ""
    trail_bp: int = 0
    expires_on: date | None = None
    take_profit_micros: int = 0
    stop_loss_micros: int = 0
    exit_order: int = 0  # The order that holds this one's bracket.
    origin: Origin = Origin.PLAYER
    # In a live match: when it was placed, and when its cancellation was asked for.
    placed_ms: int = 0
    cancel_ms: int = 0

    @property
    def remaining(self) -> int:
        return self.quantity - self.filled_quantity

    @property
    def cap_micros(self) -> int:
        """The worst price that it takes, or zero for any. An OCO's limit never binds its stop."""
        return 0 if self.type is OrderType.OCO else self.limit_micros

    def accepts(self, price_micros: int) -> bool:
        if not self.limit_micros or self.type is OrderType.OCO:
            return True
        if self.side is Side.BUY:
            return price_micros <= self.limit_micros
        return price_micros >= self.limit_micros


class Position(msgspec.Struct, array_like=True):
    """Both are negative in a short position."""

    quantity: int = 0
    cost_cents: int = 0  # Fees included. An average would have to be rounded.


class Trade(msgspec.Struct, array_like=True, gc=False):
    quantity: int
    value_cents: int
    fee_cents: int
    paired: int = 0  # Shares that became a day trade.


class DayBook(msgspec.Struct, array_like=True):
    """A symbol's trades of the day that are still ordinary, all on one side, and their totals."""

    opening_quantity: int
    opening_cost_cents: int
    buying: bool
    unpaired: list[Trade]
    result_cents: int = 0
    sales_cents: int = 0


class Activity(msgspec.Struct, omit_defaults=True):
    """What a portfolio did on one day."""

    day: date | None = None
    orders: int = 0
    traded: dict[str, int] = {}  # Shares, bought and sold alike.
    books: dict[str, DayBook] = {}
    day_trade_cents: int = 0


class Receivable(msgspec.Struct, frozen=True, array_like=True, gc=False):
    due: date
    kind: EntryKind
    symbol: str
    gross_cents: int
    tax_cents: int
    quantity: int = 0
    price_micros: int = 0
    custody_cents: int = 0

    @property
    def net_cents(self) -> int:
        return self.gross_cents - self.tax_cents - self.custody_cents


class Plan(msgspec.Struct, frozen=True, omit_defaults=True):
    """Where each contribution goes, in basis points: by symbol, and by key of an offer."""

    shares: dict[str, int] = {}
    offers: dict[str, int] = {}
    reason: str = ""


class Portfolio(msgspec.Struct, omit_defaults=True):
    number: int
    opened_on: date
    cash_cents: int = 0  # Reserved cash included.
    contributed_cents: int = 0
    positions: dict[str, Position] = {}
    activity: Activity = msgspec.field(default_factory=Activity)
    # Time-weighted growth up to the last contribution, and the wealth just after it.
    base_growth: float = 1.0
    base_cents: int = 0
    unsettled: list[tuple[date, int]] = []  # The net cash of recent trades, by day of settlement.
    receivables: list[Receivable] = []
    tax: TaxBook = msgspec.field(default_factory=TaxBook)
    deposits: list[Deposit] = []
    bonds: list[Holding] = []
    bond_orders: list[BondOrder] = []
    last_holding: int = 0  # The last id given to any of those three.
    loan_interest_cents: int = 0  # Accrued this month, like the next.
    borrow_fee_cents: int = 0
    plan: Plan | None = None

    @property
    def receivable_cents(self) -> int:
        cents = 0
        for owed in self.receivables:
            cents += owed.net_cents
        return cents

    @property
    def owed_cents(self) -> int:
        return self.tax.owed_cents + self.loan_interest_cents + self.borrow_fee_cents


class EntryKind(StrEnum):
    STARTING_CASH = "starting_cash"
    CONTRIBUTION = "contribution"
    BUY = "buy"
    SELL = "sell"
    FEE = "fee"
    FEE_REBATE = "fee_rebate"
    DIVIDEND = "dividend"
    JCP = "jcp"
    FII_INCOME = "fii_income"
    PAYOUT_OWED = "payout_owed"
    # The quantity of these three is the change in shares.
    SPLIT = "split"
    BONUS = "bonus"
    DELISTING = "delisting"
    FRACTION = "fraction"
    RENAME = "rename"
    DEPOSIT = "deposit"
    REDEMPTION = "redemption"
    BOND_BUY = "bond_buy"
    BOND_SELL = "bond_sell"
    COUPON = "coupon"
    CUSTODY = "custody"
    IOF = "iof"
    INCOME_TAX = "income_tax"  # Final, and taken at source.
    WITHHOLDING = "withholding"  # An advance on the DARF.
    DARF = "darf"
    LOAN_INTEREST = "loan_interest"
    BORROW_FEE = "borrow_fee"


class Entry(msgspec.Struct, frozen=True, gc=False):
    """One movement of cash. A portfolio's entries sum to its cash."""

    number: int
    portfolio: int
    date: datetime.date
    kind: EntryKind
    amount_cents: int
    symbol: str = ""
    quantity: int = 0
    price_micros: int = 0
    order: int = 0
    spread_cents: int = 0  # The part of a trade's amount that spread and impact took.


class _Notice(msgspec.Struct, frozen=True, array_like=True, gc=False):
    number: int
    portfolio: int
    date: datetime.date
    code: str


class PlainNotice(_Notice, frozen=True, tag=0):
    facts: dict[str, Any]


class PayoutNotice(_Notice, frozen=True, tag=1):
    """The commonest by far: one for each holder. A dictionary would double what each costs."""

    symbol: str
    net_cents: int
    pay_date: datetime.date

    @property
    def facts(self) -> dict[str, Any]:
        return {"symbol": self.symbol, "net_cents": self.net_cents, "pay_date": self.pay_date}


type Notice = PlainNotice | PayoutNotice  # What happened to a portfolio without its asking.


class DayClose(msgspec.Struct, frozen=True):
    """Every portfolio's net worth (int64 centavos) and growth (float64), packed by number."""

    date: datetime.date
    worths: bytes
    growths: bytes


class Changes(msgspec.Struct):
    """All that happened since the last commit."""

    portfolios: set[int] = set()
    holdings: set[int] = set()  # Those of the portfolios in which more than balances changed.
    orders: dict[int, Order] = {}
    entries: list[Entry] = []
    notices: list[Notice] = []
    closes: list[DayClose] = []


class Counters(msgspec.Struct):
    """The last number given to each kind of record, and all else that a whole match keeps."""

    orders: int = 0
    entries: int = 0
    notices: int = 0
    displacement: dict[str, int] = {}  # Of a shared market's prices, in millionths.
