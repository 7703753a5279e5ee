"""Idempotency: a key's first outcome is committed with its effects, and answers each retry."""

import hashlib
import time

from django.db import connection

from apps.games.database import insert, writing
from apps.games.envelopes import Envelope, Outcome
from apps.games.models import Receipt

KEPT_S = 7 * 24 * 3600
AT_ONCE = 200
FIND = (
    f'SELECT fingerprint, outcome FROM {Receipt._meta.db_table} WHERE match_id = %s AND "key" = %s'
)


def fingerprint(envelope: Envelope) -> str:
    return hashlib.blake2b(envelope.name.encode() + envelope.body, digest_size=16).hexdigest()


def find(envelope: Envelope) -> Outcome | None:
    with connection.cursor() as cursor:
        cursor.execute(FIND, [envelope.match, envelope.key])
        found = cursor.fetchone()
    if found is None:
        return None
    return Outcome.read(found[1]) if found[0] == fingerprint(envelope) else key_reused()


def key_reused() -> Outcome:
    return Outcome(b"{}", "idempotency_key_reused")


def save(done: list[tuple[Envelope, Outcome]]) -> None:
    now = time.time()
    rows = [
        (each.match, each.key, fingerprint(each), bytes(outcome), now) for each, outcome in done
    ]
    columns = ("match_id", "key", "fingerprint", "outcome", "stored_at")
    insert(Receipt, columns, rows, unique=columns[:2])  # A step's is stored again as it ends.


def forget_the_old() -> None:
    """A few at a time, and by id, which rises with age: no order waits for a scan of the table."""
    cutoff, oldest = time.time() - KEPT_S, Receipt.objects.order_by("id")
    while ids := [id for id, at in oldest.values_list("id", "stored_at")[:AT_ONCE] if at < cutoff]:
        with writing():
            Receipt.objects.filter(id__in=ids).delete()
