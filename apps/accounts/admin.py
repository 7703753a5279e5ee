from typing import Any

from django.contrib import admin
from django.contrib.admin.forms import AdminAuthenticationForm
from django.http import HttpRequest

from apps.accounts.models import Token
from apps.accounts.views import SignInForm


class AdminSignInForm(SignInForm, AdminAuthenticationForm):
    pass


admin.site.site_header = admin.site.site_title = "Pregão"
admin.site.login_form = AdminSignInForm


class ReadOnlyAdmin(admin.ModelAdmin):
    """For rows that only the product may write."""

    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Token)
class TokenAdmin(ReadOnlyAdmin):
    list_display = ["user", "use", "created_at"]
    list_select_related = ["user"]
    has_delete_permission = admin.ModelAdmin.has_delete_permission  # That revokes it.
