from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from apps.realtime.runtime import runtime


class Command(BaseCommand):
    help = "Runs the live feeds. Start as many as you like: one owns each feed, and the rest wait."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        if settings.EMBEDDED:
            raise CommandError("A separate stream needs REDIS_URL. `play` has one inside.")
        runtime.serve("stream", lambda: print("The stream is running.", flush=True))
