from django.contrib import admin

from apps.accounts.admin import ReadOnlyAdmin
from apps.flows.models import Flow


@admin.register(Flow)
class FlowAdmin(ReadOnlyAdmin):
    list_display = ["slug", "host", "seat", "match", "version", "saved_at"]
    exclude = ["document"]
    list_select_related = ["host", "seat", "match"]
    search_fields = ["slug"]
    has_delete_permission = admin.ModelAdmin.has_delete_permission
