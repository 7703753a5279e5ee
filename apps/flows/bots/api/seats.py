"""The bots of a match."""

from django.http import Http404, HttpResponse
from django.urls import path
from rest_framework.request import Request

from apps.accounts.api import json_response
from apps.accounts.contract import contract
from apps.flows.bots import instructions, present, serializers, shapes
from apps.flows.bots.options import BotOptions
from apps.flows.bots.workshop import Workshop
from apps.games import shapes as game_shapes
from apps.games.access import Role
from apps.games.api.base import MatchView, checked
from apps.realtime.held import Held

NEXT_DAY_TIMEOUT_S = 50  # Proxies commonly give up after a minute.


class Bots(MatchView):
    roles = {"POST": Role.HOST}

    @contract(game_shapes.Page[shapes.Bot])
    def get(self, request: Request) -> HttpResponse:
        """All of them for the host, and its own for a seat."""
        return json_response(game_shapes.Page(present.bots(self.viewer)))

    @contract(shapes.Bot, status=201, body=serializers.NewRival)
    def post(self, request: Request) -> Held:
        """Adds a rival: a new seat, played by a script."""
        given = checked(serializers.NewRival, request.data)
        return self.hold(
            instructions.AddRival(*Workshop.within(self.viewer).program(given)), status=201
        )


class OwnBot(MatchView):
    role = Role.SEAT

    @contract(shapes.Bot, status=201, body=serializers.ChosenScript)
    def post(self, request: Request) -> Held:
        """Has a script play your seat from today, with a fresh state. The ranking marks it."""
        given = checked(serializers.ChosenScript, request.data)
        script = Workshop.within(self.viewer).program(given)
        return self.hold(instructions.RunScript(self.viewer.own_seat.pk, *script), status=201)


class OneBot(MatchView):
    @contract(shapes.Bot)
    def delete(self, request: Request, seat: int) -> Held:
        """Stops it. Its seat keeps the portfolio and the open orders."""
        if not self.viewer.is_host and seat != self.viewer.own_seat.pk:
            raise Http404
        return self.hold(instructions.StopBot(seat))


class Options(MatchView):
    roles = {"PUT": Role.HOST}

    @contract(BotOptions)
    def get(self, request: Request) -> HttpResponse:
        return json_response(BotOptions.of(self.viewer.match))

    @contract(BotOptions, body=serializers.NewBotOptions)
    def put(self, request: Request) -> Held:
        """Forbidding bots stops those of the players."""
        options = BotOptions(**checked(serializers.NewBotOptions, request.data))
        return self.hold(instructions.SetBotOptions(options))


class NextDay(MatchView):
    role = Role.SEAT

    @contract(game_shapes.Match, body=serializers.Done)
    def post(self, request: Request) -> Held:
        """Answers when there is a new day to act on, or the match has ended.

        From the first call on, the clock waits for you each day, within the host's time budget.
        After a 408, ask again.
        """
        done = checked(serializers.Done, request.data)["done"]
        wanted = instructions.AwaitDay(self.viewer.own_seat.pk, done)
        return self.hold(wanted, timeout_s=NEXT_DAY_TIMEOUT_S)


urlpatterns = [
    path("bots/", Bots.as_view()),
    path("bots/mine/", OwnBot.as_view()),
    path("bots/options/", Options.as_view()),
    path("bots/<int:seat>/", OneBot.as_view()),
    path("next-day/", NextDay.as_view()),
]
