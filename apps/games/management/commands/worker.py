from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from apps.realtime.runtime import runtime


class Command(BaseCommand):
    help = "Runs matches for the web processes. Start as many as you need."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        if settings.EMBEDDED:
            raise CommandError("A separate worker needs REDIS_URL. `play` has one inside.")
        runtime.serve("worker", lambda: print("The worker is running.", flush=True))
