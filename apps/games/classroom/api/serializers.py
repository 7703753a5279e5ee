from django.contrib.auth.validators import UnicodeUsernameValidator
from rest_framework import serializers

from apps.accounts import ntfy
from apps.accounts.outbound import OutboundError
from apps.games import nicknames
from apps.games.api.serializers import Strict
from apps.games.classroom.models import MAX_ANSWER_CHARS, MAX_MESSAGE_CHARS
from apps.games.classroom.options import MAX_QUESTION_CHARS, MAX_TEAM_SIZE


class RoomChanges(Strict):
    locked = serializers.BooleanField(required=False)
    chat = serializers.BooleanField(required=False)
    public_portfolios = serializers.BooleanField(required=False)
    rank_late = serializers.BooleanField(required=False)
    team_size = serializers.IntegerField(min_value=0, max_value=MAX_TEAM_SIZE, required=False)


class Nickname(Strict):
    nickname = serializers.CharField(max_length=200)

    def validate_nickname(self, typed: str) -> str:
        return nicknames.clean(typed)


class Team(Strict):
    team = serializers.CharField(max_length=200, allow_blank=True)

    def validate_team(self, typed: str) -> str:
        return typed and nicknames.clean(typed)


class TeamSize(Strict):
    size = serializers.IntegerField(min_value=1, max_value=MAX_TEAM_SIZE)


class WhichTurn(Strict):
    turn = serializers.IntegerField(min_value=1, max_value=2**31, default=None)


class Ready(WhichTurn):
    ready = serializers.BooleanField(default=True)


class TurnHold(Strict):
    held = serializers.BooleanField()


class NewMessage(Strict):
    text = serializers.CharField(max_length=MAX_MESSAGE_CHARS)


class NewQuestion(Strict):
    text = serializers.CharField(max_length=MAX_QUESTION_CHARS)


class NewAnswer(Strict):
    text = serializers.CharField(max_length=MAX_ANSWER_CHARS)


class NewReminder(Strict):
    address = serializers.CharField(max_length=ntfy.MAX_ADDRESS_CHARS, allow_blank=True)

    def validate_address(self, typed: str) -> str:
        try:
            return typed and ntfy.clean_address(typed)
        except OutboundError as error:
            raise serializers.ValidationError(str(error)) from None


class NewCohost(Strict):
    username = serializers.CharField(max_length=150, validators=[UnicodeUsernameValidator()])


class NewPreset(Strict):
    name = serializers.CharField(max_length=80)
