"""A match in its worker's memory. DANGER: only the match's own thread may touch it."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

import msgspec
from django.utils import timezone

from apps.engine import days
from apps.engine.commands import CancelOrder, Command, Finish, PlaceOrders
from apps.engine.records import Refusal
from apps.games import leases, store
from apps.games.frames import FRAME_S, Framer
from apps.games.hooks import DayHook
from apps.games.models import Match, Seat
from apps.games.nicknames import skeleton
from apps.games.options import Options
from apps.games.scene import Scene
from apps.games.upkeep import committing

logger = logging.getLogger(__name__)

Status = Match.Status
QUIET_S = 1.1


class RunningMatch:
    def __init__(
        self,
        row: Match,
        hooks: Iterable[Callable[[RunningMatch], DayHook]],
        wake: threading.Event | None = None,
    ) -> None:
        self.row = row
        self.game = store.load_game(row)
        self.seats = list(row.seats.order_by("id"))
        self._skeletons: dict[int, str] = {}  # By the object's id: a new seat has no other.
        self._taken: set[str] = set()
        for seat in self.seats:
            self._index(seat)
        self.framer = Framer(self.game.day)
        self.target_day = 0  # A step plays up to it as fast as it can.
        self.next_day_at = time.monotonic() + 1 / row.speed
        self.ending = ""  # The reason, once the loop has been told to end it.
        self.changed = False
        self.frame_owed = True  # The last worker may have died between a commit and its frame.
        self.next_frame_at = 0.0
        self.quiet_until = math.inf  # Orders wait this long for a day's frame to carry them.
        self._log: list[tuple[Any, str]] = []
        self._writes: list[Callable[[], object]] = []
        self._announcements: list[Callable[[], object]] = []
        self._expulsions: list[Callable[[], object]] = []
        self._errands: deque[Callable[[], object]] = deque()
        self._wake = wake or threading.Event()
        self.hooks: list[DayHook] = []
        self.hooks.extend(make(self) for make in hooks)

    @property
    def scene(self) -> Scene:
        return Scene.of(self.row, self.game)

    def hook[T: DayHook](self, kind: type[T]) -> T:
        return next(each for each in self.hooks if isinstance(each, kind))

    def require_open(self) -> None:
        if self.row.has_ended or self.ending:
            raise Refusal("match_ended")

    def require_started(self) -> None:
        self.require_open()
        if self.row.status == Status.LOBBY:
            raise Refusal("not_started")

    def apply(self, command: Command) -> Any:
        """Applies and logs one of the engine's commands, or raises its Refusal."""
        if self.row.has_ended:
            raise Refusal("match_ended")
        result = command.apply(self.game)
        self._log.append((self.game.today, store.to_json(command)))
        is_private = isinstance(command, PlaceOrders | CancelOrder)
        self.changed |= not is_private or self.game.rules.shared_market
        return result

    def write(self, job: Callable[[], object]) -> None:
        """Runs it inside the next commit's transaction."""
        self._writes.append(job)

    def after_commit(self, job: Callable[[], object]) -> None:
        """Runs it once the next commit has held. Its failure is only logged."""
        self._announcements.append(job)

    def before_replies(self, job: Callable[[], object]) -> None:
        """As `after_commit`, for closing sockets: one opened on hearing the reply must stay."""
        self._expulsions.append(job)

    def soon(self, job: Callable[[], object]) -> None:
        """From any thread of this process: wakes the match's thread, which runs it."""
        self._errands.append(job)
        self._wake.set()

    def save_seat(self, seat: Seat) -> None:
        """For a new seat or one of `seats`. A new one has no id until the commit."""
        if id(seat) not in self._skeletons:
            self.seats.append(seat)
        self._index(seat)
        self.write(seat.save)
        self.framer.seats.append(seat)
        self.changed = True

    def has_nickname(self, nickname: str) -> bool:
        return skeleton(nickname) in self._taken

    def _index(self, seat: Seat) -> None:
        self._taken.discard(self._skeletons.get(id(seat), ""))
        self._skeletons[id(seat)] = "" if seat.removed else skeleton(seat.nickname)
        self._taken.add(self._skeletons[id(seat)])

    def set_options(self, options: Options) -> None:
        self.row.options[options.section] = msgspec.to_builtins(options)
        self.write(lambda: self.row.save(update_fields=["options"]))
        self.changed = True

    def start(self) -> None:
        self.pause()
        for hook in self.hooks:
            hook.on_start()

    def pause(self) -> None:
        self.row.status, self.target_day, self.changed = Status.PAUSED, 0, True

    def run_at(self, days_per_second: float) -> None:
        now = time.monotonic()
        soonest = now + 1 / days_per_second
        was_running = self.row.status == Status.RUNNING
        # Days that the old speed still owed are not played at the new one.
        self.next_day_at = min(soonest, max(now, self.next_day_at)) if was_running else soonest
        self.row.status, self.row.speed, self.row.error = Status.RUNNING, days_per_second, ""
        self.target_day, self.changed = 0, True

    def step_to(self, day: int) -> None:
        self.row.error, self.changed = "", True
        self.row.status, self.target_day = Status.PAUSED, max(day, self.target_day)

    def advance(self) -> None:
        days.advance(self.game)
        self.changed = True
        for hook in self.hooks:
            hook.after_day()
        if self.game.day == self.game.last_day:
            self.ending = "completed"

    def keep_appointments(self) -> None:
        while self._errands:
            self._errands.popleft()()
        if self.row.wake_at and self.row.wake_at <= (now := timezone.now()):
            self.changed = True
            for hook in self.hooks:
                if (at := hook.wake_at()) and at <= now:
                    hook.on_time()

    def finish(self) -> None:
        self.apply(Finish())
        self.row.status, self.row.end_reason, self.next_frame_at = Status.ENDED, self.ending, 0
        for hook in self.hooks:
            hook.on_end()

    @property
    def needs_commit(self) -> bool:
        lease_is_old = time.time() > self.row.lease_expires - leases.LEASE_S + leases.RENEW_S
        work = self.changed or self._log or self._writes or self._announcements or self._expulsions
        return bool(work or lease_is_old or self._frame_is_due())

    def commit(self, then: Callable[[], object] = lambda: None) -> None:
        """One transaction for all that happened, and only `then` is anyone told."""
        row, changes = self.row, self.game.take_changes()
        for hook in self.hooks:
            hook.before_commit(changes)
        # The next day's frame tells a rival all that an order changed. Only its owner needs more.
        day_is_near = row.status == Status.RUNNING and self.next_day_at < time.monotonic() + QUIET_S
        is_quiet = bool(self._log) and day_is_near and not self.changed and not self.frame_owed
        if is_quiet:
            self.quiet_until = min(self.quiet_until, time.monotonic() + QUIET_S)
        self.frame_owed |= self.changed or (bool(self._log) and not is_quiet)
        framing = self._frame_is_due()
        self._update_row(framing)
        with committing(len(changes.entries)):
            leases.save_fenced(row)
            store.save(row.pk, self.game, changes)
            store.save_log(row.pk, self._log)
            for job in self._writes:
                job()
        expulsions, self._expulsions = self._expulsions, []
        announcements, self._announcements = self._announcements, []
        self._log, self._writes, self.changed = [], [], False
        self._announce(expulsions)
        then()
        self.framer.note(changes, row.topic)
        if framing:
            self.frame_owed, self.next_frame_at = False, time.monotonic() + FRAME_S
            self.quiet_until = math.inf
            announcements.insert(0, self._send_frame)
        elif is_quiet:
            announcements.insert(
                0, lambda: self.framer.tell_owners(self.scene, self.seats, changes)
            )
        self._announce(announcements)

    def _announce(self, jobs: list[Callable[[], object]]) -> None:
        for job in jobs:
            try:
                job()
            except Exception:
                logger.exception("Match %s could not announce a commit", self.row.pk)

    @property
    def frame_at(self) -> float:
        return self.next_frame_at if self.frame_owed else self.quiet_until

    def _frame_is_due(self) -> bool:
        return time.monotonic() >= self.frame_at

    def _update_row(self, framing: bool) -> None:
        row, standings = self.row, self.game.standings()
        row.today, row.worths, row.growths = standings.date, standings.worths, standings.growths
        row.counters_json = store.to_json(self.game.counters)
        row.seq += framing
        appointments = () if row.has_ended else (hook.wake_at() for hook in self.hooks)
        row.wake_at = min(filter(None, appointments), default=None)

    def _send_frame(self) -> None:
        extras = {name: each for hook in self.hooks for name, each in hook.frame().items()}
        self.framer.send(self.scene, self.seats, extras)
        self.frame_owed = bool(self.framer.news)
