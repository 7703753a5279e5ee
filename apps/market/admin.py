from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from apps.market.models import Market, Series


@admin.register(Market)
class MarketAdmin(admin.ModelAdmin):
    list_display = ["name", "first_day", "last_day", "survivors_only", "updated_at"]
    readonly_fields = ["first_day", "last_day", "survivors_only", "updated_at"]
    search_fields = ["name"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Market | None = None) -> bool:
        return False


@admin.register(Series)
class SeriesAdmin(admin.ModelAdmin):
    """Matches pin these, so nobody edits them."""

    list_display = ["key", "kind", "market", "first_day", "last_day", "rows"]
    list_filter = ["kind", "market"]
    list_select_related = ["market"]
    search_fields = ["key"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Series]:
        return super().get_queryset(request).exclude(kind=Series.Kind.DOSSIER).defer("data")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Series | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Series | None = None) -> bool:
        return False
