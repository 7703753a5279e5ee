"""Creating, joining and steering a match."""

import math
from typing import Any, cast

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from rest_framework.request import Request
from rest_framework.views import APIView

from apps.accounts.api import json_response
from apps.accounts.contract import contract
from apps.games import dispatch, instructions, joining, shapes, snapshot
from apps.games.access import Role, Viewer
from apps.games.api import serializers
from apps.games.api.base import MatchView, PageQuery, checked, with_query
from apps.games.creation import delete_match
from apps.games.envelopes import Outcome
from apps.games.frames import announce_ending
from apps.realtime.held import Held

STEP_TIMEOUT_S = 300
STOP_TIMEOUT_S = 5


class Matches(APIView):
    @contract(shapes.Page[shapes.ListedMatch], query=(PageQuery,))
    def get(self, request: Request) -> HttpResponse:
        """The host's own matches, the newest first."""
        query, rows = checked(PageQuery, request.query_params), cast(User, request.user).matches
        rows = rows.filter(listed=True, id__lt=query.get("after", 2**62)).order_by("-id")[
            : query["limit"] + 1
        ]
        fields = shapes.ListedMatch.__struct_fields__
        found = [shapes.ListedMatch(*row) for row in rows.values_list(*fields)]
        if len(found) <= query["limit"]:
            return json_response(shapes.Page(found))
        return json_response(shapes.Page(found[:-1], with_query(request, after=found[-2].id)))

    @contract(shapes.Match, status=201, body=serializers.NewMatch)
    def post(self, request: Request) -> HttpResponse:
        match = serializers.NewMatch(data=request.data).create_for(cast(User, request.user))
        return json_response(snapshot.describe(request, Viewer(match, host_id=match.host_id)), 201)


class OneMatch(MatchView):
    roles = {"GET": Role.AUDIENCE, "DELETE": Role.OWNER}

    @contract(shapes.Match)
    def get(self, request: Request) -> HttpResponse:
        return json_response(snapshot.describe(request, self.viewer))

    @contract(status=204)
    def delete(self, request: Request) -> HttpResponse:
        """Deletes the match, with all that its players wrote."""
        delete_match(self.viewer.match)
        return HttpResponse(status=204)


class Snapshot(MatchView):
    role = Role.AUDIENCE

    @contract(shapes.Snapshot)
    def get(self, request: Request) -> HttpResponse:
        """What a page starts from. Frames numbered after `seq` keep it up to date."""
        return json_response(snapshot.snapshot(request, self.viewer))


class Seats(APIView):
    authentication_classes = []
    permission_classes = []

    @contract(shapes.NewSeat, status=201, body=serializers.NewSeat)
    def post(self, request: Request, match_id: int) -> Held:
        """Takes a seat. The invite code is the only credential."""
        given = checked(serializers.NewSeat, request.data)
        match = joining.match_by_code(request, given["code"], match_id)
        return joining.hold_join(request, match, given["nickname"])


class Start(MatchView):
    role = Role.HOST

    @contract(shapes.Match)
    def post(self, request: Request) -> Held:
        """Opens the first day, paused."""
        return self.hold(instructions.Start())


class Speed(MatchView):
    role = Role.HOST

    @contract(shapes.Match, body=serializers.Speed)
    def post(self, request: Request) -> Held:
        """Runs the clock. 0 pauses it."""
        return self.hold(instructions.SetSpeed(**checked(serializers.Speed, request.data)))


class Step(MatchView):
    role = Role.HOST

    @contract(shapes.Match, body=serializers.Step)
    def post(self, request: Request) -> Held:
        """Plays that many days as fast as it can, and answers when they are done."""
        step = instructions.Step(**checked(serializers.Step, request.data))
        return self.hold(step, timeout_s=STEP_TIMEOUT_S, start_within_s=dispatch.TIMEOUT_S)


class Stop(MatchView):
    role = Role.HOST

    @contract(shapes.Match)
    def post(self, request: Request) -> Held:
        """Ends the match for good. 503 means that it will end when the day closes."""
        return hold_stop(request, self.viewer)


def hold_stop(request: HttpRequest, viewer: Viewer) -> Held:
    """It only signals and waits: the match's loop does the ending."""

    def respond(outcome: Outcome) -> HttpResponseBase:
        if outcome.refusal == "timeout":
            outcome.refusal = "day_still_open"
        elif not outcome.refusal:
            announce_ending(viewer.match.topic, "stopped")
        return dispatch.as_json(outcome)

    times: Any = {"timeout_s": STOP_TIMEOUT_S, "start_within_s": math.inf}
    return dispatch.hold(request, viewer, instructions.Stop(), respond=respond, **times)
