"""One writer for each match. The epoch decides who may commit; time only decides who may try."""

import time

from django.db import connection
from django.db.models import Case, F, Q, QuerySet, When
from django.utils import timezone

from apps.games.database import writing
from apps.games.models import Match

LEASE_S = 6
OPENING_S = 8  # Loading a large match comes before its first renewal.
RENEW_S = 2
COLUMNS = (
    "status",
    "today",
    "speed",
    "end_reason",
    "error",
    "seq",
    "counters_json",
    "worths",
    "growths",
    "lease_expires",
)
FENCED_UPDATE = (
    f"UPDATE {Match._meta.db_table} SET {', '.join(f'{name} = %s' for name in COLUMNS)},"
    " wake_at = %s WHERE id = %s AND lease_epoch = %s"
)


class LeaseLost(Exception):
    """Another worker has the match, or it was deleted."""


def claim(match_id: int, owner: str) -> Match:
    now, match = time.time(), Match.objects.filter(pk=match_id)
    free = match.filter(Q(lease_expires__lt=now) | Q(lease_owner=owner))
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:  # Or a frozen worker's lock would bar the next one.
            cursor.execute(f"SET idle_in_transaction_session_timeout = '{LEASE_S - 1}s'")
    # A worker that did not hand over may have owed a frame. The gap makes clients reload.
    seq = F("seq") + Case(When(lease_owner="", then=0), default=1)
    with writing():
        epoch = F("lease_epoch") + 1
        if not free.update(
            lease_owner=owner, lease_epoch=epoch, lease_expires=now + OPENING_S, seq=seq
        ):
            raise LeaseLost
        return match.get()


def save_fenced(match: Match) -> None:
    """The first statement of each commit. It renews the lease, and locks the row to the end."""
    match.lease_expires = time.time() + LEASE_S
    match.status = str(match.status)
    values = [getattr(match, name) for name in COLUMNS]
    wake_at = connection.ops.adapt_datetimefield_value(match.wake_at)
    with connection.cursor() as cursor:
        cursor.execute(FENCED_UPDATE, [*values, wake_at, match.pk, match.lease_epoch])
        if not cursor.rowcount:
            raise LeaseLost


def release(match: Match, *, handed_over: bool) -> None:
    with writing():
        _if_still_mine(match).update(lease_owner="" if handed_over else "?", lease_expires=0)


def pause_after(match: Match, error: str) -> None:
    """Touches nothing else, since what is in memory was never committed."""
    with writing():
        _if_still_mine(match).update(error=error, wake_at=None)
        _if_still_mine(match).filter(status=Match.Status.RUNNING).update(status=Match.Status.PAUSED)


def _if_still_mine(match: Match) -> QuerySet[Match]:
    return Match.objects.filter(pk=match.pk, lease_epoch=match.lease_epoch)


def waiting_for_a_worker() -> list[int]:
    wanted = Q(status=Match.Status.RUNNING) | Q(wake_at__lte=timezone.now())
    unowned = Match.objects.filter(wanted, lease_expires__lt=time.time())
    return list(unowned.values_list("id", flat=True))


def fence_all(ahead_by: int) -> None:
    """After rows were replaced under running workers. They let go, and their clients reload."""
    Match.objects.filter(status=Match.Status.RUNNING).update(status=Match.Status.PAUSED)
    Match.objects.exclude(lease_owner="").update(wake_at=timezone.now())
    Match.objects.update(
        lease_epoch=F("lease_epoch") + ahead_by, seq=F("seq") + ahead_by, lease_expires=0
    )


def reopen_all_paused() -> None:
    """For the only worker there is, as it starts: nobody is watching yet."""
    with writing():
        Match.objects.filter(status=Match.Status.RUNNING).update(status=Match.Status.PAUSED)
        Match.objects.exclude(lease_owner="").update(lease_owner="", lease_expires=0)
