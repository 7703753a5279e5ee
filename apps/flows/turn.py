"""A runner's turn at a run: steps are done until one must wait, has had an effect, or it ends.

Any number of runners may be handed the same run. A step without effects is harmless twice, and
one with an effect is claimed first. Every commit checks the row's turn, so only one goes on.
"""

import hashlib
import logging
import time
from contextlib import suppress
from functools import cached_property
from typing import Any

from django.db import DatabaseError, InterfaceError
from django.utils import translation
from django.utils.translation import gettext as _

from apps.flows import inputs, limits, orchestrator, replies, rows, secrets
from apps.flows.alarms import alarms
from apps.flows.definition import ON_ERROR, Step, resolved
from apps.flows.models import LogPart, Run
from apps.flows.orchestrator import OVERDUE_S
from apps.flows.state import State
from apps.flows.steps.kinds import Call, Enter, Fork, Refused, Sleep
from apps.flows.values import Invalid, masked, pack, plain, shortened, unpack

logger = logging.getLogger(__name__)

SLICE_S = 0.25  # After this long it commits, and other runs get their turn.
CLAIM_MARGIN_S = 2
MAX_CLAIMS = 5
LOOK_AT_CHILDREN_S = 30  # In case the message from the last one was lost.
LOG_IN_THE_ROW_BYTES = 16_000
SUBFLOW = ""  # Its name among a step's children.

Status = Run.Status


class TurnOver(Exception):
    """The run waits, or is now in other hands."""


def take_turn(run_id: str) -> None:
    run = orchestrator.run_for_a_turn(run_id)
    if run is None or run.has_ended:
        return
    state = State.of(run.state)
    if state.not_before > time.time():  # A repeated message, or one from a clock that is ahead.
        alarms.set(state.not_before, orchestrator.job_of(run))
        return
    with translation.override(state.language), suppress(TurnOver):
        Turn(run, state).take()


