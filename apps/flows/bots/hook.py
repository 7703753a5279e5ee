"""Each day, the match's bots take their turn, and the clock waits for them."""

import time
from collections import defaultdict
from concurrent.futures import wait

from apps.engine.records import Changes
from apps.flows.bots.models import Bot
from apps.flows.bots.options import BotOptions
from apps.flows.bots.seated import Seated
from apps.games.classroom.turns import TurnClock
from apps.games.hooks import DayHook, day_hook
from apps.games.leases import RENEW_S
from apps.games.models import Match, Seat
from apps.games.running import RunningMatch

# The match's thread stands still this long at most. Quick scripts then share their day's commit,
# and slower ones go on while it answers people.
STAND_BY_S = 0.015


@day_hook
class Bots(DayHook):
    def __init__(self, match: RunningMatch) -> None:
        super().__init__(match)
        self.options = BotOptions.of(match.row)
        self.bots: list[Seated] = []
        seats = {seat.pk: seat for seat in match.seats}
        for row in Bot.objects.filter(match=match.row).order_by("seat"):
            row.seat = seats[row.seat_id]
            self.bots.append(Seated(match, row))
        if self.bots:
            match.soon(self.resume)

    @property
    def today(self) -> int:
        return self.match.game.day - self.match.game.first_day

    def of(self, seat: Seat) -> Seated | None:
        return next((bot for bot in self.bots if bot.seat is seat), None)

    def seat_bot(self, row: Bot) -> Seated:
        """In place of any that its seat had."""
        if old := self.of(row.seat):
            old.close()
            self.bots.remove(old)
            replaced = Bot.objects.filter(seat=row.seat.pk)
            self.match.write(replaced.delete)
        self.bots.append(bot := Seated(self.match, row))
        bot.set_status(Bot.Status.ACTIVE)
        self.mark(row.seat)
        self.resume()
        return bot

    def mark(self, seat: Seat) -> None:
        """For good: the ranking says that a program has played it."""
        if not seat.bot:
            seat.bot = True
            self.match.save_seat(seat)

    def resume(self) -> None:
        """Whoever has not had today's turn has it now."""
        idle = [bot for bot in self.bots if bot.turn is None and bot.due_at is None]
        self._begin([bot for bot in idle if bot.pilot.acted_day != self.today])

    def on_start(self) -> None:
        self.resume()

    def after_day(self) -> None:
        if self.bots:
            self._begin(self.bots)

    def hold_s(self) -> float:
        """A script's sandbox keeps its time, and its thread wakes the match."""
        if not self.bots:
            return 0
        if any(bot.turn for bot in self.bots):
            return RENEW_S
        return max(0, max(bot.due_at or 0 for bot in self.bots) - time.monotonic())

    def before_commit(self, changes: Changes) -> None:
        moved_on = defaultdict(list)
        for bot in self.bots:
            day, is_new_day = bot.pilot.acted_day, bot.pilot.acted_day != bot.row.acted_day
            bot.row.acted_day = day
            if bot.changed or bot.pilot.changed:
                bot.save()
            elif is_new_day:
                moved_on[day].append(bot.row.pk)
        for day, ids in moved_on.items():
            rows = Bot.objects.filter(pk__in=ids)
            self.match.write(lambda rows=rows, day=day: rows.update(acted_day=day))  # type: ignore[misc]

    def close(self) -> None:
        for bot in self.bots:
            bot.close()

    on_end = close

    def _begin(self, bots: list[Seated]) -> None:
        match = self.match
        is_playing = match.row.status in (Match.Status.PAUSED, Match.Status.RUNNING)
        if not is_playing or match.game.day == match.game.last_day:
            return
        is_closed = match.hook(TurnClock).is_playing  # People cannot trade then either.
        for bot in bots:
            bot.close_day()
            if bot.is_active and not is_closed:
                bot.begin_day(self.options.budget_s)
        for turn in wait([bot.turn for bot in bots if bot.turn], STAND_BY_S).not_done:
            turn.add_done_callback(lambda _: match.soon(self._land))
        self._land()

    def _land(self) -> None:
        """In the order of their seats, so that timing never changes a match."""
        for bot in self.bots:
            if bot.turn and not bot.turn.done():
                return
            if bot.turn:
                bot.land(bot.turn.result())
