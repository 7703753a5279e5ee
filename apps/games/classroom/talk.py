"""Chat and announcements."""

from collections.abc import Callable

import msgspec

from apps.engine.records import Refusal
from apps.games.classroom import shapes
from apps.games.classroom.models import Message
from apps.games.classroom.options import Room
from apps.games.classroom.roster import seat_in
from apps.games.classroom.state import Pinned
from apps.games.envelopes import Instruction
from apps.games.models import Match
from apps.games.running import RunningMatch
from apps.realtime.notify import Event, notify

SHOWN, KEPT = 50, 500


def members_topic(match: Match) -> str:
    """Spectators do not hear it."""
    return f"{match.topic}.members"


def shown(row: Message) -> shapes.Message:
    author = row.seat.nickname if row.seat else ""
    return shapes.Message(row.pk, row.seat_id, author, row.text, row.is_announcement, row.sent_at)


def latest(match: Match) -> list[shapes.Message]:
    """Oldest first. Removing a player takes their words off the screen."""
    rows = match.messages.exclude(seat__removed=True).select_related("seat")
    if not Room.of(match).chat:
        rows = rows.filter(is_announcement=True)
    return [shown(row) for row in rows.order_by("-id")[:SHOWN]][::-1]


class Say(Instruction):
    seat: int | None
    text: str
    is_announcement: bool = False

    def run(self, match: RunningMatch) -> Callable[[], shapes.Message]:
        if not (self.is_announcement or Room.of(match.row).chat):
            raise Refusal("chat_off")
        seat = None if self.seat is None else seat_in(match, self.seat)
        row = Message(match=match.row, seat=seat, text=self.text)
        row.is_announcement = self.is_announcement
        if self.is_announcement:
            pin_announcement(match, self.text)
        match.write(lambda: save_and_prune(row))
        match.after_commit(lambda: notify(Event(members_topic(match.row), "message"), shown(row)))
        return lambda: shown(row)


def pin_announcement(match: RunningMatch, text: str) -> None:
    match.set_options(msgspec.structs.replace(Pinned.of(match.row), announcement=text))


def save_and_prune(row: Message) -> None:
    row.save()
    messages = row.match.messages
    for oldest_kept in messages.order_by("-id").values_list("id", flat=True)[KEPT - 1 : KEPT]:
        messages.filter(id__lt=oldest_kept).delete()


class ClearAnnouncement(Instruction):
    def run(self, match: RunningMatch) -> None:
        pin_announcement(match, "")


class Unsay(Instruction):
    message: int

    def run(self, match: RunningMatch) -> None:
        rows = match.row.messages.filter(pk=self.message)
        if rows.filter(is_announcement=True, text=Pinned.of(match.row).announcement).exists():
            pin_announcement(match, "")
        match.write(rows.delete)
        event = Event(members_topic(match.row), "message_deleted")
        match.after_commit(lambda: notify(event, {"id": self.message}))
