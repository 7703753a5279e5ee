"""The pages of a host's flows, or with ?match=, of this browser's seat in that match."""

import shlex
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

import msgspec
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated

from apps.accounts.api import Problem
from apps.flows import holding, library, limits, orchestrator, present, secrets, shapes
from apps.flows.definition import Definition
from apps.flows.document import Mistakes
from apps.flows.models import Flow, Owner, Run
from apps.flows.owners import own_flow, owner_of
from apps.flows.pages import examples
from apps.flows.pages.diagram import diagram, start_of
from apps.flows.trials import trial_run
from apps.flows.values import Invalid
from apps.games.database import writing
from apps.games.models import Seat

RUNS_SHOWN = 20
TRY_WAIT_S = 30
SAMPLES = {"text": "", "integer": 1, "decimal": "1.00", "boolean": True, "date": "2020-03-09"}

type View = Callable[..., HttpResponseBase]


def page(*methods: str) -> Callable[[View], View]:
    """The view gets the flow that its route names, or else the owner."""

    def decorate(view: View) -> View:
        @require_http_methods(methods)
        @wraps(view)
        def respond(request: HttpRequest, flow_id: int | None = None, **more: Any) -> Any:
            match = request.GET.get("match", "")
            match_id = int(match) if match.isdecimal() and len(match) < 10 else None
            try:
                subject = (
                    owner_of(request, match_id) if flow_id is None else own_flow(request, flow_id)
                )
            except NotAuthenticated, AuthenticationFailed:
                return redirect_to_login(request.get_full_path())
            response = view(request, subject, **more)
            add_never_cache_headers(response)
            return response

        return respond

    return decorate


def about(owner: Owner) -> dict[str, Any]:
    seat = owner.seat() if owner.seat_id else None
    query = f"?match={seat.match_id}" if seat else ""
    return {"seat": seat, "query": query, "list_url": reverse("flows") + query}


@page("GET")
def flows(request: HttpRequest, owner: Owner) -> HttpResponse:
    rows = [
        {"flow": each, "start": start_of(each.definition), "last": last_run(each)}
        for each in owner.flows().order_by("slug")
    ]
    tokens = [value for name, value in request.COOKIES.items() if name.startswith("seat_")]
    seats = Seat.objects.filter(token__in=filter(str.isprintable, tokens), removed=False)
    context = {
        "rows": rows,
        "examples": examples.EXAMPLES,
        "secrets": owner.secrets().order_by("name"),
        "seats": seats.select_related("match").order_by("-id")[:5],
    }
    return render(request, "flows/list.html", context | about(owner))


def last_run(flow: Flow) -> shapes.ListedRun | None:
    return next(whole_runs(flow, 1), None)


def whole_runs(flow: Flow, most: int) -> Iterator[shapes.ListedRun]:
    """A branch's run is reached from its parent's."""
    return map(present.listed_run, present.newest_runs(flow).exclude(trigger="parallel")[:most])


@page("POST")
def change_secret(request: HttpRequest, owner: Owner) -> HttpResponse:
    try:
        if "delete" in request.POST:
            with writing():
                owner.secrets().filter(name=request.POST["delete"].replace("\0", "")).delete()
        else:
            secrets.store(owner, request.POST.get("name", "").strip(), request.POST.get("value"))
            messages.success(request, _("The secret was saved."))
    except Invalid as error:
        messages.error(request, str(error))
    return redirect(about(owner)["list_url"])


@page("GET", "POST")
def new(request: HttpRequest, owner: Owner) -> HttpResponse:
    if request.method == "GET":
        return editor(request, owner, examples.source_for(owner, request.GET.get("example", "")))
    if file := request.FILES.get("file"):  # Shown first: a stranger's flow acts with your rights.
        return editor(request, owner, library.decoded(file.read(limits.DOCUMENT_BYTES)))
    return save(request, owner, None)


@page("GET", "POST")
def edit(request: HttpRequest, flow: Flow) -> HttpResponse:
    if request.method == "GET":
        return editor(request, flow.owner, flow.document.source, flow)
    if request.POST.get("version") != str(flow.version):
        problem = _("This flow was changed elsewhere. Save again to replace that version.")
        return editor(request, flow.owner, request.POST.get("source", ""), flow, problem)
    return save(request, flow.owner, flow)


def save(request: HttpRequest, owner: Owner, replacing: Flow | None) -> HttpResponse:
    source = request.POST.get("source", "")
    try:
        saved = library.save(owner, source, replacing)
    except Mistakes:
        problem = _("Nothing was saved. Mend the mistakes below.")
    except Problem as refusal:
        problem = str(refusal)
    else:
        messages.success(request, _("Version %d was saved.") % saved.version)
        return redirect("flow", saved.pk)
    return editor(request, owner, source, replacing, problem)


