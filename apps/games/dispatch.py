"""Sending an instruction to a match's worker: held from a view, or blocking from a thread.

A letter can be lost, as when its worker dies. It is sent again until its deadline, to all the
workers, and its key keeps it from acting twice.
"""

import hashlib
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.utils import translation
from django.utils.translation import gettext as _

from apps.accounts.api import Problem, decode, error_response
from apps.games import words
from apps.games.access import Viewer
from apps.games.envelopes import MESSAGE_TYPE, WORKERS, Envelope, Instruction, Outcome
from apps.games.models import Match
from apps.realtime.held import Held, ask
from apps.realtime.inbox import Letter, Message, inbox

TIMEOUT_S = 10
RESEND_S = 1
MAX_KEY_CHARS = 255
STATUSES = {
    "timeout": 408,
    "too_many_requests": 429,
    "internal_error": 500,
    "unavailable": 503,
    "disk_full": 507,
    "day_still_open": 503,
}

type Respond = Callable[[Outcome], HttpResponseBase]


def seal(
    match_id: int,
    instruction: Instruction,
    sender: str = "",
    key: str = "",
    timeout_s: float = TIMEOUT_S,
) -> Envelope:
    wait = uuid.uuid4().hex
    key = hashlib.sha256(f"{sender} {key}".encode(errors="replace")).hexdigest() if key else wait
    name, body = type(instruction).__name__, msgspec.json.encode(instruction)
    return Envelope(match_id, name, body, sender, key, time.time() + timeout_s, inbox.name, wait)


def hold(
    request: HttpRequest,
    viewer: Viewer,
    instruction: Instruction,
    *,
    status: int = 200,
    respond: Respond | None = None,
    timeout_s: float = TIMEOUT_S,
    start_within_s: float | None = None,
) -> Held:
    """What a view returns. The reply is JSON, unless `respond` makes another, in a thread."""
    key = request.META.get("HTTP_IDEMPOTENCY_KEY", "")
    if len(key) > MAX_KEY_CHARS:
        detail = _("An Idempotency-Key has at most %(limit)d characters.")
        raise Problem("malformed", detail % {"limit": MAX_KEY_CHARS}, 400)
    envelope = seal(viewer.match.pk, instruction, viewer.name, key, start_within_s or timeout_s)
    asked = Asked(envelope, time.time() + timeout_s, translation.get_language(), status, respond)
    return asked.wait(viewer.match)


@dataclass(frozen=True, slots=True)
class Asked:
    """A held instruction, from its first letter to its answer."""

    envelope: Envelope
    give_up_at: float
    language: str | None
    status: int
    respond: Respond | None

    def wait(self, match: Match | None) -> Held:
        wait_s, letter = (
            min(RESEND_S, self.give_up_at - time.time()),
            letter_to(match, self.envelope),
        )
        return Held(self.envelope.wait, wait_s, self.answer, letter=letter, quick=not self.respond)

    def answer(self, message: Message | None) -> HttpResponseBase:
        if message is None and time.time() < self.give_up_at:
            return self.wait(None)
        with translation.override(self.language):
            outcome = outcome_of(message)
            return self.respond(outcome) if self.respond else as_json(outcome, self.status)


def call(
    match: Match,
    instruction: Instruction,
    *,
    sender: str = "",
    key: str = "",
    timeout_s: float = TIMEOUT_S,
) -> Any:
    """Blocks, so never in a view. Returns the decoded reply, or raises a Problem."""
    envelope = seal(match.pk, instruction, sender, key, timeout_s)
    message = ask(envelope.wait, letter_to(match, envelope), RESEND_S)
    while message is None and time.time() < envelope.deadline:
        message = ask(envelope.wait, letter_to(None, envelope), RESEND_S)
    outcome = outcome_of(message)
    if outcome.refusal:
        raise problem_of(outcome)
    return decode(outcome.body)


def letter_to(match: Match | None, envelope: Envelope) -> Letter:
    message = {"type": MESSAGE_TYPE, **msgspec.structs.asdict(envelope)}
    if settings.EMBEDDED:
        return Letter(inbox.name, message)
    if match and match.lease_expires > time.time():
        return Letter(match.lease_owner, message)
    return Letter(WORKERS, message, to_group=True)


def outcome_of(message: Message | None) -> Outcome:
    return Outcome.read(message["outcome"]) if message else Outcome(b"{}", "timeout")


def problem_of(outcome: Outcome) -> Problem:
    detail = words.refusal(outcome.refusal, decode(outcome.body))
    return Problem(outcome.refusal, detail, STATUSES.get(outcome.refusal, 409))


def as_json(outcome: Outcome, status: int = 200) -> HttpResponse:
    if not outcome.refusal:
        return HttpResponse(outcome.body, "application/json", status)
    problem = problem_of(outcome)
    return error_response(outcome.refusal, str(problem.detail), problem.status_code)
