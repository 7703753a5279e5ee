from django.utils.translation import gettext_lazy as _

from apps.games.words import REFUSALS

REFUSALS.update(
    room_locked=_("The host has locked this room."),
    no_such_seat=_("This player is no longer in the match."),
    no_turns=_("This match is not played in turns."),
    played_in_turns=_("This match is played in turns, so its clock does not run."),
    turn_closed=_("The turn has closed. Wait for the next one to open."),
    chat_off=_("The host has turned the chat off."),
    no_such_question=_("There is no such question."),
    too_many_questions=_("A match has at most %(limit)s questions."),
    already_answered=_("You have already answered, and an answer cannot be changed."),
    no_teams=_("In this match only the host forms teams."),
    teams_closed=_("The match has started. Ask the host to change your team."),
    team_full=_("This team is full: it has %(limit)s players."),
)
