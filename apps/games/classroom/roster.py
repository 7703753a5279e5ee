"""What a host does to seats and to the room, and how teams form."""

import secrets
from collections.abc import Callable
from typing import Any

import msgspec

from apps.engine import commands
from apps.engine.records import Refusal
from apps.games import present, shapes
from apps.games.classroom.board import people_among
from apps.games.classroom.options import Room
from apps.games.classroom.state import Audience
from apps.games.envelopes import Instruction
from apps.games.hooks import DayHook, day_hook
from apps.games.instructions import Join, require_free
from apps.games.models import Match, Seat, new_seat_token
from apps.games.nicknames import skeleton
from apps.games.running import RunningMatch
from apps.realtime.notify import Event, expel, notify


def seat_in(match: RunningMatch, seat_id: int) -> Seat:
    for seat in match.seats:
        if seat.pk == seat_id and not seat.removed:
            return seat
    raise Refusal("no_such_seat")


def disconnect(match: RunningMatch, seat: Seat) -> None:
    match.before_replies(lambda: expel(match.row.topic, f"seat:{seat.pk}"))


@day_hook
class Door(DayHook):
    def admit(self, instruction: Instruction) -> None:
        if isinstance(instruction, Join) and not instruction.bot and Room.of(self.match.row).locked:
            raise Refusal("room_locked")


class ChangeRoom(Instruction):
    changes: dict[str, Any]

    def run(self, match: RunningMatch) -> Room:
        match.set_options(room := msgspec.structs.replace(Room.of(match.row), **self.changes))
        return room


class RenameSeat(Instruction):
    seat: int
    nickname: str

    def run(self, match: RunningMatch) -> shapes.Seat:
        seat = seat_in(match, self.seat)
        if skeleton(self.nickname) != skeleton(seat.nickname):
            require_free(match, self.nickname)
        seat.nickname = self.nickname
        match.save_seat(seat)
        return present.seat(seat)


class RemoveSeat(Instruction):
    seat: int

    def run(self, match: RunningMatch) -> shapes.Seat:
        seat = seat_in(match, self.seat)
        seat.removed = True
        match.save_seat(seat)
        disconnect(match, seat)
        return present.seat(seat)


class ReissueSeat(Instruction):
    seat: int

    def run(self, match: RunningMatch) -> str:
        seat = seat_in(match, self.seat)
        seat.token = new_seat_token()
        match.save_seat(seat)
        disconnect(match, seat)
        return seat.token


class ReplaceAudienceLink(Instruction):
    def run(self, match: RunningMatch) -> int:
        match.set_options(audience := Audience(Audience.of(match.row).links + 1))
        match.before_replies(lambda: expel(match.row.topic, "visitor"))
        return audience.links


class JoinTeam(Instruction):
    seat: int
    team: str  # Empty: to play alone.
    by_host: bool = False

    def run(self, match: RunningMatch) -> shapes.Seat:
        match.require_open()
        seat = seat_in(match, self.seat)
        others = [each for each in people_among(match.seats) if each is not seat]
        mates = [each for each in others if self.team and is_in(each, self.team)]
        if not self.by_host:
            require_room_in_team(match, len(mates))
        if mates:
            move(match, seat, mates[0].team, mates[0].portfolio, late=mates[0].late)
            return present.seat(seat)
        if self.team and skeleton(self.team) != skeleton(seat.nickname):
            require_free(match, self.team)
        if any(each.portfolio == seat.portfolio for each in others):
            late = match.game.day > match.game.first_day
            move(match, seat, self.team, spare_portfolio(match), late=late)
        else:
            move(match, seat, self.team, seat.portfolio, late=seat.late)
        return present.seat(seat)


def is_in(seat: Seat, team: str) -> bool:
    return skeleton(seat.team) == skeleton(team)


def require_room_in_team(match: RunningMatch, members: int) -> None:
    """After the start a player could pick the team that leads, or look into a rival's orders."""
    if not (size := Room.of(match.row).team_size):
        raise Refusal("no_teams")
    if match.row.status != Match.Status.LOBBY:
        raise Refusal("teams_closed")
    if members >= size:
        raise Refusal("team_full", limit=size)


def spare_portfolio(match: RunningMatch) -> int:
    """In the lobby all are alike, so one that was left behind serves again."""
    spare = match.game.portfolios.keys() - {seat.portfolio for seat in match.seats}
    if spare and match.row.status == Match.Status.LOBBY:
        return min(spare)
    return match.apply(commands.OpenPortfolio()).number


def move(match: RunningMatch, seat: Seat, team: str, portfolio: int, *, late: bool) -> None:
    if portfolio != seat.portfolio:  # Its sockets would go on hearing the old one.
        moved = Event(match.row.topic, "moved")
        match.before_replies(lambda: notify(moved, {}, to=f"seat:{seat.pk}"))
        disconnect(match, seat)
    seat.team, seat.portfolio, seat.late = team, portfolio, late
    match.save_seat(seat)


class DealTeams(Instruction):
    size: int
    label: str  # "Team", in the host's language.

    def run(self, match: RunningMatch) -> Callable[[], shapes.Page[shapes.Seat]]:
        if match.row.status != Match.Status.LOBBY:
            raise Refusal("already_started")
        people = people_among(match.seats)
        secrets.SystemRandom().shuffle(people)
        teams = -(-len(people) // self.size)
        others = {seat.portfolio for seat in match.seats if seat.bot}
        portfolios = sorted(match.game.portfolios.keys() - others)
        for place, seat in enumerate(people):
            team = place % teams
            move(match, seat, f"{self.label} {team + 1}", portfolios[team], late=False)
        return lambda: shapes.Page([present.seat(seat) for seat in people])
