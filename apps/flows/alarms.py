"""Wakes runs on time. Only for precision: a run that misses its alarm is found by its row."""

import heapq
import threading
import time

from apps.flows.bus import Job

KEPT_WITHIN_S = 120


class Alarms:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.sooner = threading.Event()
        self.heap: list[tuple[float, Job]] = []

    def would_keep(self, at: float) -> bool:
        return at <= time.time() + KEPT_WITHIN_S

    def set(self, at: float, job: Job) -> None:
        if not self.would_keep(at):
            return
        with self.lock:
            heapq.heappush(self.heap, (at, job))
            if self.heap[0][0] == at:
                self.sooner.set()

    def wait(self, at_most_s: float) -> list[Job]:
        with self.lock:
            wait_s = min(at_most_s, self.heap[0][0] - time.time()) if self.heap else at_most_s
        self.sooner.wait(max(0, wait_s))
        with self.lock:
            self.sooner.clear()
            due = []
            while self.heap and self.heap[0][0] <= time.time():
                due.append(heapq.heappop(self.heap)[1])
        return due


alarms = Alarms()
