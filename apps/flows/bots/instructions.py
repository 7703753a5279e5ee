"""What hosts, players and outside programs tell a match's worker about bots."""

from collections.abc import Callable

from django.utils.translation import gettext_lazy as _

from apps.engine.records import Refusal
from apps.flows.bots import present, shapes
from apps.flows.bots.hook import Bots
from apps.flows.bots.models import Bot
from apps.flows.bots.options import BotOptions
from apps.flows.bots.script import Program
from apps.flows.bots.seated import Seated
from apps.games import store, words
from apps.games.envelopes import Instruction, Watch
from apps.games.instructions import take_seat
from apps.games.models import MAX_NICKNAME, Seat
from apps.games.nicknames import skeleton
from apps.games.running import RunningMatch

MAX_SCRIPTS = 100  # Each has a process.

words.REFUSALS.update(
    bots_not_allowed=_("The host does not allow bots in this match."),
    too_many_scripts=_("A match runs at most %(limit)s scripts."),
    no_bot=_("This seat has no bot."),
    day_not_reached=_("The match has not reached that day."),
)


def seat_of(match: RunningMatch, seat_id: int) -> Seat:
    for seat in match.seats:
        if seat.pk == seat_id and not seat.removed:
            return seat
    raise Refusal("no_bot")


def require_allowed(match: RunningMatch) -> None:
    match.require_open()
    if not match.hook(Bots).options.allowed:
        raise Refusal("bots_not_allowed")


def require_room(match: RunningMatch, replacing: Seat | None = None) -> None:
    others = [bot for bot in match.hook(Bots).bots if bot.seat is not replacing]
    if sum(bool(bot.program and bot.is_active) for bot in others) >= MAX_SCRIPTS:
        raise Refusal("too_many_scripts", limit=MAX_SCRIPTS)


def shown(bot: Seated) -> Callable[[], shapes.Bot]:
    return lambda: present.bot(bot.row, bot.match.scene.translator)


class AddRival(Instruction):
    name: str  # It is also the nickname, with a number if that is taken.
    program: Program

    def run(self, match: RunningMatch) -> Callable[[], shapes.Bot]:
        require_room(match)
        seat = take_seat(match, self.free_nickname(match), bot=True)
        about = {"name": self.name, "program": store.to_json(self.program), "is_rival": True}
        return shown(match.hook(Bots).seat_bot(Bot(match=match.row, seat=seat, **about)))

    def free_nickname(self, match: RunningMatch) -> str:
        taken = {skeleton(seat.nickname) for seat in match.seats if not seat.removed}
        nickname, number = self.name[:MAX_NICKNAME], 1
        while skeleton(nickname) in taken:
            number += 1
            nickname = f"{self.name[: MAX_NICKNAME - 6]} {number}"
        return nickname


class RunScript(Instruction):
    seat: int
    name: str
    program: Program

    def run(self, match: RunningMatch) -> Callable[[], shapes.Bot]:
        require_allowed(match)
        require_room(match, seat := seat_of(match, self.seat))
        row = Bot(match=match.row, seat=seat, name=self.name, program=store.to_json(self.program))
        return shown(match.hook(Bots).seat_bot(row))


class StopBot(Instruction):
    seat: int

    def run(self, match: RunningMatch) -> Callable[[], shapes.Bot]:
        match.require_open()
        if (bot := match.hook(Bots).of(seat_of(match, self.seat))) is None:
            raise Refusal("no_bot")
        bot.set_status(Bot.Status.STOPPED)
        return shown(bot)


class MarkAsBot(Instruction):
    seat: int

    def run(self, match: RunningMatch) -> None:
        require_allowed(match)
        match.require_started()
        match.hook(Bots).mark(seat_of(match, self.seat))


class AwaitDay(Instruction):
    seat: int
    done: int | None  # The day that it has finished with. None enrols it.

    def run(self, match: RunningMatch) -> Watch:
        game, bots = match.game, match.hook(Bots)
        if match.row.has_ended or match.ending:
            return Watch(game.last_day)
        require_allowed(match)
        seat = seat_of(match, self.seat)
        if self.done is not None and self.done > bots.today:
            raise Refusal("day_not_reached")
        bot = bots.of(seat)
        if bot is None or (self.done is None and (bot.program or not bot.is_active)):
            bot = bots.seat_bot(Bot(match=match.row, seat=seat, name=seat.nickname))
        if self.done is None:
            return Watch(game.day)
        if self.done == bots.today and not bot.program:
            bot.hear_done(self.done)
        return Watch(game.first_day + self.done + 1)


class SetBotOptions(Instruction):
    options: BotOptions

    def run(self, match: RunningMatch) -> BotOptions:
        match.require_open()
        match.set_options(self.options)
        bots = match.hook(Bots)
        bots.options = self.options
        for bot in bots.bots:
            if bot.is_active and not (self.options.allowed or bot.row.is_rival):
                bot.set_status(Bot.Status.STOPPED)
        return self.options
