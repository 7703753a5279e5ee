"""A portfolio's taxes, month by month."""

from decimal import Decimal

import msgspec
from django.db.models import Sum

from apps.engine.money import to_reais
from apps.engine.records import EntryKind
from apps.engine.tax import gains
from apps.engine.tax.monthly import Pool, Statement, assess
from apps.games import notices
from apps.games.money import shapes
from apps.games.scene import Scene

POOLS = ("common", "day_trade", "fii")
TAX_KINDS = [
    str(each)
    for each in (EntryKind.DARF, EntryKind.WITHHOLDING, EntryKind.INCOME_TAX, EntryKind.IOF)
]


def pool(name: str, record: Pool) -> shapes.Pool:
    return shapes.Pool(
        name=name,
        result=to_reais(record.result_cents),
        loss_used=to_reais(record.loss_used_cents),
        rate=Decimal(record.percent).scaleb(-2),
        tax=to_reais(record.tax_cents),
        loss_left=to_reais(record.loss_cents),
    )


def month(scene: Scene, statement: Statement, *, is_open: bool = False) -> shapes.TaxMonth:
    return shapes.TaxMonth(
        month=scene.translator.date(statement.month_date),
        open=is_open,
        share_sales=to_reais(statement.stock_sales_cents),
        exemption_limit=to_reais(statement.exempt_sales_cents),
        exempt_gain=to_reais(statement.exempt_gain_cents),
        pools=[pool(name, getattr(statement, name)) for name in POOLS],
        tax=to_reais(statement.tax_cents),
        withheld=to_reais(statement.withheld_cents),
        credit_used=to_reais(statement.credit_used_cents),
        credit_left=to_reais(statement.credit_cents),
        brought=to_reais(statement.brought_cents),
        carried=to_reais(statement.carried_cents),
        darf=to_reais(statement.darf_cents),
        due=statement.due_date and scene.translator.date(statement.due_date),
    )


def closed_months(scene: Scene, number: int) -> list[Statement]:
    told = notices.with_code(scene.match, number, "tax_month")
    return [msgspec.convert(each.facts, Statement) for each in reversed(told)]


def paid(scene: Scene, number: int) -> dict[str, Decimal]:
    rows = scene.match.entries.filter(portfolio=number, kind__in=TAX_KINDS)
    totals = dict(rows.values_list("kind").annotate(Sum("amount_cents")))
    return {kind: to_reais(-totals.get(kind, 0)) for kind in TAX_KINDS}


def taxes(scene: Scene, number: int) -> shapes.Taxes:
    portfolio = scene.game.portfolios[number]
    book = portfolio.tax
    months = [month(scene, assess(book, book.month), is_open=True)] if book.month else []
    return shapes.Taxes(
        results=months + [month(scene, each) for each in closed_months(scene, number)],
        owed=to_reais(book.owed_cents),
        darf=to_reais(book.darf_cents),
        darf_due=book.darf_due and scene.translator.date(book.darf_due),
        if_all_were_sold=to_reais(gains.tax_if_all_were_sold(scene.game, portfolio)),
        losses={name: to_reais(getattr(book, f"{name}_loss_cents")) for name in POOLS},
        paid=paid(scene, number),
    )
