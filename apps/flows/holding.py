"""A request's wait for its run. Whatever happens to the run, the request gets one reply."""

import itertools
import time
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.utils import translation
from django.utils.translation import gettext as _

from apps.accounts.api import Problem, error_response, json_response
from apps.flows import orchestrator, replies, rows
from apps.flows.models import UNFINISHED, Flow, Run
from apps.flows.values import Invalid, unpack
from apps.realtime.held import Held
from apps.realtime.inbox import Message, inbox


def admit(flow: Flow) -> None:
    recent, unfinished = _load(flow.pk, int(time.monotonic()))
    if next(recent) >= flow.runs_a_minute:
        detail = _("This flow runs at most %d times a minute.") % flow.runs_a_minute
        raise Problem("too_many_requests", detail, 429)
    if unfinished >= flow.owner.allowance.unfinished_runs:
        raise Problem("overloaded", _("Too many runs of this flow have not ended yet."), 503)


@lru_cache(maxsize=1000)
def _load(flow_id: int, _second: int) -> tuple[Iterator[int], int]:
    """The rows speak for all processes, once a second. In between, this one counts its own."""
    runs = Run.objects.filter(flow_id=flow_id)
    recent = runs.filter(created_at__gt=time.time() - 60, trigger__in=orchestrator.HELD)
    return itertools.count(recent.count()), runs.filter(UNFINISHED).count()


def hold(
    run: Run, timeout_s: float, respond: Callable[[str], HttpResponseBase] | None = None
) -> Held:
    """Starts the run once the wait is registered. `respond(id)` replaces the flow's own reply."""
    run.reply_to, id, language = inbox.name, run.id, translation.get_language()
    unstarted = [run]  # Emptied, so that a long wait does not keep the inputs in memory.

    def begin() -> HttpResponseBase | None:
        with translation.override(language):
            try:
                started = orchestrator.start(unstarted.pop())
            except Invalid as error:
                return error_response(error.code, str(error), 409, run_id=id)
            return from_its_row() if started.has_ended else None

    def from_its_row() -> HttpResponseBase:
        with translation.override(language):
            return respond(id) if respond else outcome(id, unfinished=timed_out)

    def answer(message: Message | None) -> HttpResponseBase:
        if message is None or respond:
            return from_its_row()
        if message["result"] is None:  # This is the event loop, so go back to a thread.
            return Held(id, timeout_s, answer, begin=from_its_row)
        return replies.response_for(id, unpack(message["result"]))

    return Held(id, timeout_s, answer, begin=begin, quick=respond is None)


def outcome(id: str, unfinished: Callable[[str], HttpResponse]) -> HttpResponse:
    if (run := rows.find(Run, "id", id)) is None:
        error = {"step": None, "code": "interrupted", "message": _("This flow was deleted.")}
        return replies.response_for(id, {"error": error})
    return replies.response_for(id, unpack(run.result)) if run.has_ended else unfinished(id)


def timed_out(id: str) -> HttpResponse:
    detail = _("The run has not ended yet. It goes on, and its result can be fetched later.")
    return _pointing_to(id, 408, code="timeout", detail=detail)


def accepted(id: str) -> HttpResponse:
    return _pointing_to(id, 202, status="running")


def _pointing_to(id: str, http_status: int, **body: Any) -> HttpResponse:
    path = f"/flows/runs/{id}/"
    response = json_response(body | {"run_id": id, "result_url": path}, http_status)
    response["X-Run-Id"], response["Location"] = id, path
    return response
