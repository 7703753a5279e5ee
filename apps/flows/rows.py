"""The statements that every run pays for, without the ORM, which costs more than they do."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from operator import attrgetter
from typing import Any

from django.db import connection, models

from apps.flows.models import Flow, Run
from apps.games.database import insert, writing

COLUMNS = tuple(field.attname for field in Run._meta.fields)
CHANGING = ("status", "due_at", "finished_at", "state", "log", "result")
UPDATE = (
    f"UPDATE {Run._meta.db_table} SET {', '.join(f'{name} = %s' for name in CHANGING)},"
    " turn = turn + 1 WHERE id = %s AND turn = %s RETURNING reply_to"
)
_all_values, _changing_values = attrgetter(*COLUMNS), attrgetter(*CHANGING, "id", "turn")


def find[T: models.Model](model: type[T], column: str, value: str | int) -> T | None:
    """Dates and booleans come as the database has them."""
    with connection.cursor() as cursor:
        cursor.execute(_select(model, column), [value])
        row = cursor.fetchone()
    return model(*row) if row else None


def listeners(match_id: int) -> list[Flow]:
    with connection.cursor() as cursor:
        cursor.execute(f"{_select(Flow, 'match_id')} AND listens", [match_id])
        return [Flow(*row) for row in cursor.fetchall()]


def value(model: type[models.Model], column: str, id: int | None) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {column} FROM {model._meta.db_table} WHERE id = %s", [id])
        return next((row[0] for row in cursor.fetchall()), None)


@cache
def _select(model: type[models.Model], column: str) -> str:
    names = ", ".join(f'"{field.column}"' for field in model._meta.fields)
    return f"SELECT {names} FROM {model._meta.db_table} WHERE {column} = %s"


def add(*runs: Run) -> None:
    insert(Run, COLUMNS, [_all_values(run) for run in runs])


def update(run: Run) -> str | None:
    """Gives whom to reply to, or None if someone else committed this run first."""
    with connection.cursor() as cursor:
        cursor.execute(UPDATE, _changing_values(run))
        rows = cursor.fetchall()
    return rows[0][0] if rows else None


class SharedCommits:
    """Writes that arrive while one commit is on its way to the disk share the next."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.waiting: list[tuple[Callable[[], Any], Future[Any]]] = []
        self.is_committing = False

    def __call__[T](self, write: Callable[[], T]) -> T:
        """Returns once it is committed. It may run on another thread, and twice."""
        done: Future[T] = Future()
        with self.changed:
            self.waiting.append((write, done))
            self.changed.wait_for(lambda: done.done() or not self.is_committing)
            if done.done():
                return done.result()
            batch, self.waiting, self.is_committing = self.waiting, [], True
        try:
            self._commit(batch)
        finally:
            with self.changed:
                self.is_committing = False
                self.changed.notify_all()
        return done.result()

    def _commit(self, batch: list[tuple[Callable[[], Any], Future[Any]]]) -> None:
        try:
            with writing():
                results = [write() for write, _ in batch]
        except Exception as error:
            if len(batch) == 1:
                batch[0][1].set_exception(error)
            else:  # One write's failure must not be the others'.
                for each in batch:
                    self._commit([each])
        else:
            for (_, done), result in zip(batch, results, strict=True):
                done.set_result(result)


commit = SharedCommits()
