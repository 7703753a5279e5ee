from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class FlowsConfig(AppConfig):
    name = "apps.flows"
    verbose_name = _("Flows")

    def ready(self) -> None:
        from apps.charts.signals import alert_fired
        from apps.flows import match_events, triggers  # noqa: F401
        from apps.flows.bots import wiring  # noqa: F401
        from apps.flows.pages import slots  # noqa: F401
        from apps.flows.runner import Runner
        from apps.realtime.runtime import runtime

        runtime.add_service("runner", Runner)
        alert_fired.connect(triggers.on_alert)
