from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ChartsConfig(AppConfig):
    name = "apps.charts"
    verbose_name = _("Chart desks")

    def ready(self) -> None:
        from apps.charts import boards  # noqa: F401
        from apps.charts.live import hook  # noqa: F401  It brings the charts' hook too.
        from apps.charts.stream.service import Streams, Warmth
        from apps.realtime.runtime import runtime

        runtime.add_service("stream", Streams)
        runtime.add_service("web", Warmth)
