"""What players do in a class, besides trading."""

from django.http import HttpResponse
from django.utils import translation
from django.utils.translation import gettext as _
from rest_framework.request import Request

from apps.accounts.api import Problem, json_response
from apps.accounts.contract import contract
from apps.accounts.throttle import Limit
from apps.games.access import Role
from apps.games.api.base import MatchView, checked
from apps.games.classroom import board, lesson, overview, roster, shapes, talk, turns
from apps.games.classroom.api import serializers
from apps.games.classroom.models import Reminder
from apps.games.classroom.reveal import reveal
from apps.games.database import writing
from apps.games.shapes import Page, Seat
from apps.realtime.held import Held

MESSAGES = Limit("messages", "10/30 seconds")
TEAM_CHANGES = Limit("team-changes", "20/minute")


class Board(MatchView):
    role = Role.AUDIENCE

    @contract(shapes.Board)
    def get(self, request: Request) -> HttpResponse:
        """The room's settings, the turn, the latest question and announcement, and headlines."""
        return json_response(board.read(self.viewer, self.viewer.public_scene))


class Reveal(MatchView):
    role = Role.AUDIENCE

    @contract(shapes.Reveal)
    def get(self, request: Request) -> HttpResponse:
        """The true period and symbols of a blind match. 409 until it has ended."""
        return json_response(reveal(self.viewer))


class Ready(MatchView):
    role = Role.SEAT

    @contract(shapes.Turn, body=serializers.Ready)
    def post(self, request: Request) -> Held:
        """Says that the seat's orders for this turn are in, or takes that back."""
        given = checked(serializers.Ready, request.data)
        return self.hold(turns.SetReady(self.viewer.own_seat.pk, **given))


class OwnTeam(MatchView):
    role = Role.SEAT

    @contract(Seat, body=serializers.Team)
    def post(self, request: Request) -> Held:
        """In the lobby: joins the team of that name, or founds it. An empty name leaves."""
        team, seat = checked(serializers.Team, request.data)["team"], self.viewer.own_seat
        within(TEAM_CHANGES, seat.pk)
        return self.hold(roster.JoinTeam(seat.pk, team))


class Messages(MatchView):
    @contract(Page[shapes.Message])
    def get(self, request: Request) -> HttpResponse:
        """The latest of the chat and the announcements, oldest first."""
        return json_response(Page(talk.latest(self.viewer.match)))

    @contract(shapes.Message, status=201, body=serializers.NewMessage)
    def post(self, request: Request) -> Held:
        text, seat = checked(serializers.NewMessage, request.data)["text"], self.viewer.seat
        if seat:
            within(MESSAGES, seat.pk)
        return self.hold(talk.Say(seat.pk if seat else None, text), status=201)


def within(limit: Limit, seat_id: int) -> None:
    if not limit.hit(seat_id):
        raise Problem("too_many_requests", _("Not so fast. Try again in a moment."), 429)


class Questions(MatchView):
    roles = {"POST": Role.HOST}

    @contract(Page[shapes.Question])
    def get(self, request: Request) -> HttpResponse:
        """Those asked so far, the newest first. A seat gets only its own answers."""
        return json_response(Page(lesson.questions_for(self.viewer)))

    @contract(shapes.Question, status=201, body=serializers.NewQuestion)
    def post(self, request: Request) -> Held:
        given = checked(serializers.NewQuestion, request.data)
        return self.hold(lesson.AskQuestion(**given), status=201)


class Answers(MatchView):
    role = Role.SEAT

    @contract(shapes.Answer, status=201, body=serializers.NewAnswer)
    def post(self, request: Request, number: int) -> Held:
        """A seat answers once, and nobody can change it."""
        text = checked(serializers.NewAnswer, request.data)["text"]
        return self.hold(lesson.AnswerQuestion(self.viewer.own_seat.pk, number, text), status=201)


class Holdings(MatchView):
    @contract(shapes.Holdings)
    def get(self, request: Request, number: int) -> HttpResponse:
        """Any portfolio, for a host or if portfolios are public."""
        return json_response(overview.holdings(self.viewer, number))


class OwnReminder(MatchView):
    role = Role.SEAT

    @contract(shapes.Reminder)
    def get(self, request: Request) -> HttpResponse:
        found = Reminder.objects.filter(seat=self.viewer.own_seat).first()
        return json_response(shapes.Reminder(found.address if found else ""))

    @contract(shapes.Reminder, body=serializers.NewReminder)
    def post(self, request: Request) -> HttpResponse:
        """Sets the ntfy topic that hears of turns. An empty address turns it off."""
        address = checked(serializers.NewReminder, request.data)["address"]
        seat, language = self.viewer.own_seat, translation.get_language()
        with writing():
            Reminder.objects.filter(seat=seat).exclude(address=address).delete()
            if address:
                Reminder.objects.update_or_create(
                    {"language": language}, seat=seat, address=address
                )
        return json_response(shapes.Reminder(address))
