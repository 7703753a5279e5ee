"""One match's thread: instructions and days in one order, and the one way out."""

import logging
import math
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from django.db import Error as DatabaseError
from django.db import close_old_connections
from django.utils import timezone
from prometheus_client import Histogram

from apps.games import leases
from apps.games.batch import Batch, InstructionFailed
from apps.games.database import is_disk_nearly_full
from apps.games.envelopes import Envelope
from apps.games.frames import FRAME_S, announce_ending
from apps.games.hooks import HOOKS, DayHook
from apps.games.mailbox import Mailbox
from apps.games.models import Match
from apps.games.running import RunningMatch
from apps.realtime.health import is_disk_full, is_outage
from apps.realtime.inbox import inbox

logger = logging.getLogger(__name__)

IDLE_S = 300  # A paused match that nobody uses leaves memory after this long.
MOST_IN_A_BATCH = 500
LONGEST_BATCH_S = 0.75
LONGEST_LAG_S = 2
BUCKETS_S = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3)
TICK_SECONDS = Histogram("pregao_tick_seconds", "One day of one match", buckets=BUCKETS_S)
COMMIT_SECONDS = Histogram("pregao_commit_seconds", "A commit and its frame", buckets=BUCKETS_S)


class MatchLoop:
    def __init__(
        self,
        match_id: int,
        hooks: Sequence[Callable[[RunningMatch], DayHook]] = HOOKS,
        idle_s: float = IDLE_S,
    ) -> None:
        self.match_id = match_id
        self.hooks = hooks
        self.idle_s = idle_s
        self.mailbox = Mailbox()
        self.suspending = threading.Event()
        self.opened = False
        self.commit_s = 0.0
        self.row: Match | None = None
        self.batch: Batch | None = None
        self.taken: list[Envelope] = []
        self.busy_at = self.played_at = self.rested_at = time.monotonic()

    def suspend(self) -> None:
        """From any thread. It only signals."""
        self.suspending.set()
        self.mailbox.wake.set()

    def run(self) -> None:
        failure: Exception | None = None
        try:
            self.row = leases.claim(self.match_id, inbox.name)
            self.batch = Batch(RunningMatch(self.row, self.hooks, self.mailbox.wake))
            self.opened = True
            while not self._is_over(self.batch.match):
                self._turn(self.batch)
        except Exception as error:
            failure = error
        finally:
            # Completion, the host's stop, an error and shutdown all leave here, and only here.
            self._leave(failure)

    def _is_over(self, match: RunningMatch) -> bool:
        if match.ending or self.suspending.is_set():
            return True
        is_unused = not self.mailbox and time.monotonic() >= self.busy_at + self.idle_s
        return is_unused and self._next_day_in(match) is None

    def _turn(self, batch: Batch) -> None:
        match = batch.match
        if not self.mailbox and (rest_s := self._rest_s(match)):
            self.mailbox.wake.wait(rest_s)
            self.rested_at = time.monotonic()
        self.mailbox.wake.clear()
        self.taken = self.mailbox.take(MOST_IN_A_BATCH)
        for envelope in self.taken:
            batch.run(envelope)
            self.busy_at = time.monotonic()
        match.framer.hurry(match.game.changes)
        match.keep_appointments()
        self._play_days(match)
        if not match.ending:
            began = time.monotonic()
            batch.commit()
            self.commit_s = time.monotonic() - began
            COMMIT_SECONDS.observe(self.commit_s)
            self.taken = []

    def _play_days(self, match: RunningMatch) -> None:
        """An instruction waits for one day, not for them all."""
        began = time.monotonic()
        # A commit rewrites each portfolio once, however many days it holds. So a crowded match
        # that cannot keep up goes faster with fewer.
        until = began + min(LONGEST_BATCH_S, max(FRAME_S, 2 * self.commit_s))
        if self._next_day_in(match) != 0:
            return
        if is_disk_nearly_full():
            match.pause()
            match.row.error = "disk_full"
            return
        self.busy_at = self.played_at = began
        match.next_day_at = max(match.next_day_at, self._forgiven_before(match, began))
        while not match.ending and not self._hold_s(match):
            with TICK_SECONDS.time():
                match.advance()
            match.next_day_at += 1 / match.row.speed if match.row.status == "running" else 0
            now = time.monotonic()
            is_due = match.target_day > match.game.day or (
                match.row.status == "running" and match.next_day_at <= now
            )
            is_wanted = self.taken or self.mailbox or self.suspending.is_set()
            if not is_due or is_wanted or now > until:
                break

    def _forgiven_before(self, match: RunningMatch, now: float) -> float:
        """A clock that was held does not rush to make up for it, nor does one that shows each day.

        A faster one makes up for its own work, or a crowded match would never reach its speed.
        """
        is_fast = match.row.speed * FRAME_S > 1
        return (max(self.rested_at, now - LONGEST_LAG_S) if is_fast else now) - 2 * FRAME_S

    def _next_day_in(self, match: RunningMatch) -> float | None:
        if match.ending or match.row.has_ended:
            return None
        if match.target_day > match.game.day:
            return self._hold_s(match)
        if match.row.status != "running":
            return None
        now = time.monotonic()
        due_at = match.next_day_at
        if due_at > self.played_at:  # Not behind: days gather, to share a commit and a frame.
            due_at = max(due_at, self.played_at + FRAME_S)
        return max(0, due_at - now, self._hold_s(match))

    def _hold_s(self, match: RunningMatch) -> float:
        return max([0, *(hook.hold_s() for hook in match.hooks)])

    def _rest_s(self, match: RunningMatch) -> float:
        waits = [leases.RENEW_S, self._next_day_in(match)]
        waits.append(match.frame_at - time.monotonic())
        if match.row.wake_at:
            waits.append((match.row.wake_at - timezone.now()).total_seconds())
        return max(0, min(each for each in waits if each is not None))

    def _leave(self, failure: Exception | None) -> None:
        try:
            if failure is None:
                self._flush()
        except Exception as error:
            failure = error
        if failure is not None:
            self._give_up(failure)
        for hook in self.batch.match.hooks if self.batch else ():
            with suppress(Exception):
                hook.close()
        if self.row and not isinstance(failure, leases.LeaseLost):
            with suppress(DatabaseError):  # Then the lease runs out by itself.
                leases.release(self.row, handed_over=failure is None)

    def _flush(self) -> None:
        assert self.batch
        match = self.batch.match
        if match.ending:
            match.finish()
        match.next_frame_at = 0
        match.frame_owed |= match.frame_at < math.inf
        self.batch.commit()
        if match.ending == "completed":
            announce_ending(match.row.topic, "completed")

    def _give_up(self, failure: Exception) -> None:
        """Memory is discarded. What was not committed is refused, or sent again by its view."""
        if isinstance(failure, leases.LeaseLost):
            self.mailbox.take()
            return
        trace = None if is_outage(failure) else failure
        logger.error("Match %s left memory: %s", self.match_id, failure, exc_info=trace)
        close_old_connections()
        if isinstance(failure, InstructionFailed):
            inbox.post([failure.envelope.refuse("internal_error")])
            return
        lost = [*self.taken, *self.mailbox.take()]
        lost += [done.envelope for done in self.batch.unanswered.values()] if self.batch else []
        code = trouble_of(failure)
        if code == "unavailable":
            self._refuse(lost, code)
        else:
            self._pause_for(code, lost)

    def _pause_for(self, code: str, lost: list[Envelope]) -> None:
        """On a full disk even the pause may have to wait, and the match stays ours until then."""
        is_stored = self._store_pause(code)
        if self.row:
            announce_ending(self.row.topic, "error", code)
        self._refuse(lost, code)
        while code == "disk_full" and not is_stored and not self.suspending.is_set():
            self.mailbox.wake.wait(leases.RENEW_S)
            self.mailbox.wake.clear()
            if not (is_stored := self._store_pause(code)):
                self._refuse(self.mailbox.take(), code)

    def _store_pause(self, code: str) -> bool:
        try:
            if self.row:
                leases.pause_after(self.row, code)
        except DatabaseError:
            close_old_connections()
            return False
        return True

    def _refuse(self, envelopes: list[Envelope], code: str) -> None:
        inbox.post([envelope.refuse(code) for envelope in envelopes if envelope.reply_to])


def trouble_of(failure: Exception) -> str:
    """A database that is away only suspends the match. Anything else needs the host."""
    if is_disk_full(failure):
        return "disk_full"
    return "unavailable" if is_outage(failure) else "internal_error"
