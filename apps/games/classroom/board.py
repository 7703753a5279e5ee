"""What everyone in the room sees, the same in a snapshot and in a frame."""

from collections.abc import Iterable
from typing import Any

from django.utils import timezone

from apps.engine.money import to_price
from apps.games import snapshot
from apps.games.access import Viewer
from apps.games.classroom import headlines, shapes
from apps.games.classroom.options import Lesson, Room, Turns, Winning
from apps.games.classroom.state import Pinned, TurnState
from apps.games.hooks import DayHook, day_hook
from apps.games.models import Match, Seat
from apps.games.scene import Scene


def board(scene: Scene, seats: Iterable[Seat]) -> shapes.Board:
    """`seats` are read only in a match of turns."""
    match, pinned = scene.match, Pinned.of(scene.match)
    has_news = match.options.get(Lesson.section, {}).get("headlines")
    return shapes.Board(
        room=Room.of(match),
        winning=Winning.of(match),
        turn=turn(match, seats),
        index=index(scene),
        question_id=pinned.questions,
        question=pinned.question,
        question_is_current=pinned.asked_on_day == scene.game.day,
        announcement=pinned.announcement,
        headlines=headlines.in_every_language(scene) if has_news else [],
    )


def turn(match: Match, seats: Iterable[Seat]) -> shapes.Turn | None:
    if not (length := Turns.of(match).length):
        return None
    state, people = TurnState.of(match), people_among(seats)
    deadline = None if match.has_ended else state.deadline
    return shapes.Turn(
        number=state.number,
        length=length,
        deadline=deadline,
        seconds_left=max(0, (deadline - timezone.now()).total_seconds()) if deadline else None,
        held=state.held,
        playing=bool(state.playing_to) and not match.has_ended,
        ready=sum(0 < state.number == seat.ready_turn for seat in people),
        players=len(people),
    )


def people_among(seats: Iterable[Seat]) -> list[Seat]:
    return [seat for seat in seats if not (seat.bot or seat.removed)]


def index(scene: Scene) -> shapes.Index | None:
    game, symbol = scene.game, scene.game.market.benchmark
    if symbol is None:
        return None
    closes = game.market.close[:, game.market.column[symbol]]
    first, now = closes.item(game.first_day), closes.item(game.day)
    if not first:
        return None
    return shapes.Index(scene.translator.symbol(symbol), to_price(now), round(now / first - 1, 6))


def read(viewer: Viewer, scene: Scene) -> shapes.Board:
    return board(scene, viewer.match.seats.values_list("bot", "removed", "ready_turn", named=True))  # type: ignore[arg-type]


@day_hook
class BoardInFrames(DayHook):
    def frame(self) -> dict[str, Any]:
        return {"classroom": board(self.match.scene, self.match.seats)}


snapshot.EXTRAS["classroom"] = read
