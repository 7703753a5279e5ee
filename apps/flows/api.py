"""Flows, their runs and secrets, for a host's token or a seat's."""

from typing import Any

from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.authentication import SessionAuthentication
from rest_framework.request import Request
from rest_framework.views import APIView

from apps.accounts.api import error_response, json_response
from apps.accounts.authentication import HostTokenAuthentication, bearer_token
from apps.accounts.contract import contract
from apps.flows import (
    checks,
    document,
    endpoint,
    holding,
    library,
    orchestrator,
    present,
    secrets,
    shapes,
)
from apps.flows.document import Mistakes
from apps.flows.models import Flow, Run
from apps.flows.options import FlowOptions, SetFlowOptions
from apps.flows.owners import owner_of
from apps.flows.trials import trial_run
from apps.flows.values import Invalid, plain
from apps.games.access import Role
from apps.games.api.base import MatchView, checked, with_query
from apps.games.api.serializers import Strict
from apps.games.database import writing
from apps.games.shapes import Page
from apps.realtime.held import Held

RUNS_IN_A_PAGE = 100
DOCUMENT = (shapes.NewFlow, shapes.Source)


class OwnerView(APIView):
    authentication_classes = [HostTokenAuthentication]  # Only for the header of a 401.

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        self.format_kwarg = None
        self.owner = owner_of(request._request)
        if not bearer_token(request):
            SessionAuthentication().enforce_csrf(request)

    def handle_exception(self, exc: Exception) -> Any:
        if isinstance(exc, Mistakes):
            return error_response("invalid", str(exc), 400, errors=exc.found)
        if isinstance(exc, Invalid):
            return error_response(exc.code, str(exc), 400)
        return super().handle_exception(exc)

    def flow(self, flow_id: int) -> Flow:
        return get_object_or_404(self.owner.flows(), pk=flow_id)

    def source(self) -> str:
        """The flow itself as JSON, {"source": its text}, or the file under another type."""
        if "json" not in self.request.content_type:
            return library.decoded(endpoint.body_of(self.request._request))
        data = checks.mapping(plain(self.request.data))
        return checks.text(data["source"]) if set(data) == {"source"} else document.written(data)

    def shown(self, flow: Flow, status: int = 200) -> HttpResponse:
        return json_response(present.flow(self.request, flow), status)


class Flows(OwnerView):
    @contract(Page[shapes.ListedFlow])
    def get(self, request: Request) -> HttpResponse:
        flows = self.owner.flows().order_by("slug")
        return json_response(Page([present.listed_flow(request, each) for each in flows]))

    @contract(shapes.Flow, status=201, body=DOCUMENT)
    def post(self, request: Request) -> HttpResponse:
        return self.shown(library.save(self.owner, self.source()), 201)


class OneFlow(OwnerView):
    @contract(shapes.Flow)
    def get(self, request: Request, flow_id: int) -> HttpResponse:
        return self.shown(self.flow(flow_id))

    @contract(shapes.Flow, body=DOCUMENT)
    def put(self, request: Request, flow_id: int) -> HttpResponse:
        """Makes a new version. Runs under way keep theirs."""
        return self.shown(library.save(self.owner, self.source(), self.flow(flow_id)))

    @contract(status=204)
    def delete(self, request: Request, flow_id: int) -> HttpResponse:
        library.delete(self.flow(flow_id))
        return HttpResponse(status=204)


class Export(OwnerView):
    @contract(str, media_type="application/yaml")
    def get(self, request: Request, flow_id: int) -> HttpResponse:
        """The flow's file. It names its secrets, and holds none."""
        return library.as_file(self.flow(flow_id))


class Key(OwnerView):
    @contract(shapes.Flow)
    def post(self, request: Request, flow_id: int) -> HttpResponse:
        """Replaces the flow's token or signing key."""
        library.renew_key(flow := self.flow(flow_id))
        return self.shown(flow)


class RunsQuery(serializers.Serializer):
    before = serializers.FloatField(min_value=0, default=2**40)


class Runs(OwnerView):
    @contract(Page[shapes.ListedRun], query=(RunsQuery,))
    def get(self, request: Request, flow_id: int) -> HttpResponse:
        """The newest first."""
        before = checked(RunsQuery, request.query_params)["before"]
        earlier = present.newest_runs(self.flow(flow_id)).filter(created_at__lt=before)
        runs = list(earlier[: RUNS_IN_A_PAGE + 1])
        more = with_query(request, before=runs[-2].created_at) if runs[RUNS_IN_A_PAGE:] else None
        results = [present.listed_run(each) for each in runs[:RUNS_IN_A_PAGE]]
        return json_response(Page(results, more))

    @contract(Any, body=dict[str, Any])
    def post(self, request: Request, flow_id: int) -> HttpResponseBase:
        """Tries the flow, with the body as its inputs. The reply is the flow's own."""
        flow, given = self.flow(flow_id), endpoint.parsed_body(request._request)
        key = endpoint.checked_key(request.META.get("HTTP_IDEMPOTENCY_KEY", ""))
        return holding.hold(trial_run(flow, given, key), flow.definition.timeout)


class OneRun(OwnerView):
    def run(self, flow_id: int, run_id: str) -> Run:
        return get_object_or_404(self.flow(flow_id).runs, pk=run_id)

    @contract(shapes.Run)
    def get(self, request: Request, flow_id: int, run_id: str) -> HttpResponse:
        """Its steps, each with its input, output and time."""
        return json_response(present.run(self.run(flow_id, run_id)))

    @contract(shapes.Run)
    def delete(self, request: Request, flow_id: int, run_id: str) -> HttpResponse:
        """Interrupts it."""
        orchestrator.interrupt(self.run(flow_id, run_id).id)
        return self.get(request, flow_id, run_id)


class Secrets(OwnerView):
    @contract(Page[shapes.SecretName])
    def get(self, request: Request) -> HttpResponse:
        """Only their names."""
        return json_response(Page(list(self.owner.secrets().order_by("name").values("name"))))


class OneSecret(OwnerView):
    @contract(status=204, body=shapes.SecretValue)
    def put(self, request: Request, name: str) -> HttpResponse:
        if set(given := checks.mapping(request.data)) != {"value"}:
            raise Invalid(_("Send the secret as “value”."))
        secrets.store(self.owner, name, given["value"])
        return HttpResponse(status=204)

    @contract(status=204)
    def delete(self, request: Request, name: str) -> HttpResponse:
        with writing():
            get_object_or_404(self.owner.secrets(), name=name).delete()
        return HttpResponse(status=204)


class Permissions(Strict):
    outbound_http = serializers.BooleanField()


class MatchPermissions(MatchView):
    roles = {"PUT": Role.HOST}

    @contract(FlowOptions)
    def get(self, request: Request) -> HttpResponse:
        """What players' flows may do in this match."""
        return json_response(FlowOptions.of(self.viewer.match))

    @contract(FlowOptions, body=Permissions)
    def put(self, request: Request) -> Held:
        return self.hold(SetFlowOptions(FlowOptions(**checked(Permissions, request.data))))
