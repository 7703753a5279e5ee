"""What the endpoints under /api/v1/matches/{id}/ share."""

from collections.abc import Callable
from typing import Any, ClassVar

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from rest_framework import serializers
from rest_framework.authentication import SessionAuthentication
from rest_framework.request import Request
from rest_framework.views import APIView

from apps.accounts.api import json_response
from apps.accounts.authentication import HostTokenAuthentication, bearer_token
from apps.games import dispatch, shapes
from apps.games.access import Role, Viewer, reading_consistently, viewer_of
from apps.games.envelopes import Instruction
from apps.realtime.held import Held

PAGE_ROWS = 1000


class MatchView(APIView):
    """A GET sees one commit from start to end, and cannot write."""

    role: ClassVar[Role] = Role.MEMBER
    roles: ClassVar[dict[str, Role]] = {}  # For the methods that need another.
    authentication_classes = [HostTokenAuthentication]  # Only for the header of a 401.
    viewer: Viewer

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        self.match_id = kwargs.pop("match_id")
        response = reading_consistently(super().dispatch)(request, *args, **kwargs)
        response["Cache-Control"] = "no-store"
        # DRF's two cycles would leave all of the request to the collector.
        vars(self).pop("head", None)
        self.request.parser_context = {}
        return response

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        self.format_kwarg = None
        role = self.roles.get(request.method or "", self.role)
        self.viewer = viewer_of(request._request, self.match_id, role)
        if not bearer_token(request):
            SessionAuthentication().enforce_csrf(request)
        self.viewer.require(role)

    def hold(self, instruction: Instruction, **options: Any) -> Held:
        return dispatch.hold(self.request._request, self.viewer, instruction, **options)

    def page[T](self, rows: QuerySet, show: Callable[[QuerySet], list[T]]) -> HttpResponse:
        """Oldest first. The rows have a `number`, which the shapes show as `id`."""
        query = checked(PageQuery, self.request.query_params)
        newest_first = query["order"] == "newest"
        if "after" in query:
            rows = rows.filter(**{"number__lt" if newest_first else "number__gt": query["after"]})
        rows = rows.order_by("-number" if newest_first else "number")
        return self.page_of(show(rows[: query["limit"] + 1]), query["limit"])

    def page_of[T](self, results: list[T], limit: int) -> HttpResponse:
        """One result past the limit tells that there is a next page."""
        if len(results) <= limit:
            return json_response(shapes.Page(results))
        last: Any = results[-2]
        return json_response(shapes.Page(results[:-1], with_query(self.request, after=last.id)))


class PageQuery(serializers.Serializer):
    after = serializers.IntegerField(min_value=0, max_value=2**62, required=False)
    limit = serializers.IntegerField(min_value=1, max_value=PAGE_ROWS, default=PAGE_ROWS)
    order = serializers.ChoiceField(["oldest", "newest"], default="oldest")


def checked(kind: type[serializers.Serializer], data: Any, **options: Any) -> Any:
    serializer = kind(data=data, **options)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


def with_query(request: Request, **values: object) -> str:
    query = request.query_params.copy()
    for name, value in values.items():
        query[name] = str(value)
    return request.build_absolute_uri(f"?{query.urlencode()}")
