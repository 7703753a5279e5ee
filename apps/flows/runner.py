"""The service that does the bus's jobs: in the embedded server, and in `manage.py runner`."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db import close_old_connections

from apps.flows import bus, housekeeping, orchestrator
from apps.flows.alarms import alarms
from apps.flows.turn import take_turn
from apps.realtime.health import is_outage
from apps.realtime.runtime import runtime

logger = logging.getLogger(__name__)

THREADS = 12
ROUND_S = 1
FORGET_EVERY_S = 120
FORGET = "forget"

bus.JOBS[orchestrator.TURN] = take_turn
bus.JOBS[FORGET] = housekeeping.forget_old_runs


class Runner:
    def start(self) -> None:
        self.stopping = threading.Event()
        bus.lanes.open()
        self.threads = [runtime.spawn(self._work, "runner") for _ in range(THREADS)]
        self.threads.append(runtime.spawn(self._keep_time, "flow-clock"))
        if not settings.EMBEDDED:
            from apps.flows.celery_bus import Consumer

            self.consumer = Consumer()

    def stop(self) -> None:
        """Steps under way finish. The runs that still wait are in their rows."""
        self.stopping.set()
        alarms.sooner.set()
        bus.lanes.close()
        if not settings.EMBEDDED:
            self.consumer.stop()
        for thread in self.threads:
            thread.result()

    def _work(self) -> None:
        job = None
        while job := bus.lanes.take(done=job):
            _guarded(_do, job)

    def _keep_time(self) -> None:
        next_round, next_forgetting = time.monotonic() + ROUND_S, time.monotonic() + FORGET_EVERY_S
        while not self.stopping.is_set():
            for job in alarms.wait(next_round - time.monotonic()):
                bus.send(job)
            if time.monotonic() >= next_round:
                _guarded(housekeeping.resend_overdue, time.time())
                _guarded(housekeeping.fire_schedules, time.time())
                next_round = time.monotonic() + ROUND_S
            if time.monotonic() >= next_forgetting:
                bus.lanes.put(bus.Job(FORGET, time.time(), FORGET))
                next_forgetting = time.monotonic() + FORGET_EVERY_S


def _do(job: bus.Job) -> None:
    bus.JOBS[job.name](job.argument)


def _guarded(work: Callable[[Any], object], argument: Any) -> None:
    try:
        work(argument)
    except Exception as error:
        said = ("A runner failed in %s(%r): %r", work.__name__, argument, error)
        logger.warning(*said, exc_info=not is_outage(error))
        close_old_connections()
