"""Reaching a match's worker from a command, wherever that worker runs."""

from typing import Any

import msgspec
import requests
from django.conf import settings
from django.core.management import CommandError
from django.utils import translation

from apps.accounts import local_server
from apps.accounts.api import Problem, decode
from apps.games import dispatch
from apps.games.api.matches import STEP_TIMEOUT_S
from apps.games.envelopes import Instruction
from apps.games.frames import announce_ending
from apps.games.instructions import Step, Stop
from apps.games.models import Match
from apps.realtime.runtime import runtime


def instruct(match: Match, instruction: Instruction) -> Any:
    """With no embedded server running, this process is the worker for that long."""
    if settings.EMBEDDED and local_server.is_running():
        return through_the_server(match, instruction)
    timeout_s = STEP_TIMEOUT_S if isinstance(instruction, Step) else dispatch.TIMEOUT_S
    with runtime.in_background(["worker"] if settings.EMBEDDED else []):
        asking = runtime.spawn(lambda: ask(match, instruction, timeout_s), "command")
        reply = asking.result()
    if isinstance(reply, Problem):
        raise CommandError(reply.detail)
    return reply


def ask(match: Match, instruction: Instruction, timeout_s: float) -> Any:
    try:
        with translation.override("en"):
            reply = dispatch.call(match, instruction, timeout_s=timeout_s)
    except Problem as problem:
        return problem
    if isinstance(instruction, Stop):
        announce_ending(match.topic, "stopped")
    return reply


def through_the_server(match: Match, instruction: Instruction) -> Any:
    busy = CommandError("Another Pregão process has this home, and does not answer. Try again.")
    if (server := local_server.find()) is None:
        raise busy
    with requests.Session() as session:
        session.trust_env = False  # The key must not go to a proxy.
        try:
            response = session.post(
                f"{server.url}/api/local/matches/{match.pk}/{type(instruction).__name__}/",
                msgspec.json.encode(instruction),
                headers={"Authorization": f"Bearer {server.key}", "Accept-Language": "en"},
                timeout=STEP_TIMEOUT_S + 5,
            )
            reply = decode(response.content)
        except requests.RequestException, msgspec.DecodeError:
            raise busy from None
    if not response.ok:
        raise CommandError(reply["detail"])
    return reply
