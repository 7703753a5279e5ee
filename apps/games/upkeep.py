"""A match's transaction, with the care that SQLite's log and memory need around it."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext

from django.db import connection

from apps.games.database import sqlite_writer, writing

MANY_ROWS = 5000
USUAL_LOG_PAGES = 1000  # SQLite's own default.

_copier = ThreadPoolExecutor(1, "checkpoint")


@contextmanager
def committing(rows: int) -> Iterator[None]:
    is_sqlite = connection.vendor == "sqlite"
    with _copied_aside() if is_sqlite and rows >= MANY_ROWS else nullcontext(), writing():
        yield
    if is_sqlite:
        # Any other writer makes this connection's cached pages stale, and they grow with the match.
        _pragma("shrink_memory")


@contextmanager
def _copied_aside() -> Iterator[None]:
    """Most of a large commit is copying the log into the file, which another core can do.

    The commit is durable in the log, copied or not.
    """
    with sqlite_writer:
        # The log starts over only if all of it is copied as a write begins. Otherwise it grows.
        _copier.submit(_copy).result()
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
