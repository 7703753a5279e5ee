from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser


class Command(BaseCommand):
    help = "One daphne process, which answers its held requests before it exits."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--bind", default="127.0.0.1", help="an IPv4 address")

    def handle(self, *args: Any, port: int, bind: str, **options: Any) -> None:
        from apps.realtime.server import WebServer

        if settings.EMBEDDED:
            raise CommandError("A separate web process needs REDIS_URL. `play` is all in one.")
        WebServer(
            bind, port, lambda at: print(f"Serving on port {at}.", flush=True), ["web"]
        ).serve()
