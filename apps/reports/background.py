"""Long work waits its turn on a thread of its own, while its request is held and takes none.

DANGER: a class asks for its debrief all at once. Waiting in the views would take every request
thread, and other matches' orders would wait too.
"""

import secrets
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.http.response import HttpResponseBase
from django.utils import translation
from django.utils.translation import gettext as _

from apps.accounts.api import Problem, error_response
from apps.games.database import consistent_read
from apps.games.models import Match
from apps.realtime.held import Held, reply
from apps.realtime.inbox import inbox
from apps.realtime.runtime import runtime
from apps.realtime.threads import Pool
from apps.reports.debrief import Debrief, shelf

TIMEOUT_S = 600
DEBRIEFS, FILES = "debriefs", "files"

_pools: dict[str, Pool] = {}


class Reporters:
    def start(self) -> None:
        _pools.update({name: runtime.new_pool(1, name) for name in (DEBRIEFS, FILES)})

    def stop(self) -> None:
        for pool in _pools.values():
            pool.close()


def later[T](queue: str, job: Callable[[], T], respond: Callable[[T], HttpResponseBase]) -> Held:
    """Both run in the reader's language, and either may raise a Problem."""
    key, language = secrets.token_hex(16), translation.get_language()
    done: Future[T] = Future()

    def work() -> None:
        if not done.set_running_or_notify_cancel():
            return
        try:
            with translation.override(language):
                done.set_result(job())
        except Exception as error:
            done.set_exception(error)
        inbox.post([reply(inbox.name, key)])

    def begin() -> None:
        _pools[queue].submit(work)

    def answer(_message: Any) -> HttpResponseBase:
        with translation.override(language), consistent_read():
            if not done.done():
                done.cancel()
                return error_response("timeout", _("This is taking too long. Try again."), 408)
            try:
                return respond(done.result())
            except Problem as problem:
                code = str(problem.get_codes())
                return error_response(code, str(problem.detail), problem.status_code)
            except ObjectDoesNotExist:
                return error_response("not_found", _("The match was deleted."), 404)

    return Held(key, TIMEOUT_S, answer, begin=begin)


def with_debriefs(
    matches: list[Match], respond: Callable[..., HttpResponseBase]
) -> HttpResponseBase:
    """`respond` gets a debrief for each match: at once if they are ready."""
    asked_at = time.monotonic()
    ready = [shelf.find(match, asked_at) for match in matches]
    if all(ready):
        return respond(*ready)

    def make() -> list[Debrief]:
        return [shelf.make(match, asked_at) for match in matches]

    return later(DEBRIEFS, make, lambda debriefs: respond(*debriefs))
