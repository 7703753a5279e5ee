"""A running download's row: its claim, its progress, and the host's wish to stop it."""

import threading
import time
from collections.abc import Callable
from datetime import timedelta
from enum import StrEnum

import msgspec
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy

from apps.market.models import Download

SAVE_EVERY_S = 0.5
DEAD_AFTER = timedelta(minutes=2)
MOST_PROBLEMS = 10
LABELS = {
    "list": gettext_lazy("What was most traded at the start (B3)"),
    "yahoo": gettext_lazy("Prices, dividends and splits (Yahoo)"),
    "rates": gettext_lazy("CDI, Selic, IPCA and TR (Banco Central)"),
    "bonds": gettext_lazy("Tesouro Direto prices (Tesouro Transparente)"),
    "cotahist": gettext_lazy("Official prices, delisted companies included (B3)"),
    "events": gettext_lazy("Official payouts and splits (B3)"),
}


class State(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    NEEDLESS = "needless"


class Step(msgspec.Struct):
    code: str
    state: State = State.WAITING
    done: int = 0
    total: int = 0
    item: str = ""
    received_bytes: int = 0
    problems: list[str] = []

    @property
    def label(self) -> str:
        return str(LABELS[self.code])

    @property
    def succeeded(self) -> bool:
        return self.state in (State.DONE, State.NEEDLESS)

    @property
    def megabytes(self) -> int:
        return self.received_bytes // 2**20

    def report(self, problem: str) -> None:
        self.problems = [*self.problems, problem][-MOST_PROBLEMS:]


class Stopped(Exception):
    pass


def is_running(download: Download) -> bool:
    """One whose process died stops counting when it has long been silent."""
    silence = timezone.now() - download.alive_at
    return download.status != Download.Status.ENDED and silence < DEAD_AFTER


def running() -> Download | None:
    return next(filter(is_running, Download.objects.exclude(status=Download.Status.ENDED)), None)


def steps_of(download: Download) -> list[Step]:
    return msgspec.convert(download.progress, list[Step])


class Progress:
    def __init__(
        self, download: Download, stopping: threading.Event, show: Callable[[list[Step]], object]
    ) -> None:
        self.download, self.stopping, self.show = download, stopping, show
        self.steps = steps_of(download)
        self.saved_at = 0.0

    def wait(self, seconds: float) -> None:
        """Raises `Stopped` when the host or the server says so."""
        until = time.monotonic() + seconds
        while True:
            if time.monotonic() - self.saved_at >= SAVE_EVERY_S:
                self.save()
            left = until - time.monotonic()
            if self.stopping.wait(max(0, min(left, SAVE_EVERY_S))):
                raise Stopped
            if left <= SAVE_EVERY_S:
                return

    def save(self) -> None:
        if not self._update(self._own().filter(status=Download.Status.RUNNING)):
            raise Stopped

    def end(self) -> None:
        self._update(self._own(), status=Download.Status.ENDED)

    def _own(self) -> QuerySet[Download]:
        """Empty once another process has taken the download over."""
        return Download.objects.filter(pk=self.download.pk, alive_at=self.download.alive_at)

    def _update(self, own: QuerySet[Download], **more: str) -> bool:
        download, now = self.download, timezone.now()
        self.saved_at = time.monotonic()
        self.show(self.steps)
        kept = {"fetched": download.fetched, "ready_list": download.ready_list}
        if own.update(progress=msgspec.to_builtins(self.steps), alive_at=now, **kept, **more):
            download.alive_at = now
            return True
        return False
