"""A backtest's life: made by a view, played by a runner, and watched through its row."""

import itertools
import logging
import threading
import time
from typing import Any

import msgspec
from django.db import Error as DatabaseError
from django.db import close_old_connections
from django.db.models import QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

from apps.accounts.api import Problem
from apps.flows import bus
from apps.flows.bots import rehearsal, shapes
from apps.flows.bots.models import Backtest, Variant
from apps.flows.bots.script import Program
from apps.games import leases, store
from apps.games.creation import delete_match
from apps.games.database import writing
from apps.games.instructions import take_seat
from apps.games.markets import market_of
from apps.games.models import MAX_NICKNAME, Match
from apps.games.running import RunningMatch
from apps.realtime.runtime import runtime

logger = logging.getLogger(__name__)

Status = Backtest.Status

SINGLE, SWEEP = "backtest", "sweep"
MAX_UNFINISHED = 2  # For each owner, like the next.
KEPT = 30
RUNNERS_FOR_A_SWEEP = 4
BEAT_S = 0.3
SILENT_S = 30  # After this long without a sign of life, the work is given out again.


class Interrupted(Exception):
    """It was cancelled or deleted, or this process is stopping."""


def require_room(own: QuerySet[Backtest]) -> None:
    if own.filter(status__in=Backtest.UNFINISHED).count() >= MAX_UNFINISHED:
        detail = _("You already have %d backtests under way. Wait for one, or cancel it.")
        raise Problem("too_many_backtests", detail % MAX_UNFINISHED)


def submit(row: Backtest, own: QuerySet[Backtest], sweep: dict[str, list[Any]]) -> None:
    choices = itertools.product(*sweep.values()) if sweep else ()
    params = [store.to_json(dict(zip(sweep, each, strict=True))) for each in choices]
    row.heard_at = time.time()
    with writing():
        row.save()
        Variant.objects.bulk_create(Variant(backtest=row, params=each) for each in params)
    for old in own.select_related("match").order_by("-id")[KEPT:]:
        delete(old)
    give_out(row)


def give_out(row: Backtest) -> None:
    name, copies = (SWEEP, RUNNERS_FOR_A_SWEEP) if row.held_out_from else (SINGLE, 1)
    for _copy in range(copies):
        bus.send(bus.Job(name, row.pk, name))


def unfinished(backtest_id: int) -> QuerySet[Backtest]:
    return Backtest.objects.filter(pk=backtest_id, status__in=Backtest.UNFINISHED)


def update(backtest_id: int, **values: Any) -> bool:
    """Only while it is unfinished."""
    with writing():
        return bool(unfinished(backtest_id).update(heard_at=time.time(), **values))


def delete(row: Backtest) -> None:
    if row.match.listed:
        with writing():
            row.delete()
    else:
        delete_match(row.match)


def program_of(row: Backtest) -> Program:
    return msgspec.json.decode(row.program, type=Program)


def play(backtest_id: int) -> None:
    """The bus's job for a backtest that is no sweep."""
    waiting = Backtest.objects.filter(pk=backtest_id, status=Status.QUEUED)
    with writing():
        if not waiting.update(status=Status.RUNNING, heard_at=time.time()):
            return
        row = Backtest.objects.select_related("match").get(pk=backtest_id)
    try:
        with translation.override(program_of(row).language):
            _play(row)
    except Interrupted, leases.LeaseLost:
        pass
    except Exception:
        update(row.pk, status=Status.FAILED)
        raise


def _play(row: Backtest) -> None:
    stored = None if row.match.listed else _opened(row)
    stage = stored or rehearsal.Scratch(row.match, market_of(row.match), row.start, row.end)
    beat_at = time.monotonic() + BEAT_S

    def each_day(progress: float) -> None:
        nonlocal beat_at
        if time.monotonic() >= beat_at:
            if runtime.stopping.is_set() or not update(row.pk, progress=progress):
                raise Interrupted
            beat_at = time.monotonic() + BEAT_S

    memory = rehearsal.rehearse(stage, program_of(row), each_day)
    report = rehearsal.report(stage.scene, memory)
    _finish(row, report, stored)


def _opened(row: Backtest) -> RunningMatch:
    """A host's backtest becomes a stored match, in one commit at its end, to have a debrief."""
    with writing():
        Match.objects.filter(pk=row.match_id).update(lease_expires=0)  # An earlier try's.
    match = RunningMatch(leases.claim(row.match_id, SINGLE), hooks=())
    take_seat(match, row.name[:MAX_NICKNAME], bot=True)
    match.start()
    return match


def _finish(row: Backtest, report: shapes.Report, match: RunningMatch | None) -> None:
    def close() -> None:
        status = Status.FAILED if report.error else Status.DONE
        if not update(row.pk, status=status, progress=1, report=store.to_json(report)):
            raise Interrupted

    if match is None or report.error:
        close()
    else:
        match.write(close)
        match.finish()
        match.commit()
    if match:
        leases.release(match.row, handed_over=True)


class Watchman:
    """The bus may lose a job, and a runner may die with one."""

    def start(self) -> None:
        self.stopping = threading.Event()
        self.thread = runtime.spawn(self._watch, "backtests")

    def stop(self) -> None:
        self.stopping.set()
        self.thread.result()

    def _watch(self) -> None:
        while not self.stopping.wait(SILENT_S / 3):
            try:
                give_out_the_silent(time.time())
            except DatabaseError as error:
                logger.warning("The database does not answer: %s", error)
                close_old_connections()


def give_out_the_silent(now: float) -> None:
    silent = Backtest.objects.filter(status__in=Backtest.UNFINISHED, heard_at__lt=now - SILENT_S)
    for row in silent.defer("program", "report"):
        with writing():
            is_mine = silent.filter(pk=row.pk).update(status=Status.QUEUED, heard_at=now)
        if is_mine:
            give_out(row)
