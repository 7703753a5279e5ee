from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, CommandParser

from apps.accounts import hosts, local_server
from apps.accounts.models import Token


class Command(BaseCommand):
    help = "Prints a new API token for a host, creating the host if new."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--link", action="store_true", help="a one-time sign-in link instead")

    def handle(self, *args: Any, username: str, link: bool, **options: Any) -> str:
        try:
            host = hosts.find_or_create(username)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        path_for = hosts.sign_in_path if username == hosts.OWNER else hosts.invitation_path
        return address() + path_for(host) if link else Token.issue(host)


def address() -> str:
    """Empty where it cannot be known, and the link is then only a path."""
    if settings.PUBLIC_URL or not (settings.EMBEDDED and local_server.is_running()):
        return settings.PUBLIC_URL
    server = local_server.find()
    return f"http://localhost:{server.port}" if server else ""
