import os
import time
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db.models import Max

from apps.accounts import local_server
from apps.games import leases
from apps.games.models import Match
from apps.market.models import Series
from project import backups
from project.secret import store_secret

FAR_AHEAD = 1_000_000  # Of any epoch or frame that a worker reaches while the rows are copied.
NEW_KEY = (
    "The backup's secret key is now in this home's secret.key. Restart every process with it: "
    "for a cluster, send it SIGHUP."
)


class Command(BaseCommand):
    help = "Puts a backup into this home's database, SQLite or PostgreSQL. Matches open paused."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path)
        parser.add_argument("--replace", action="store_true", help="even if there is data here")

    def handle(self, *args: Any, path: Path, replace: bool, **options: Any) -> str:
        key = backups.secret_key_in(path)
        if key != settings.SECRET_KEY:
            require_key_can_change()
        if User.objects.exists() or Series.objects.exists():
            if not replace:
                raise CommandError("This database has data. With --replace it is backed up first.")
            self.stdout.write(
                f"What was here is in {backups.back_up(backups.default_path('replaced'))}"
            )
        highest = Match.objects.aggregate(
            epoch=Max("lease_epoch", default=0), seq=Max("seq", default=0)
        )
        backups.restore(path, lambda: leases.fence_all(max(highest.values()) + FAR_AHEAD))
        if key != settings.SECRET_KEY:
            store_secret(settings.HOME, key)
            if not settings.EMBEDDED:  # Idle processes hold no lease, so they cannot be seen.
                self.stdout.write(NEW_KEY)
        return f"Restored. Matches: {Match.objects.count()}."


def require_key_can_change() -> None:
    if os.environ.get("PREGAO_SECRET_KEY"):
        raise CommandError(
            "The backup has another secret key, which its flows' secrets need. Unset "
            "PREGAO_SECRET_KEY to restore it, then take the key from secret.key in the home."
        )
    if local_server.is_running() or Match.objects.filter(lease_expires__gt=time.time()).exists():
        raise CommandError("The backup is of another home. Stop this server before restoring it.")
