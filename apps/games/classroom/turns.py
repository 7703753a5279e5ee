"""A match that advances a day, a week or a month when all are ready, or at a deadline."""

from datetime import date, datetime, time, timedelta
from typing import Any

import msgspec
from django.utils import timezone

from apps.engine.game import Game
from apps.engine.records import Refusal
from apps.games.classroom import board, reminders, shapes
from apps.games.classroom.lesson import Pauses
from apps.games.classroom.options import Turns
from apps.games.classroom.roster import RemoveSeat, seat_in
from apps.games.classroom.state import TurnState
from apps.games.envelopes import Instruction, Until
from apps.games.hooks import DayHook, day_hook
from apps.games.instructions import SetSpeed
from apps.games.running import RunningMatch
from apps.games.shapes import Seat

# If its worker dies while a turn's days are played, another takes them up this much later.
RESUME_AFTER = timedelta(seconds=3)
LONGEST_WARNING = timedelta(hours=1)
WORTH_A_REMINDER = timedelta(minutes=20)  # In a shorter turn, players are at the screen.


@day_hook
class TurnClock(DayHook):
    """Registered after Pauses, which may cut a turn short."""

    def __init__(self, match: RunningMatch) -> None:
        super().__init__(match)
        self.turns, self.state = Turns.of(match.row), TurnState.of(match.row)
        self.resume_at = timezone.now()

    def admit(self, instruction: Instruction) -> None:
        if self.turns.length and isinstance(instruction, SetSpeed) and instruction.days_per_second:
            raise Refusal("played_in_turns")
        if hasattr(instruction, "portfolio"):  # As all that trade do.
            self.check_open()

    def check_open(self) -> None:
        """Or a fast connection could trade on the first days of a turn."""
        if self.is_playing:
            raise Refusal("turn_closed")

    @property
    def is_playing(self) -> bool:
        return bool(self.turns.length and (self.state.playing_to or self.is_stepping))

    @property
    def is_stepping(self) -> bool:
        return self.match.target_day > self.match.game.day

    def on_start(self) -> None:
        if self.turns.length:
            self.open()

    def after_day(self) -> None:
        game = self.match.game
        if self.turns.length and not self.is_stepping and game.day < game.last_day:
            self.open()

    def pause(self) -> None:
        """For hooks that come after this one. A turn that was merely paused would play on."""
        was_playing, game = self.is_playing, self.match.game
        self.match.pause()
        if was_playing and game.day < game.last_day:
            self.open(held=True)
        elif self.turns.length:
            self.hold(True)

    def open(self, *, held: bool = False) -> None:
        """At a lesson's pause the deadline waits for the host, so that the class can talk."""
        is_pause = self.match.game.day in self.match.hook(Pauses).questions
        self.state = TurnState(self.state.number + 1)
        self.hold(held or is_pause)
        if self.is_long:
            reminders.turn_opened(self.match, self.state)

    def hold(self, held: bool) -> None:
        now = timezone.now()
        deadline = None if held else deadline_after(now, self.turns)
        self.change(held=held, opened_at=now, deadline=deadline, reminded=False)

    def play(self) -> int:
        day = self.state.playing_to or last_day_of_turn(self.match.game, self.turns.length)
        self.change(playing_to=day, deadline=None)
        self.resume_at = timezone.now() + RESUME_AFTER
        self.match.step_to(day)
        return day

    def play_if_all_are_ready(self) -> None:
        state = self.state
        if state.number and self.turns.early and not (state.held or state.playing_to):
            people = board.people_among(self.match.seats)
            if people and all(seat.ready_turn == state.number for seat in people):
                self.play()

    def change(self, **changes: Any) -> None:
        self.state = msgspec.structs.replace(self.state, **changes)
        self.match.set_options(self.state)

    @property
    def is_long(self) -> bool:
        return not 0 < self.turns.seconds < WORTH_A_REMINDER.total_seconds()

    def wake_at(self) -> datetime | None:
        state = self.state
        if state.playing_to:
            return self.resume_at
        if state.deadline and state.opened_at and self.is_long and not state.reminded:
            return state.deadline - min(LONGEST_WARNING, (state.deadline - state.opened_at) / 4)
        return state.deadline

    def on_time(self) -> None:
        if self.state.deadline and timezone.now() < self.state.deadline:
            self.change(reminded=True)
            reminders.deadline_nears(self.match, self.state)
        else:
            self.play()


def deadline_after(now: datetime, turns: Turns) -> datetime | None:
    if turns.seconds:
        return now + timedelta(seconds=turns.seconds)
    if not turns.daily_at:
        return None
    at, zone = time.fromisoformat(turns.daily_at), timezone.get_default_timezone()
    today = datetime.combine(now.astimezone(zone).date(), at, zone)
    # A turn that opened early must not be cut short by the deadline of the one before it.
    return today if today - now >= LONGEST_WARNING else today + timedelta(1)


def last_day_of_turn(game: Game, length: str) -> int:
    days, day = game.market.days, game.day + 1
    while day < game.last_day and period_of(days[day + 1], length) == period_of(days[day], length):
        day += 1
    return day


def period_of(day: date, length: str) -> object:
    return {"day": day, "week": day.isocalendar().week, "month": day.month}[length]


def clock_of(match: RunningMatch, turn: int | None) -> TurnClock:
    """Naming the turn keeps a late tap from counting for the next one."""
    clock = match.hook(TurnClock)
    if not clock.turns.length:
        raise Refusal("no_turns")
    match.require_started()
    if turn not in (None, clock.state.number):
        raise Refusal("turn_closed")
    return clock


class SetReady(Instruction):
    seat: int
    ready: bool
    turn: int | None = None

    def run(self, match: RunningMatch) -> shapes.Turn | None:
        clock, seat = clock_of(match, self.turn), seat_in(match, self.seat)
        clock.check_open()
        seat.ready_turn = clock.state.number if self.ready else 0
        match.save_seat(seat)
        clock.play_if_all_are_ready()
        return board.turn(match.row, match.seats)


class CloseTurn(Instruction):
    turn: int | None = None

    def run(self, match: RunningMatch) -> Until:
        return Until(clock_of(match, self.turn).play())


class HoldTurn(Instruction):
    held: bool

    def run(self, match: RunningMatch) -> shapes.Turn | None:
        clock = clock_of(match, None)
        clock.check_open()
        clock.hold(self.held)
        clock.play_if_all_are_ready()
        return board.turn(match.row, match.seats)


class RemovePlayer(RemoveSeat):
    """The others may have been waiting only for this one."""

    def run(self, match: RunningMatch) -> Seat:
        seat = super().run(match)
        if not (match.row.has_ended or match.ending):
            match.hook(TurnClock).play_if_all_are_ready()
        return seat
