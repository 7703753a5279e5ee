"""Starting and ending runs, and telling whoever waits."""

import hashlib
import secrets
import time
from copy import copy
from typing import Any

import msgspec
from django.conf import settings
from django.db import IntegrityError
from django.db.models import Value
from django.db.models.functions import Concat
from django.utils import translation
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from apps.flows import bus, rows
from apps.flows.models import Flow, Owner, Run
from apps.flows.state import State
from apps.flows.values import Invalid, pack, shortened
from apps.realtime.held import reply
from apps.realtime.inbox import Letter, inbox

TURN = "turn"
HELD = ("http", "try")  # The triggers for which a request waits. For others, a match's clock may.
RUN_ENDED = "run_ended"
OVERDUE_S = 5
SENT_WITH_THE_REPLY_BYTES = 8000  # A larger result is read from its row.
AT_HAND, SMALL_STATE_BYTES, FRESH_S = 100, 8000, 0.05

_just_started: dict[str, Run] = {}  # By id, to spare a first turn its read.


def run_id(flow: Flow, key: str = "") -> str:
    """A key always gives the same id, so the primary key is what keeps it from acting twice."""
    if not key:
        return secrets.token_hex(16)
    name = f"{flow.pk} {key}".encode(errors="replace")
    return salted_hmac("flows.run", name, algorithm="sha256").hexdigest()[:32]


def new_run(flow: Flow, inputs: Any, trigger: str, key: str = "") -> Run:
    run = row_for(run_id(flow, key), flow, State(inputs, inputs, flow.language), trigger)
    if key:
        in_order = msgspec.json.encode(inputs, order="sorted")
        run.fingerprint = hashlib.blake2b(in_order, digest_size=16).hexdigest()
    return run


def row_for(id: str, flow: Flow, state: State, trigger: str) -> Run:
    now = time.time()
    run = Run(
        id=id,
        flow_id=flow.pk,
        document_id=flow.document_id,
        version=flow.version,
        trigger=trigger,
        status=Run.Status.RUNNING.value,
        created_at=now,
        due_at=now + OVERDUE_S,
        state=state.packed(),
    )
    run.owner = flow.owner
    return run


def start(run: Run) -> Run:
    """Commits it and sends its first step. If its key was used before, gives that run instead."""
    try:
        rows.commit(lambda: rows.add(run))
    except IntegrityError:
        return _join_first(run)
    if settings.EMBEDDED and len(run.state) <= SMALL_STATE_BYTES and len(_just_started) < AT_HAND:
        _just_started[run.id] = copy(run)
    send(run)
    return run


def run_for_a_turn(id: str) -> Run | None:
    """One that had to queue is read again: it may have been interrupted or deleted."""
    run = _just_started.pop(id, None)
    return run if run and time.time() < run.created_at + FRESH_S else rows.find(Run, "id", id)


def _join_first(again: Run) -> Run:
    same = Run.objects.filter(id=again.id)
    if again.reply_to:
        strangers = same.filter(finished_at=None).exclude(reply_to__contains=again.reply_to)
        also = Concat("reply_to", Value(f" {again.reply_to}"))
        rows.commit(lambda: strangers.update(reply_to=also))
    if (first := same.first()) is None:
        raise Invalid(_("This flow was deleted."), "deleted")
    if first.fingerprint != again.fingerprint:
        raise Invalid(_("This key was already used with other inputs."), "idempotency_key_reused")
    return first


def job_for(id: str, flow_id: int, owner: Owner) -> bus.Job:
    return bus.Job(TURN, id, f"flow {flow_id}", owner.name)


def job_of(run: Run) -> bus.Job:
    if run.owner is None:
        flow = rows.find(Flow, "id", run.flow_id)
        run.owner = flow.owner if flow else Owner()  # Deleted, so the job will find no run.
    return job_for(run.id, run.flow_id, run.owner)


def send(run: Run) -> None:
    bus.send(job_of(run))


def end(run: Run, state: State, status: Run.Status, result: dict[str, Any]) -> None:
    """Only changes the object."""
    if run.parent:
        result = result | {"steps": state.steps, "seconds": state.seconds}
    run.status, run.due_at, run.finished_at = status.value, None, time.time()
    run.state, run.result = pack({"inputs": shortened(state.inputs)}), pack(result)


def announce(run: Run, reply_to: str) -> None:
    """After the commit that ended it."""
    if run.parent:
        bus.send(job_of(run)._replace(argument=run.parent))
    result = run.result if len(run.result) <= SENT_WITH_THE_REPLY_BYTES else None
    if run.trigger in HELD and reply_to:
        inbox.post([reply(each, run.id, result=result) for each in reply_to.split()])
    elif reply_to:
        inbox.post([Letter(reply_to, {"type": RUN_ENDED, "run": run.id})])


def interrupt(id: str) -> None:
    """Ends a run and those that it waits for. A step under way finishes, and is ignored."""
    while (run := rows.find(Run, "id", id)) and not run.has_ended:
        state = State.of(run.state)
        with translation.override(state.language):
            step = state.step(run.definition).id
            error = {"step": step, "code": "interrupted", "message": _("The run was interrupted.")}
        end(run, state, Run.Status.INTERRUPTED, {"error": error})
        if (reply_to := rows.commit(lambda: rows.update(run))) is not None:
            announce(run, reply_to)
            for child in state.children.values():
                interrupt(child)
