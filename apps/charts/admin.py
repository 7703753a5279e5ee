from django.contrib import admin

from apps.accounts.admin import ReadOnlyAdmin
from apps.charts.models import Desk


@admin.register(Desk)
class DeskAdmin(ReadOnlyAdmin):
    list_display = ["name", "owner", "feed"]
    list_select_related = ["owner"]
