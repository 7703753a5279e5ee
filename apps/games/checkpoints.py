"""Most of a large SQLite commit is copying its log into the file, which another core can do."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from django.db import connection

MANY_ROWS = 5000
USUAL_LOG_PAGES = 1000  # SQLite's own default.

_copier = ThreadPoolExecutor(1, "checkpoint")


@contextmanager
def checkpoint_aside(rows: int) -> Iterator[None]:
    """Goes around a transaction of that many rows. It is durable in the log, copied or not."""
    if rows < MANY_ROWS or connection.vendor != "sqlite":
        yield
        return
    # The log starts over only once all of it is copied. Unwaited for, a slow disk would fill.
    _copier.submit(lambda: None).result()
    _pragma("wal_autocheckpoint=0")
    try:
        yield
    finally:
        _pragma(f"wal_autocheckpoint={USUAL_LOG_PAGES}")
    _copier.submit(_copy)


def _copy() -> None:
    with closing(connection):
        _pragma("wal_checkpoint")


def _pragma(text: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"PRAGMA {text}")
