from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class AccountsConfig(AppConfig):
    name = "apps.accounts"
    verbose_name = _("Hosts")

    def ready(self) -> None:
        from apps.accounts.ntfy import Sender
        from apps.accounts.public_link import public_link
        from apps.realtime.runtime import runtime

        runtime.add_service("worker", Sender)
        runtime.add_service("web", lambda: public_link)