class Turn:
    def __init__(self, run: Run, state: State) -> None:
        self.run, self.state, self.flow = run, state, run.definition
        self.records: list[dict[str, Any]] = unpack(run.log) if run.log else []
        self.ends_at = time.monotonic() + SLICE_S

    def take(self) -> None:
        while self.state.frames:
            step = self.state.step(self.flow)
            self.try_step(step)
            if self.state.frames and (step.kind.has_effect or time.monotonic() > self.ends_at):
                self.commit(Status.RUNNING, time.time() + OVERDUE_S)
                orchestrator.send(self.run)
                return
        self.finish()

    def try_step(self, step: Step) -> None:
        state = self.state
        call = Call(self.run, {}, self.names(), f"{self.run.id}-{state.serial}")
        began = state.waiting_since or time.time()
        try:
            result = self.resume(step) if state.waiting_since else self.perform(step, call)
        except Invalid as error:
            failure = {"step": step.id, "code": error.code, "message": self.masked(str(error))}
            self.record(step, call, began, error=failure["message"])
            self.retry_or_fail(step, failure, may_retry=not isinstance(error, Refused))
            return
        if isinstance(result, Sleep):
            state.waiting_since = began
            self.sleep(result.seconds)
        elif isinstance(result, Enter):
            self.record(step, call, began, output=len(result.items or ()) or result.block)
            if block := step.blocks.get(result.block):
                state.enter(block, result.items)
            else:
                state.succeed(self.flow, state.previous)
        else:
            self.record(step, call, began, output=result)
            state.succeed(self.flow, result)

    def names(self) -> dict[str, Any]:
        return self.state.names() | {"run": {"id": self.run.id, "flow": self.flow.slug}}

    def perform(self, step: Step, call: Call) -> Any:
        self.spend_a_step()
        began, kind = time.monotonic(), step.kind
        try:
            names = call.names | {"secrets": self.secrets} if kind.sees_secrets else call.names
            call.fields = resolved(step.fields, kind.fields, names)
            if kind.permit:
                kind.permit(self.run.flow.owner, self.flow.match, call.fields)
            timeout_s = 0 if kind.forks else call.fields.get("timeout", 0)
            if kind.has_effect or timeout_s > OVERDUE_S:
                self.claim(timeout_s)
            result = kind.perform(call)
            if isinstance(result, Fork):
                self.fork(step, call, result)
            return result if isinstance(result, Enter | Sleep) else self.masked(plain(result))
        except Invalid, TurnOver, DatabaseError, InterfaceError:
            raise
        except Exception:
            logger.exception("Step %s of run %s failed", step.id, self.run.id)
            raise Invalid(_("The server failed in this step."), "internal_error") from None
        finally:
            self.state.seconds += time.monotonic() - began

    def spend_a_step(self) -> None:
        if self.state.is_spent:
            message = _("A run does at most %(steps)d steps, and %(seconds)d s of work.")
            most = {"steps": limits.STEPS_IN_A_RUN, "seconds": limits.WORK_IN_A_RUN_S}
            raise Refused(message % most, "too_long")
        self.state.steps += 1

    def claim(self, timeout_s: float) -> None:
        self.state.claims += 1
        if self.state.claims > MAX_CLAIMS:
            raise Refused(_("%d runners were lost in this step.") % MAX_CLAIMS, "runner_lost")
        self.state.not_before = time.time() + timeout_s + CLAIM_MARGIN_S
        self.commit(Status.RUNNING, self.state.not_before)

    def retry_or_fail(self, step: Step, failure: dict[str, Any], *, may_retry: bool) -> None:
        state = self.state
        if may_retry and state.attempt <= step.fields.get("retries", 0):
            delay_s = step.fields["retry_delay"] * 2 ** (state.attempt - 1)
            state.attempt, state.claims = state.attempt + 1, 0
            self.sleep(delay_s)
        state.fail(self.flow, failure)

    def sleep(self, seconds: float) -> None:
        at = self.state.not_before = time.time() + seconds
        self.commit(Status.WAITING, at + OVERDUE_S if alarms.would_keep(at) else at)
        alarms.set(at, orchestrator.job_of(self.run))
        raise TurnOver

    def fork(self, step: Step, call: Call, fork: Fork) -> None:
        state, run = self.state, self.run
        if state.depth >= limits.RUN_DEPTH:
            raise Invalid(_("This is nested over %d levels deep.") % limits.RUN_DEPTH, "too_deep")
        if fork.flow:
            states = {
                SUBFLOW: state.for_subflow(inputs.by_name(fork.flow.definition.inputs, fork.inputs))
            }
        else:
            branches = {name: block for name, block in step.blocks.items() if name != ON_ERROR}
            states = {
                name: state.for_branch(each, len(branches)) for name, each in branches.items()
            }
        children = []
        for name, each in states.items():
            id = hashlib.blake2b(f"{call.key} {name}".encode(), digest_size=16).hexdigest()
            child = orchestrator.row_for(id, fork.flow or run.flow, each, step.kind.name)
            if not fork.flow:
                child.document_id, child.version = run.document_id, run.version
            child.parent, state.children[name] = run.id, id
            children.append(child)
        state.waiting_since = time.time()
        deadline = state.waiting_since + step.fields["timeout"]
        self.commit(Status.WAITING, min(deadline, time.time() + LOOK_AT_CHILDREN_S), children)
        for child in children:
            orchestrator.send(child)
        alarms.set(deadline, orchestrator.job_of(run))
        raise TurnOver

    def resume(self, step: Step) -> Any:
        if not self.state.children:
            return self.state.previous
        results, timeout_s = self.results_of_children(), step.fields["timeout"]
        time_is_up = time.time() >= (self.state.waiting_since or 0) + timeout_s
        if not all(results.values()):
            if not time_is_up:
                raise TurnOver
            for id in self.state.children.values():
                orchestrator.interrupt(id)
            results = self.results_of_children()
        self.state.steps += sum(result["steps"] for result in results.values())
        self.state.seconds += sum(result["seconds"] for result in results.values())
        errors = [result["error"] for result in results.values() if "error" in result]
        # Read from the results, since it may have been another turn that interrupted them.
        if time_is_up and any(each["code"] == "interrupted" for each in errors):
            raise Invalid(_("The step took over %g s.") % timeout_s, "timeout")
        if errors:
            raise Invalid(replies.failure_text(errors[0]), errors[0]["code"])
        outputs = {name: result["body"] for name, result in results.items()}
        return plain(outputs.get(SUBFLOW, outputs))

    def results_of_children(self) -> dict[str, dict[str, Any]]:
        """Empty for one that has not ended."""
        children = self.state.children
        found = dict(Run.objects.filter(id__in=children.values()).values_list("id", "result"))
        if len(found) < len(children):
            raise Invalid(_("This flow was deleted."), "deleted")
        return {name: unpack(found[id]) if found[id] else {} for name, id in children.items()}

    @cached_property
    def secrets(self) -> dict[str, str]:
        return secrets.read(self.run.flow.owner, self.flow.secrets) if self.flow.secrets else {}

    def masked(self, value: Any) -> Any:
        """Only steps that were given secrets can repeat them, and those have loaded them."""
        loaded = vars(self).get("secrets")
        return masked(value, secrets.spellings(loaded.values())) if loaded else value

    def record(self, step: Step, call: Call, began: float, **outcome: Any) -> None:
        fields = call.fields or step.fields
        given = {name: fields[name] for name in step.kind.shown if fields[name] not in (None, {})}
        outcome |= {"input": self.masked(given) if given else self.state.previous}
        if call.printed:
            outcome["printed"] = self.masked(call.printed)
        if self.state.children:
            outcome["runs"] = self.state.children
        self.records.append(
            {
                "step": step.id,
                "type": step.kind.name,
                "attempt": self.state.attempt,
                "started_at": began,
                "ms": round(1000 * (time.time() - began), 2),
            }
            | {name: shortened(value) for name, value in outcome.items()}
        )

    def finish(self) -> None:
        state = self.state
        result: dict[str, Any] = {"error": state.failure} if state.failure else self.reply()
        orchestrator.end(
            self.run, state, Status.FAILED if "error" in result else Status.SUCCEEDED, result
        )
        orchestrator.announce(self.run, self.write([]))

    def reply(self) -> dict[str, Any]:
        try:
            as_declared = {} if self.state.is_branch else self.flow.reply
            reply = resolved(replies.DEFAULTS | as_declared, replies.FIELDS, self.names())
            if reply["format"] == "csv":
                replies.check_table(reply["body"])
        except Invalid as error:
            return {"error": {"step": "reply", "code": error.code, "message": str(error)}}
        return reply

    def commit(self, status: Status, due_at: float, children: list[Run] | None = None) -> None:
        run, state = self.run, self.state
        run.status, run.due_at, run.state = status.value, due_at, state.packed()
        if len(run.state) > limits.STATE_BYTES:
            message = _("A run keeps at most %d bytes between steps.") % limits.STATE_BYTES
            step = state.step(self.flow).id
            state.failure = {"step": step, "code": "too_large", "message": message}
            self.finish()
            raise TurnOver
        self.write(children or [])

    def write(self, children: list[Run]) -> str:
        run, log = self.run, pack(self.records)
        is_long = len(log) > LOG_IN_THE_ROW_BYTES
        run.log = b"" if is_long else log

        def all_or_nothing() -> str | None:
            if (reply_to := rows.update(run)) is not None:
                rows.add(*children)
                if is_long:
                    LogPart.objects.create(run_id=run.id, log=log)
            return reply_to

        if (reply_to := rows.commit(all_or_nothing)) is None:
            raise TurnOver
        run.turn += 1
        if is_long:
            self.records = []
        return reply_to
