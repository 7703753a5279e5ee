from django.apps import AppConfig
from django.utils.translation import gettext_lazy


class MarketConfig(AppConfig):
    name = "apps.market"
    verbose_name = gettext_lazy("Markets")
