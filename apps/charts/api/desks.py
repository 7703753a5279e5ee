"""Endpoints under /api/v1/desks/."""

from collections.abc import Callable
from typing import Any, cast

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework.authentication import SessionAuthentication
from rest_framework.request import Request
from rest_framework.views import APIView

from apps.accounts.api import Problem, error_response, json_response
from apps.accounts.authentication import HostTokenAuthentication, bearer_token
from apps.accounts.contract import contract
from apps.charts import access, desks, present, shapes
from apps.charts.api import board, serializers
from apps.charts.live import creation
from apps.charts.models import Desk
from apps.charts.places import DeskPlace
from apps.charts.stream import service
from apps.engine.money import to_cents
from apps.games.access import Viewer
from apps.games.api.base import checked
from apps.games.shapes import Match, Page
from apps.games.snapshot import describe


class AtDesk(board.BoardView):
    authentication_classes = [HostTokenAuthentication]  # Only for the header of a 401.

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        self.desk_id = kwargs.pop("desk_id")
        response = super().dispatch(request, *args, **kwargs)
        response["Cache-Control"] = "no-store"
        return response

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        self.format_kwarg = None
        self.member = access.member_of(request._request, self.desk_id)
        if not bearer_token(request):
            SessionAuthentication().enforce_csrf(request)
        self.desk = self.member.desk
        self.place, self.person = DeskPlace(self.desk), access.person_at_desk(self.member)

    def settle(self, symbol: str, response: HttpResponse) -> HttpResponseBase:
        service.tell_of_change(symbol)
        return response

    def require_owner(self) -> None:
        if not access.is_owner(self.member):
            raise PermissionDenied(_("Only the desk's owner may do this."))

    def ask_feed(
        self, about: str, respond: Callable[[bytes], HttpResponse] = service.as_json, **more: Any
    ) -> HttpResponseBase:
        return service.ask(self.desk.feed, self.desk.topic, about, respond, **more)


class Desks(APIView):
    @contract(Page[shapes.Desk])
    def get(self, request: Request) -> HttpResponse:
        """The desks that you are a member of."""
        rows = Desk.objects.filter(members__user=cast(User, request.user))
        return json_response(Page([present.desk(each) for each in rows]))

    @contract(shapes.Desk, status=201, body=serializers.NewDesk)
    def post(self, request: Request) -> HttpResponse:
        """Makes a desk. Unless it names a feed, it is on the offline replay."""
        given = checked(serializers.NewDesk, request.data)
        return json_response(present.desk(desks.create(cast(User, request.user), **given)), 201)


class OneDesk(AtDesk):
    @contract(shapes.Desk)
    def get(self, request: Request) -> HttpResponse:
        """Its settings, watchlist and members."""
        return json_response(present.desk(self.desk))

    @contract(shapes.Desk, body=serializers.DeskChange)
    def patch(self, request: Request) -> HttpResponse:
        """Changes its name, feed, averages or the width of a cluster. For its owner."""
        self.require_owner()
        desks.change(self.desk, **checked(serializers.DeskChange, request.data))
        return self.get(request)

    @contract(status=204)
    def delete(self, request: Request) -> HttpResponse:
        """Deletes it, with every drawing and alert. For its owner."""
        self.require_owner()
        desks.delete(self.desk)
        return HttpResponse(status=204)


class Watchlist(AtDesk):
    @contract(dict[str, Any])
    def get(self, request: Request) -> HttpResponseBase:
        """Each symbol's last quote, and the feed's `status`."""
        return self.ask_feed("quotes")

    @contract(shapes.Desk, body=serializers.Symbols)
    def post(self, request: Request) -> HttpResponse:
        """Adds symbols, parted by spaces or commas."""
        self.spend(board.EDITS)
        desks.watch(self.desk, checked(serializers.Symbols, request.data)["symbols"])
        return json_response(present.desk(self.desk))


class OneListing(AtDesk):
    @contract(status=204)
    def delete(self, request: Request, symbol: str) -> HttpResponse:
        """Takes it off the watchlist. Its alerts rest until it is added again."""
        desks.unwatch(self.desk, self.identity(symbol))
        return HttpResponse(status=204)


class OneMember(AtDesk):
    @contract(status=204)
    def delete(self, request: Request, number: int) -> HttpResponse:
        """Leaves the desk. Its owner may remove anyone else, which also changes the invite."""
        member = get_object_or_404(self.desk.members, pk=number)
        if member != self.member:
            self.require_owner()
        if access.is_owner(member):
            raise Problem("owner_stays", _("The owner cannot leave. Delete the desk instead."))
        desks.dismiss(member, new_invite=member != self.member)
        return HttpResponse(status=204)


class LiveMatches(AtDesk):
    @contract(Match, status=201, body=serializers.NewLiveMatch)
    def post(self, request: Request) -> HttpResponseBase:
        """Makes a match on today's market, with this desk's feed and watchlist. For its owner."""
        self.require_owner()
        given = checked(serializers.NewLiveMatch, request.data)
        money = to_cents(given["cash"]), to_cents(given["monthly_contribution"])
        setup, options = creation.plan(self.desk, given["end"], *money, given["rules"])

        def create(pasts: bytes) -> HttpResponse:
            try:
                match = creation.create(self.desk, given["name"], setup, options, pasts)
            except Problem as problem:
                return error_response(str(problem.get_codes()), str(problem.detail), 409)
            service.tell_of_change()
            return json_response(describe(request, Viewer(match, host_id=match.host_id)), 201)

        return self.ask_feed("pasts", create)


class Plot(AtDesk):
    @contract(dict[str, Any], query=(serializers.PlotQuery,))
    def get(self, request: Request) -> HttpResponseBase:
        """A symbol's bars and indicators, in columns. 503 `warming` while its history loads."""
        query = checked(serializers.PlotQuery, request.query_params)
        return self.ask_feed("plot", **query | {"symbol": self.identity(query["symbol"])})
