"""The bus: jobs for the runners, by name. It may lose or repeat one, so each job must cope."""

import threading
from collections import Counter, deque
from collections.abc import Callable
from typing import Any, NamedTuple

from django.conf import settings

LANE_WIDTH = 4

JOBS: dict[str, Callable[[Any], object]] = {}


class Job(NamedTuple):
    name: str  # A key of JOBS.
    argument: Any  # Anything that JSON holds.
    lane: str


class Lanes:
    """The jobs waiting in this process. Lanes take turns, and none takes all the threads."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.has_work = threading.Condition(self.lock)
        self.has_room = threading.Condition(self.lock)
        self.waiting: dict[str, deque[Job]] = {}
        self.busy: Counter[str] = Counter()
        self.size = 0
        self.is_closed = False

    def put(self, job: Job) -> None:
        with self.lock:
            self.waiting.setdefault(job.lane, deque()).append(job)
            self.size += 1
            if self.busy[job.lane] < LANE_WIDTH:
                self.has_work.notify()

    def wait_for_room(self, most: int) -> None:
        with self.lock:
            self.has_room.wait_for(lambda: self.size < most or self.is_closed)

    def take(self, done: Job | None) -> Job | None:
        """Blocks until there is one, or gives None once it is closed."""
        with self.lock:
            if done:
                self.busy -= Counter([done.lane])
            while not self.is_closed:
                if lane := self._free_lane():
                    return self._first_of(lane)
                self.has_work.wait()
        return None

    def _free_lane(self) -> str | None:
        return next((lane for lane in self.waiting if self.busy[lane] < LANE_WIDTH), None)

    def _first_of(self, lane: str) -> Job:
        jobs = self.waiting.pop(lane)
        job = jobs.popleft()
        if jobs:
            self.waiting[lane] = jobs
        self.busy[lane] += 1
        self.size -= 1
        self.has_room.notify()
        if self._free_lane():
            self.has_work.notify()
        return job

    def open(self) -> None:
        with self.lock:
            self.is_closed = False

    def close(self) -> None:
        with self.lock:
            self.is_closed, self.size = True, 0
            self.waiting.clear()
            self.has_work.notify_all()
            self.has_room.notify_all()


lanes = Lanes()


def send(job: Job) -> None:
    if settings.EMBEDDED:
        lanes.put(job)
    else:
        from apps.flows import celery_bus  # Slow to import, and embedded mode never needs it.

        celery_bus.send(job)
