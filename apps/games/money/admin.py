"""What admin shows of deposits, bonds and taxes, which are parts of each stored portfolio."""

from typing import Any

from django.contrib import admin
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _

from apps.engine.money import to_reais
from apps.games import models


class MoneyColumns:
    """For the admin of portfolios."""

    @admin.display(description=_("Fixed income"))
    def investments(self, row: models.Portfolio) -> Any:
        record = row.record
        lines = [
            (each.label, each.start, to_reais(each.principal_cents), each.terms.maturity or "–")
            for each in record.deposits
        ] + [
            (each.label, lot.bought_on, to_reais(lot.cost_cents), each.bond.maturity)
            for each in record.bonds
            for lot in each.lots
        ]
        return format_html_join("", "<div>{}: {} · R$ {} → {}</div>", lines)

    @admin.display(description=_("Invested"))
    def invested(self, row: models.Portfolio) -> object:
        deposited = sum(each.principal_cents for each in row.record.deposits)
        return to_reais(
            deposited + sum(lot.cost_cents for each in row.record.bonds for lot in each.lots)
        )

    @admin.display(description=_("Tax owed"))
    def tax_owed(self, row: models.Portfolio) -> object:
        return to_reais(row.record.tax.owed_cents)
