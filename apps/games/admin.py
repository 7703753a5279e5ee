"""Read-only, since a match has one writer. Deleting a whole match is the exception."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from apps.accounts.admin import ReadOnlyAdmin
from apps.engine.money import to_reais
from apps.games import models
from apps.games.creation import delete_match
from apps.games.money.admin import MoneyColumns


@admin.register(models.Match)
class MatchAdmin(ReadOnlyAdmin):
    list_display = ["id", "name", "host", "market", "status", "today", "created_at"]
    list_display_links = ["id", "name"]
    list_filter = ["status"]
    list_select_related = ["host", "market"]
    search_fields = ["name", "=code", "host__username"]
    exclude = ["worths", "growths"]
    has_delete_permission = admin.ModelAdmin.has_delete_permission

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """The stock page would list every entry of the ledger."""
        return [str(each) for each in objs], {_("matches"): len(objs)}, set(), []

    def delete_model(self, request: HttpRequest, obj: models.Match) -> None:
        delete_match(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[models.Match]) -> None:
        for match in queryset:
            delete_match(match)


class PartOfMatchAdmin(ReadOnlyAdmin):
    search_fields = ["match__name", "=match__code"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        rows = super().get_queryset(request).select_related("match")
        return rows.defer("match__worths", "match__growths")


@admin.register(models.Seat)
class SeatAdmin(PartOfMatchAdmin):
    list_display = ["nickname", "match", "portfolio", "late", "bot", "removed", "joined_at"]
    search_fields = ["nickname", *PartOfMatchAdmin.search_fields]
    exclude = ["token"]


@admin.register(models.Portfolio)
class PortfolioAdmin(MoneyColumns, PartOfMatchAdmin):
    list_display = ["number", "match", "cash", "invested", "tax_owed"]
    readonly_fields = ["investments", "tax_owed"]

    @admin.display(description=_("cash"))
    def cash(self, row: models.Portfolio) -> object:
        return to_reais(row.record.cash_cents)


@admin.register(models.Order)
class OrderAdmin(PartOfMatchAdmin):
    list_display = ["number", "match", "portfolio", "summary", "status"]

    @admin.display(description=_("order"))
    def summary(self, row: models.Order) -> str:
        order = row.record
        return f"{order.placed_on} {order.type} {order.side} {order.quantity} {order.symbol}"


@admin.register(models.NoticeBundle)
class NoticeAdmin(PartOfMatchAdmin):
    """Corporate actions, forced sales and each closed month of tax."""

    list_display = ["__str__", "match", "portfolio", "codes"]

    @admin.display(description=_("kind"))
    def codes(self, row: models.NoticeBundle) -> str:
        return ", ".join(dict.fromkeys(each.code for each in row.notices))


@admin.register(models.Entry)
class EntryAdmin(PartOfMatchAdmin):
    list_display = ["number", "match", "portfolio", "date", "kind", "symbol", "amount"]
    list_filter = ["kind"]

    @admin.display(description=_("amount"))
    def amount(self, row: models.Entry) -> object:
        return to_reais(row.amount_cents)
