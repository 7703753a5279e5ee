"""The service that runs matches: a thread for each one that is open."""

import logging
import threading
import time
from collections.abc import Coroutine
from concurrent.futures import Future, wait
from typing import Any

import msgspec
from django.conf import settings
from django.core.management import CommandError
from django.db import Error as DatabaseError
from django.db import close_old_connections
from filelock import Timeout
from prometheus_client import Gauge

from apps.accounts.local_server import home_lock
from apps.games import leases, receipts
from apps.games.envelopes import MESSAGE_TYPE, WORKERS, Envelope
from apps.games.loop import MatchLoop
from apps.realtime.inbox import Message, inbox
from apps.realtime.metrics import QUEUE_DEPTH
from apps.realtime.runtime import runtime

logger = logging.getLogger(__name__)

MAX_OPEN_MATCHES = 500
SWEEP_S = 1
TIDY_S = 3600
STOP_S = 10
OPEN_MATCHES = Gauge("pregao_open_matches", "Matches in this worker's memory")


class HomeInUse(CommandError):
    def __init__(self) -> None:
        super().__init__(f"Pregão is already running on {settings.HOME}.")


class Worker:
    def __init__(self) -> None:
        self.lock = threading.Lock()  # DANGER: the event loop takes it too. Hold it briefly.
        self.loops: dict[int, MatchLoop] = {}
        self.threads: set[Future[None]] = set()
        self.stopping = threading.Event()
        self.home_lock = home_lock()

    def start(self) -> None:
        if settings.EMBEDDED:
            try:
                self.home_lock.acquire(blocking=False)
            except Timeout:
                raise HomeInUse from None
            leases.reopen_all_paused()
        inbox.listen(MESSAGE_TYPE, self.hear)
        inbox.join(WORKERS)
        runtime.warm["matches"] = lambda: all(each.opened for each in list(self.loops.values()))
        OPEN_MATCHES.set_function(lambda: len(self.loops))
        QUEUE_DEPTH.labels("instructions").set_function(self.count_waiting)
        self.threads.add(runtime.spawn(self.sweep, "sweeper"))

    def stop(self) -> None:
        with self.lock:
            self.stopping.set()
            for loop in self.loops.values():
                loop.suspend()
            threads = list(self.threads)
        if wait(threads, STOP_S).not_done:
            logger.error("A match did not close its day in time")
        elif settings.EMBEDDED:
            leases.reopen_all_paused()
            self.home_lock.release()

    def count_waiting(self) -> int:
        return sum(len(loop.mailbox) for loop in list(self.loops.values()))

    def hear(self, message: Message) -> Coroutine[Any, Any, None] | None:
        """DANGER: runs on the event loop."""
        envelope = msgspec.convert(message, Envelope)
        refusal = self.deliver(envelope.match, envelope)
        return inbox.send(envelope.refuse(refusal)) if refusal else None

    def deliver(self, match_id: int, *envelopes: Envelope) -> str:
        """Opens the match if need be. Returns the code of a refusal if there is no room."""
        with self.lock:
            is_full = match_id not in self.loops and len(self.loops) >= MAX_OPEN_MATCHES
            if is_full or self.stopping.is_set():
                return "unavailable" if settings.EMBEDDED else ""  # Another worker may take it.
            if (loop := self.loops.get(match_id)) is None:
                loop = self.loops[match_id] = MatchLoop(match_id)
                thread = runtime.spawn(lambda: self.run(loop), f"match-{match_id}")
                self.threads = {each for each in self.threads if not each.done()} | {thread}
            return max([loop.mailbox.put(each) for each in envelopes], default="")

    def run(self, loop: MatchLoop) -> None:
        if not settings.EMBEDDED:
            self.stopping.wait(len(self.loops) / 1000)  # The least busy worker asks first.
        try:
            loop.run()
        finally:
            with self.lock:
                del self.loops[loop.match_id]
            if came_meanwhile := loop.mailbox.take():
                self.deliver(loop.match_id, *came_meanwhile)

    def sweep(self) -> None:
        """Opens what should be running but has no worker, as when another has died."""
        tidy_at = time.monotonic() + SWEEP_S * 60
        while not self.stopping.wait(SWEEP_S):
            try:
                for match_id in leases.waiting_for_a_worker():
                    self.deliver(match_id)
                if time.monotonic() > tidy_at:
                    tidy_at += TIDY_S
                    receipts.forget_the_old()
            except DatabaseError as error:
                logger.warning("The database does not answer: %s", error)
                close_old_connections()
