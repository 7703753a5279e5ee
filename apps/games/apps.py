from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class GamesConfig(AppConfig):
    name = "apps.games"
    verbose_name = _("Matches")

    def ready(self) -> None:
        from apps.games import instructions  # noqa: F401  A worker must know them all.
        from apps.games.classroom import talk, turns, winning, words  # noqa: F401
        from apps.games.classroom.pages import slots as classroom_slots  # noqa: F401
        from apps.games.money import instructions as money_instructions  # noqa: F401
        from apps.games.worker import Worker
        from apps.realtime.runtime import runtime

        runtime.add_service("worker", Worker)
