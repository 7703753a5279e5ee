"""The host's console."""

from typing import cast

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext as _
from rest_framework.request import Request
from rest_framework.views import APIView

from apps.accounts import hosts
from apps.accounts.addresses import public_url
from apps.accounts.api import Problem, decode, json_response
from apps.accounts.contract import contract
from apps.games import dispatch, snapshot
from apps.games import shapes as core
from apps.games.access import Role, Viewer, audience_token
from apps.games.api.base import MatchView, checked
from apps.games.classroom import overview, roster, scenarios, shapes, talk, turns
from apps.games.classroom.api import serializers
from apps.games.classroom.options import Room
from apps.games.classroom.state import Audience
from apps.games.database import writing
from apps.games.envelopes import Outcome
from apps.games.models import Match
from apps.games.shapes import Page
from apps.realtime.held import Held
from apps.realtime.notify import expel

MAX_COHOSTS = 20


class HostView(MatchView):
    role = Role.HOST


class RoomSettings(HostView):
    @contract(Room, body=serializers.RoomChanges)
    def patch(self, request: Request) -> Held:
        return self.hold(roster.ChangeRoom(dict(checked(serializers.RoomChanges, request.data))))


class Roster(HostView):
    @contract(Page[shapes.RosterRow])
    def get(self, request: Request) -> HttpResponse:
        return json_response(Page(overview.roster(self.viewer.match)))


class Trades(HostView):
    @contract(Page[shapes.Trade])
    def get(self, request: Request) -> HttpResponse:
        """The class's latest closed orders, with their authors and reasons."""
        return json_response(Page(overview.trades(self.viewer)))


class OneSeat(HostView):
    @contract(core.Seat, body=serializers.Nickname)
    def patch(self, request: Request, seat: int) -> Held:
        return self.hold(roster.RenameSeat(seat, **checked(serializers.Nickname, request.data)))

    @contract(core.Seat)
    def delete(self, request: Request, seat: int) -> Held:
        """The seat leaves the ranking, and its link and token stop working."""
        return self.hold(turns.RemovePlayer(seat))


class SeatLink(HostView):
    @contract(shapes.Link)
    def post(self, request: Request, seat: int) -> Held:
        """A new personal link and token. The old ones stop working."""

        def respond(outcome: Outcome) -> HttpResponseBase:
            if outcome.refusal:
                return dispatch.as_json(outcome)
            token = decode(outcome.body)
            url = public_url(request, reverse("rejoin", args=[token]))
            return json_response(shapes.Link(url, token))

        return self.hold(roster.ReissueSeat(seat), respond=respond)


class SeatTeam(HostView):
    @contract(core.Seat, body=serializers.Team)
    def post(self, request: Request, seat: int) -> Held:
        """Moves a player to the team of that name, whose portfolio replaces their own."""
        team = checked(serializers.Team, request.data)["team"]
        return self.hold(roster.JoinTeam(seat, team, by_host=True))


class Teams(HostView):
    @contract(Page[core.Seat], body=serializers.TeamSize)
    def post(self, request: Request) -> Held:
        """In the lobby: deals everyone at random into teams of at most that size."""
        size = checked(serializers.TeamSize, request.data)["size"]
        return self.hold(roster.DealTeams(size, _("Team")))


class CloseTurn(HostView):
    @contract(core.Match, body=serializers.WhichTurn)
    def post(self, request: Request) -> Held:
        """Closes the turn now, and answers when its days are played."""
        return self.hold(turns.CloseTurn(**checked(serializers.WhichTurn, request.data)))


class HoldTurn(HostView):
    @contract(shapes.Turn, body=serializers.TurnHold)
    def post(self, request: Request) -> Held:
        """A held turn stays open. Releasing it starts a whole new deadline."""
        return self.hold(turns.HoldTurn(**checked(serializers.TurnHold, request.data)))


class Announcements(HostView):
    @contract(shapes.Message, status=201, body=serializers.NewMessage)
    def post(self, request: Request) -> Held:
        """It stays on every screen until the next one, or until it is deleted."""
        text = checked(serializers.NewMessage, request.data)["text"]
        return self.hold(talk.Say(None, text, is_announcement=True), status=201)

    @contract()
    def delete(self, request: Request) -> Held:
        """Takes the latest off the screens. It stays among the messages."""
        return self.hold(talk.ClearAnnouncement())


class OneMessage(HostView):
    @contract()
    def delete(self, request: Request, message: int) -> Held:
        return self.hold(talk.Unsay(min(message, 2**62)))


