from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from apps.realtime.runtime import runtime


class Command(BaseCommand):
    help = "Does flows' steps, taking them from Redis. Start as many as you need."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        if settings.EMBEDDED:
            raise CommandError(
                "A runner needs REDIS_URL. Without it, `play` does the steps itself."
            )
        runtime.serve("runner", self.announce)

    def announce(self) -> None:
        self.stdout.write("The runner is ready.")
        self.stdout.flush()