def editor(
    request: HttpRequest, owner: Owner, source: str, flow: Flow | None = None, problem: str = ""
) -> HttpResponse:
    context = {"source": source, "flow": flow, "problem": problem, **verdict(owner, source)}
    if flow:
        shown, sample = present.flow(request, flow), sample_inputs(flow.definition)
        context |= {"shown": shown, "sample": sample, "curl": curl(shown, flow.definition)}
        context |= latest_runs(flow)
    return render(request, "flows/editor.html", context | about(owner))


def verdict(owner: Owner, source: str) -> dict[str, Any]:
    try:
        return {"diagram": diagram(library.check(owner, library.tidied(source)).definition)}
    except Mistakes as error:
        return {"mistakes": error.found}


def sample_inputs(flow: Definition) -> str:
    given = {
        each.name: SAMPLES.get(each.type) if each.required else each.default
        for each in flow.inputs
        if each.required or each.default is not None
    }
    return msgspec.json.format(msgspec.json.encode(given), indent=0).decode()


def curl(shown: shapes.Flow, flow: Definition) -> str:
    if not shown.url or shown.auth == "hmac":
        return ""
    words = ["curl", shown.url]
    if shown.auth != "open":
        words += ["-H", "Authorization: Bearer TOKEN"]
    if "GET" not in flow.methods or any(each.required for each in flow.inputs):
        words += ["--json", sample_inputs(flow)]
    return shlex.join(words)


@page("POST")
def check(request: HttpRequest, owner: Owner) -> HttpResponse:
    context = verdict(owner, request.POST.get("source", ""))
    return render(request, "flows/editor.html#verdict", context)


def latest_runs(flow: Flow) -> dict[str, Any]:
    return {"flow": flow, "runs": whole_runs(flow, RUNS_SHOWN)}


@page("GET")
def runs(request: HttpRequest, flow: Flow) -> HttpResponse:
    return render(request, "flows/editor.html#runs", latest_runs(flow))


@page("POST")
def try_it(request: HttpRequest, flow: Flow) -> HttpResponseBase:
    def respond(run_id: str) -> HttpResponse:
        response = render(request, "flows/run.html#tried", told(get_object_or_404(Run, pk=run_id)))
        response["HX-Trigger"] = "tried"
        return response

    try:
        given = msgspec.json.decode(request.POST.get("inputs", "").strip() or "{}")
        return holding.hold(
            trial_run(flow, given, draft=request.POST.get("source")), TRY_WAIT_S, respond
        )
    except (msgspec.MsgspecError, RecursionError) as error:
        problem = _("The inputs are not valid JSON: %s") % error
    except (Invalid, Mistakes, Problem) as error:
        problem = str(error)
    return render(request, "flows/run.html#refused", {"problem": problem})


def told(row: Run) -> dict[str, Any]:
    shown = present.run(row)
    outcomes = {each.step: "failed" if each.error else "done" for each in shown.steps}
    if shown.current_step:
        outcomes[shown.current_step] = "current"
    return {"run": shown, "diagram": diagram(row.definition, outcomes)}


@page("GET", "POST")
def run(request: HttpRequest, flow: Flow, run_id: str) -> HttpResponse:
    row = get_object_or_404(flow.runs, pk=run_id)
    if request.method == "POST":
        orchestrator.interrupt(run_id)
        return redirect(request.path)
    return render(request, "flows/run.html", {"flow": flow} | told(row) | about(flow.owner))


@page("GET")
def find_run(request: HttpRequest, flow: Flow, run_id: str) -> HttpResponse:
    """A parent's or a child's, which may belong to another of the owner's flows."""
    row = get_object_or_404(Run, pk=run_id, flow__in=flow.owner.flows())
    return redirect("flow_run", row.flow_id, row.id)


@page("GET")
def export(request: HttpRequest, flow: Flow) -> HttpResponse:
    return library.as_file(flow)


@page("POST")
def renew_key(request: HttpRequest, flow: Flow) -> HttpResponse:
    library.renew_key(flow)
    messages.success(request, _("The flow has a new key. The old one no longer works."))
    return redirect("flow", flow.pk)


@page("POST")
def delete(request: HttpRequest, flow: Flow) -> HttpResponse:
    library.delete(flow)
    messages.success(request, _("The flow was deleted."))
    return redirect(about(flow.owner)["list_url"])
