"""Telling a league's players of turns, through the ntfy topics that they gave."""

from collections.abc import Callable

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from apps.accounts import formats, ntfy
from apps.games.classroom.models import Reminder
from apps.games.classroom.state import TurnState
from apps.games.running import RunningMatch


def turn_opened(match: RunningMatch, turn: TurnState) -> None:
    def text() -> str:
        if turn.deadline:
            return _("Turn %(number)d is open until %(time)s of %(day)s.") % facts(turn)
        return _("Turn %(number)d is open.") % {"number": turn.number}

    match.write(lambda: send(match, subscribers(match), text))


def deadline_nears(match: RunningMatch, turn: TurnState) -> None:
    def text() -> str:
        return _("Turn %(number)d closes at %(time)s, and you are not ready yet.") % facts(turn)

    match.write(lambda: send(match, subscribers(match).exclude(seat__ready_turn=turn.number), text))


def facts(turn: TurnState) -> dict[str, object]:
    at = timezone.localtime(turn.deadline)
    return {"number": turn.number, "time": f"{at:%H:%M}", "day": formats.day(at.date())}


def subscribers(match: RunningMatch) -> QuerySet[Reminder]:
    return Reminder.objects.filter(seat__match=match.row, seat__removed=False)


def send(match: RunningMatch, reminders: QuerySet[Reminder], text: Callable[[], str]) -> None:
    """The link is the match's page, never the seat's secret one: others may read a topic."""
    link = settings.PUBLIC_URL and f"{settings.PUBLIC_URL}/matches/{match.row.pk}/"
    for reminder in reminders:
        with translation.override(reminder.language):
            ntfy.send(reminder.address, match.row.name, text(), link)
