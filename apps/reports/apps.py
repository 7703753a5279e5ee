from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ReportsConfig(AppConfig):
    name = "apps.reports"
    verbose_name = _("Reports")

    def ready(self) -> None:
        from apps.realtime.runtime import runtime
        from apps.reports.background import Reporters
        from apps.reports.pages import across, of_a_match  # noqa: F401  They add to the menus.

        runtime.add_service("web", Reporters)
