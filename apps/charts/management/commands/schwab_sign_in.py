from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.utils import timezone

from apps.market.feeds import schwab
from apps.market.feeds.base import FeedError

SET_UP = "Set PREGAO_SCHWAB_APP_KEY, _APP_SECRET and _CALLBACK to those of your Schwab app."
REFUSED = "Schwab did not take that address. It lasts only 30 seconds: try again."


class Command(BaseCommand):
    help = (
        "Signs the Schwab feed in for a week. Run it where the feed runs, which need not restart."
    )
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.SCHWAB_APP_KEY:
            raise CommandError(SET_UP)
        self.stdout.write(f"Open this and sign in:\n\n  {schwab.sign_in_address()}\n")
        landed_on = input("Your browser ends on a page that does not load. Paste its address: ")
        try:
            ends = schwab.sign_in(landed_on.strip())
        except FeedError as error:
            raise CommandError(SET_UP if error.code == "credentials" else REFUSED) from None
        self.stdout.write(f"Signed in until {timezone.localtime(ends):%Y-%m-%d %H:%M}.")
