"""What hosts and players tell a match's worker to do."""

from collections.abc import Callable

import msgspec

from apps.engine import commands
from apps.engine.records import Refusal, Ticket
from apps.games import present, shapes
from apps.games.envelopes import Instruction, Until
from apps.games.models import Match, Seat
from apps.games.running import RunningMatch
from apps.games.scene import Scene

MAX_SEATS = 10_000


class Start(Instruction):
    def run(self, match: RunningMatch) -> shapes.Match:
        match.require_open()
        if match.row.status != Match.Status.LOBBY:
            raise Refusal("already_started")
        match.start()
        return present.match(match.scene)


class SetSpeed(Instruction):
    days_per_second: float

    def run(self, match: RunningMatch) -> shapes.Match:
        match.require_started()
        if self.days_per_second:
            match.run_at(self.days_per_second)
        else:
            match.pause()
        return present.match(match.scene)


class Step(Instruction):
    days: int

    def run(self, match: RunningMatch) -> Until:
        match.require_started()
        return Until(min(match.game.last_day, max(match.game.day, match.target_day) + self.days))


class Stop(Instruction):
    def run(self, match: RunningMatch) -> Callable[[], shapes.Match]:
        match.require_open()
        match.ending = "stopped"  # Only a signal: the loop ends it.
        return lambda: present.match(match.scene)


class Join(Instruction):
    nickname: str
    bot: bool = False

    def run(self, match: RunningMatch) -> Callable[[], shapes.NewSeat]:
        seat = take_seat(match, self.nickname, bot=self.bot)
        return lambda: shapes.NewSeat(*msgspec.structs.astuple(present.seat(seat)), seat.token)  # type: ignore[call-arg]


def take_seat(match: RunningMatch, nickname: str, *, bot: bool = False) -> Seat:
    match.require_open()
    if len(match.seats) >= MAX_SEATS:
        raise Refusal("match_full", limit=MAX_SEATS)
    require_free(match, nickname)
    portfolio = match.apply(commands.OpenPortfolio()).number
    late = match.game.day > match.game.first_day
    seat = Seat(match=match.row, nickname=nickname, portfolio=portfolio, late=late, bot=bot)
    match.save_seat(seat)
    return seat


def require_free(match: RunningMatch, nickname: str) -> None:
    if match.has_nickname(nickname):
        raise Refusal("nickname_taken")


class PlaceOrders(Instruction):
    seat: int
    portfolio: int
    tickets: list[Ticket]  # With symbols and dates as the seat sees them.
    is_basket: bool = False

    def command(self, scene: Scene) -> commands.PlaceOrders:
        identity, real_date = scene.translator.identity, scene.translator.real_date
        real = [
            msgspec.structs.replace(
                each,
                symbol=identity(each.symbol),
                expires_on=each.expires_on and real_date(each.expires_on),
            )
            for each in self.tickets
        ]
        return commands.PlaceOrders(self.portfolio, real, self.seat)

    def run(self, match: RunningMatch) -> shapes.Order | shapes.Page[shapes.Order]:
        match.require_started()
        scene = match.scene
        orders = [present.order(scene, each) for each in match.apply(self.command(scene))]
        return shapes.Page(orders) if self.is_basket else orders[0]


class CancelOrder(Instruction):
    seat: int
    portfolio: int
    order: int

    def run(self, match: RunningMatch) -> shapes.Order:
        match.require_started()
        cancelled = match.apply(commands.CancelOrder(self.portfolio, self.order, self.seat))
        return present.order(match.scene, cancelled)
