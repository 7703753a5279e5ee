"""The bus: jobs for the runners, by name. It may lose or repeat one, so each job must cope."""

import threading
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from django.conf import settings

# How many of a runner's threads each may take at once.
WIDTHS = {"flow": 4, "seat": 2, "host": 8, "backtest": 4, "sweep": 1, "forget": 1}

JOBS: dict[str, Callable[[Any], object]] = {}

type Lane = tuple[str, str]


class Job(NamedTuple):
    name: str  # A key of JOBS.
    argument: str | float
    lane: str  # A key of WIDTHS, and perhaps a number: "flow 7".
    owner: str = ""  # Likewise, if its lane shares a width with others: "seat 3".


class Lanes:
    """The jobs waiting in this process. Lanes take turns, and nobody takes all the threads."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.has_work = threading.Condition(self.lock)
        self.has_room = threading.Condition(self.lock)
        # By lane and owner. A job that is sent again while it waits keeps its one place.
        self.waiting: dict[Lane, OrderedDict[Job, None]] = defaultdict(OrderedDict)
        self.busy: Counter[str] = Counter()
        self.is_closed = False

    def put(self, job: Job) -> None:
        with self.lock:
            self.waiting[lane := (job.lane, job.owner)][job] = None
            if self._is_free(lane):
                self.has_work.notify()

    def wait_for_room(self, most: int) -> None:
        """A full lane's jobs do not count, or they would keep everyone else's from arriving."""
        with self.lock:
            self.has_room.wait_for(
                lambda: sum(len(self.waiting[lane]) for lane in self._free_lanes()) < most
            )

    def take(self, done: Job | None) -> Job | None:
        """Blocks until there is one, or gives None once it is closed."""
        with self.lock:
            if done:
                self.busy -= Counter([done.lane, done.owner])
            while not self.is_closed:
                if lane := next(self._free_lanes(), None):
                    return self._first_of(lane)
                self.has_work.wait()
        return None

    def _is_free(self, lane: Lane) -> bool:
        return all(self.busy[name] < WIDTHS[name.partition(" ")[0]] for name in lane if name)

    def _free_lanes(self) -> Iterator[Lane]:
        return filter(self._is_free, () if self.is_closed else self.waiting)

    def _first_of(self, lane: Lane) -> Job:
        jobs = self.waiting.pop(lane)
        job, _ = jobs.popitem(last=False)
        if jobs:
            self.waiting[lane] = jobs
        for name in lane:
            self.busy[name] += 1
        self.has_room.notify()
        if any(self._free_lanes()):
            self.has_work.notify()
        return job

    def open(self) -> None:
        with self.lock:
            self.is_closed = False

    def close(self) -> None:
        with self.lock:
            self.is_closed = True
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
