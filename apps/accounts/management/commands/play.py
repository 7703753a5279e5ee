import errno
import socket
import webbrowser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from apps.accounts import addresses, hosts, local_server

DEFAULT_PORT = 8000


class Command(BaseCommand):
    help = "Serves Pregão, with the worker inside, and opens the browser signed in."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, help=f"default: {DEFAULT_PORT}, or any free one")
        parser.add_argument("--lan", action="store_true", help="let this network's phones in")
        parser.add_argument("--no-browser", action="store_true")

    def handle(self, *args: Any, port: int | None, lan: bool, no_browser: bool, **_: Any) -> None:
        from apps.realtime.runtime import ALL_ROLES
        from apps.realtime.server import WebServer

        on_lan = addresses.lan_addresses() if lan else []
        if lan and not on_lan:
            raise CommandError("This computer is on no network, so --lan has nothing to share on.")
        if port is None:
            port = DEFAULT_PORT if is_free(DEFAULT_PORT) else 0
        if not 0 <= port < 2**16:
            raise CommandError("--port must be between 0 and 65535.")

        def ready(port: int) -> None:
            local_server.publish(port)
            link = f"http://localhost:{port}{hosts.sign_in_path(hosts.find_or_create(hosts.OWNER))}"
            if lan:
                addresses.share_on_lan(on_lan, port)
                self.stdout.write(f"Phones on this network reach it at {settings.PUBLIC_URL}")
            self.stdout.write(f"Pregão is running. Sign in with this one-time link:\n{link}")
            self.stdout.flush()
            if not no_browser:
                webbrowser.open(link)

        WebServer("0.0.0.0" if lan else "127.0.0.1", port, ready, ALL_ROLES).serve()


def is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        return error.errno not in (errno.EADDRINUSE, errno.EACCES)
    return True