def audience_link(request: HttpRequest, match: Match, links: int | None = None) -> shapes.Link:
    token = audience_token(match, Audience.of(match).links if links is None else links)
    return shapes.Link(public_url(request, reverse("watch", args=[match.pk, token])), token)


class AudienceLink(HostView):
    @contract(shapes.Link)
    def get(self, request: Request) -> HttpResponse:
        """The read-only link for a projector and for spectators."""
        return json_response(audience_link(request, self.viewer.match))

    @contract(shapes.Link)
    def post(self, request: Request) -> Held:
        """Replaces it. Whoever is watching by the old one is cut off."""

        def respond(outcome: Outcome) -> HttpResponseBase:
            if outcome.refusal:
                return dispatch.as_json(outcome)
            return json_response(audience_link(request, self.viewer.match, decode(outcome.body)))

        return self.hold(roster.ReplaceAudienceLink(), respond=respond)


def cohosts_of(match: Match) -> list[shapes.Host]:
    return [shapes.Host(*row) for row in match.cohosts.order_by("id").values_list("id", "username")]


class Cohosts(HostView):
    roles = {"POST": Role.OWNER}

    @contract(Page[shapes.Host])
    def get(self, request: Request) -> HttpResponse:
        return json_response(Page(cohosts_of(self.viewer.match)))

    @contract(shapes.Host, status=201, body=serializers.NewCohost)
    def post(self, request: Request) -> HttpResponse:
        """The server's owner may name a new host, and gets that host's one-time sign-in link."""
        match, name = self.viewer.match, checked(serializers.NewCohost, request.data)["username"]
        user, link = User.objects.filter(username=name).first(), None
        if user is None and not match.host.is_superuser:
            raise Problem("no_such_host", _("No host has this name."))
        if user == match.host or match.cohosts.count() >= MAX_COHOSTS:
            detail = _("A match has up to %(limit)d co-hosts, besides its own host.")
            raise Problem("cohost_refused", detail % {"limit": MAX_COHOSTS})
        with writing():
            if user is None:
                user = hosts.find_or_create(name)
                link = public_url(request, hosts.invitation_path(user))
            match.cohosts.add(user)
        return json_response(shapes.Host(user.pk, user.username, link), 201)


class OneCohost(MatchView):
    role = Role.OWNER

    @contract(status=204)
    def delete(self, request: Request, user: int) -> HttpResponse:
        match = self.viewer.match
        with writing():
            match.cohosts.remove(get_object_or_404(match.cohosts, pk=user))
        expel(match.topic, f"host:{user}")
        return HttpResponse(status=204)


class SavePreset(HostView):
    @contract(shapes.Preset, status=201, body=serializers.NewPreset)
    def post(self, request: Request) -> HttpResponse:
        """Saves the match's settings and questions, to set it up again in one call."""
        name = checked(serializers.NewPreset, request.data)["name"]
        host = User.objects.get(pk=cast(int, self.viewer.host_id))
        with writing():
            preset = scenarios.save_preset(self.viewer.match, host, name)
        return json_response(shapes.Preset(preset.pk, preset.name), 201)


def created(request: Request, match: Match) -> HttpResponse:
    return json_response(snapshot.describe(request, Viewer(match, host_id=match.host_id)), 201)


class Scenarios(APIView):
    @contract(Page[shapes.Scenario])
    def get(self, request: Request) -> HttpResponse:
        return json_response(Page(scenarios.listed()))


class ScenarioMatches(APIView):
    @contract(core.Match, status=201)
    def post(self, request: Request, key: str) -> HttpResponse:
        """Creates a match with the scenario's period, pauses and questions."""
        return created(request, scenarios.set_up(key, cast(User, request.user)))


class Presets(APIView):
    @contract(Page[shapes.Preset])
    def get(self, request: Request) -> HttpResponse:
        return json_response(Page(scenarios.presets_of(cast(User, request.user))))


class OnePreset(APIView):
    @contract(status=204)
    def delete(self, request: Request, preset: int) -> HttpResponse:
        get_object_or_404(cast(User, request.user).presets, pk=preset).delete()
        return HttpResponse(status=204)


class PresetMatches(APIView):
    @contract(core.Match, status=201)
    def post(self, request: Request, preset: int) -> HttpResponse:
        """Creates a match from the preset. A drawn period is drawn anew."""
        return created(request, scenarios.set_up_preset(preset, cast(User, request.user)))
