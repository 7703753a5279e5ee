"""The monthly tax on exchange gains: the exemption, three pools of losses, credits and the DARF."""

from datetime import date
from functools import lru_cache
from typing import NamedTuple

import msgspec

from apps.engine.calendar import darf_due, in_force

SMALLEST_DARF_CENTS = 10_00
WAIVED_WITHHOLDING_CENTS = 1_00
FII_PERCENT = 20


class Law(NamedTuple):
    common_percent: int
    day_trade_percent: int
    exempt_sales_cents: int
    withholding_millionths: int


LAWS = (
    (date.min, Law(10, 10, 4_143_50, 0)),
    (date(2002, 1, 1), Law(20, 20, 4_143_50, 0)),
    (date(2005, 1, 1), Law(15, 20, 20_000_00, 50)),
)


@lru_cache(1024)
def law_of(month: date) -> Law:
    return in_force(LAWS, month)


class Month(msgspec.Struct, array_like=True):
    """The running totals of a month that had a sale."""

    first_day: date
    stock_sales_cents: int = 0  # Day trades included.
    ordinary_sales_cents: int = 0  # Of every class.
    stock_cents: int = 0  # The result that the exemption can spare.
    other_cents: int = 0  # ETFs, BDRs and short sales.
    day_trade_cents: int = 0
    fii_cents: int = 0
    day_trade_withholding_cents: int = 0
    withheld_cents: int = 0

    @property
    def has_exemption(self) -> bool:
        return self.stock_sales_cents <= law_of(self.first_day).exempt_sales_cents

    @property
    def is_untaxed(self) -> bool:
        """Most months are, and then valuing a portfolio needs no statement."""
        others = max(self.other_cents, self.day_trade_cents, self.fii_cents)
        return others <= 0 and (self.stock_cents <= 0 or self.has_exemption)

    @property
    def withholding_cents(self) -> int:
        """What should have been withheld so far."""
        rate = law_of(self.first_day).withholding_millionths
        on_sales = self.ordinary_sales_cents * rate // 1_000_000
        return self.day_trade_withholding_cents + on_sales * (on_sales > WAIVED_WITHHOLDING_CENTS)


class TaxBook(msgspec.Struct, omit_defaults=True):
    """What one month hands to the next. Closed months leave as notices."""

    month: Month | None = None
    common_loss_cents: int = 0
    day_trade_loss_cents: int = 0
    fii_loss_cents: int = 0
    credit_cents: int = 0
    credit_year: int = 0
    carried_cents: int = 0
    darf_cents: int = 0
    darf_due: date | None = None
    dividend_month: date | None = None
    dividends: dict[str, tuple[int, int]] = {}  # By company: gross and withheld in that month.

    @property
    def owed_cents(self) -> int:
        """With the open month as if it closed now."""
        month = self.month
        if month is None or month.is_untaxed:
            return self.darf_cents + self.carried_cents
        statement = assess(self, month)
        return self.darf_cents + statement.darf_cents + statement.carried_cents


class Pool(msgspec.Struct, frozen=True, gc=False):
    result_cents: int
    loss_used_cents: int
    percent: int
    tax_cents: int
    loss_cents: int  # Left for later months.


class Statement(msgspec.Struct, frozen=True, gc=False):
    month_date: date
    stock_sales_cents: int
    exempt_sales_cents: int
    exempt_gain_cents: int
    common: Pool
    day_trade: Pool
    fii: Pool
    tax_cents: int
    withheld_cents: int
    credit_used_cents: int
    credit_cents: int
    brought_cents: int
    carried_cents: int
    darf_cents: int
    due_date: date | None


def tax_pool(result_cents: int, loss_cents: int, percent: int) -> Pool:
    if result_cents <= 0:
        return Pool(result_cents, 0, percent, 0, loss_cents - result_cents)
    used = min(result_cents, loss_cents)
    tax = (result_cents - used) * percent // 100
    return Pool(result_cents, used, percent, tax, loss_cents - used)


def assess(book: TaxBook, month: Month) -> Statement:
    law = law_of(month.first_day)
    exempt = max(0, month.stock_cents) if month.has_exemption else 0
    ordinary = month.stock_cents - exempt + month.other_cents
    common = tax_pool(ordinary, book.common_loss_cents, law.common_percent)
    day_trade = tax_pool(month.day_trade_cents, book.day_trade_loss_cents, law.day_trade_percent)
    fii = tax_pool(month.fii_cents, book.fii_loss_cents, FII_PERCENT)
    tax = common.tax_cents + day_trade.tax_cents + fii.tax_cents
    credit = month.withheld_cents + book.credit_cents * (book.credit_year == month.first_day.year)
    used = min(tax, credit)
    payable = tax - used + book.carried_cents
    darf = payable if payable >= SMALLEST_DARF_CENTS else 0
    return Statement(
        month_date=month.first_day,
        stock_sales_cents=month.stock_sales_cents,
        exempt_sales_cents=law.exempt_sales_cents,
        exempt_gain_cents=exempt,
        common=common,
        day_trade=day_trade,
        fii=fii,
        tax_cents=tax,
        withheld_cents=month.withheld_cents,
        credit_used_cents=used,
        credit_cents=credit - used,
        brought_cents=book.carried_cents,
        carried_cents=payable - darf,
        darf_cents=darf,
        due_date=darf_due(month.first_day) if darf else None,
    )


def close(book: TaxBook, month: Month) -> Statement:
    statement = assess(book, month)
    book.month = None
    book.common_loss_cents = statement.common.loss_cents
    book.day_trade_loss_cents = statement.day_trade.loss_cents
    book.fii_loss_cents = statement.fii.loss_cents
    book.credit_cents, book.credit_year = statement.credit_cents, month.first_day.year
    book.carried_cents = statement.carried_cents
    book.darf_cents += statement.darf_cents
    book.darf_due = book.darf_due or statement.due_date
    return statement
