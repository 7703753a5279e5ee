"""Tax withheld from dividends, JCP and FII income. The ex-date stands for the date of credit."""

from datetime import date

from apps.engine.calendar import in_force
from apps.engine.history import Action, ActionKind, Asset, AssetKind
from apps.engine.tax.monthly import TaxBook

JCP_PERMILLE = ((date.min, 150), (date(2026, 1, 1), 175))
FII_EXEMPT_FROM, FII_PERMILLE = date(2005, 11, 22), 200
DIVIDENDS_TAXED_FROM, FREE_DIVIDENDS_CENTS, DIVIDEND_PERCENT = date(2026, 1, 1), 50_000_00, 10
BDR_PERMILLE = 150
COMPANY_LETTERS = 4  # PETR3 and PETR4 are one company.


def flat_permille(asset: Asset, action: Action) -> int | None:
    """The same for every holder. None if it depends on what each has received that month."""
    if action.kind is ActionKind.JCP:
        return in_force(JCP_PERMILLE, action.ex_date)
    if action.kind is ActionKind.FII_INCOME or asset.kind is AssetKind.FII:
        exempt = action.ex_date >= FII_EXEMPT_FROM and not action.outside_exemption
        return 0 if exempt else FII_PERMILLE
    if asset.kind is AssetKind.BDR:
        return BDR_PERMILLE
    return 0 if action.ex_date < DIVIDENDS_TAXED_FROM else None


def withhold_dividend(book: TaxBook, symbol: str, day: date, gross_cents: int) -> int:
    company = symbol[:COMPANY_LETTERS]
    if book.dividend_month != day.replace(day=1):
        book.dividend_month, book.dividends = day.replace(day=1), {}
    earlier, withheld = book.dividends.get(company, (0, 0))
    total = earlier + gross_cents
    due = total * DIVIDEND_PERCENT // 100 if total > FREE_DIVIDENDS_CENTS else 0
    book.dividends[company] = (total, due)
    return due - withheld
