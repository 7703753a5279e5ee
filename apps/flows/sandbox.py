"""Users' Python, run by pydantic-monty in a worker process with no files, network or real clock."""

import atexit
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from datetime import datetime, tzinfo
from importlib.util import find_spec
from typing import Any, Self

from django.utils.translation import gettext as _
from pydantic_monty import (
    NOT_HANDLED,
    Monty,
    MontyCrashedError,
    MontyError,
    MontyRuntimeError,
    MontySyntaxError,
)

MAX_CODE_CHARS = 50_000
MAX_SECONDS = 30
MEMORY_BYTES = 64 * 2**20
MAX_RESULT_SIZE = 1_000_000  # Each value counts one, and each character of a text one more.
MAX_RESULT_DEPTH = 40
MAX_PRINTED_CHARS = 10_000
MAX_MESSAGE_CHARS = 500
MAX_HOST_CALLS = 10_000  # In each run. Time spent in the host is not on the script's clock.
MAX_OPEN = 256
WAIT_FOR_A_PROCESS_S = 10

# Monty tries this import twice in every call, and Python searches the disk again after a failure.
if "opentelemetry" not in sys.modules and not find_spec("opentelemetry"):
    sys.modules["opentelemetry"] = None  # type: ignore[assignment]


class ScriptError(Exception):
    """After a `fatal` one, which a limit or a crash causes, the sandbox must be closed."""

    def __init__(self, message: str, line: int | None = None, *, fatal: bool = False) -> None:
        super().__init__(message)
        self.message, self.line, self.fatal = message[:MAX_MESSAGE_CHARS], line, fatal

    def __str__(self) -> str:
        if self.line is None:
            return self.message
        return _("Line %(line)d: %(message)s") % {"line": self.line, "message": self.message}


class Sandbox:
    """One interpreter, whose globals last until it is closed. For one thread at a time.

    `seconds` limits each `run` or `call`. The script's clock shows `now`, which the caller may
    move between calls.
    """

    def __init__(self, now: datetime, seed: int | str, seconds: float = 1) -> None:
        self.now, self.seconds = now, seconds
        self.printed = ""  # The last of it. The caller may empty it.
        self.feeds = self.host_calls = 0
        self.users_files: set[str] = set()
        self.held = ExitStack()
        checkout = _pool().checkout(
            limits={
                "max_feed_duration_secs": min(seconds, MAX_SECONDS),
                "max_memory": MEMORY_BYTES,
                "max_suspensions": 2**31,
            },
            os_policy={"datetime": "call_host", "sleep": "zero", "random_start": {"seed": seed}},
        )
        try:
            self.session = self.held.enter_context(checkout)
        except TimeoutError:
            raise ScriptError(_("Too many scripts are running."), fatal=True) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self.held.close()

    def run(
        self,
        code: str,
        inputs: dict[str, Any] | None = None,
        functions: Mapping[str, Callable[..., Any]] | None = None,
    ) -> Any:
        """A user's code, which gives its last expression. Errors name its lines."""
        if len(code) > MAX_CODE_CHARS:
            raise ScriptError(_("A script has at most %d characters.") % MAX_CODE_CHARS)
        self.users_files.add(f"<python-input-{self.feeds}>")
        return self.call(code, inputs, functions)

    def call(
        self,
        code: str,
        inputs: dict[str, Any] | None = None,
        functions: Mapping[str, Callable[..., Any]] | None = None,
    ) -> Any:
        """Our own code, such as `on_day(day)`. Errors name the user's line that it reached."""
        self.feeds += 1
        self.host_calls = 0
        lookup = {name: self._counted(each) for name, each in (functions or {}).items()}
        try:
            result = self.session.feed_run(
                code,
                inputs=inputs,
                external_lookup=lookup,
                print_callback=self._print,
                os=self._clock,
            )
        except MontyError as error:
            raise self._explained(error) from None
        check_size(result)
        return result

    def _explained(self, error: MontyError) -> ScriptError:
        frames = (
            error.traceback() if isinstance(error, MontyRuntimeError | MontySyntaxError) else []
        )
        lines = [frame.line for frame in frames if frame.filename in self.users_files]
        line = lines[-1] if lines else None
        cause = type(error.exception())
        if cause is TimeoutError or (isinstance(error, MontyCrashedError) and error.timed_out):
            return ScriptError(_("The script ran for over %g s.") % self.seconds, line, fatal=True)
        if cause is MemoryError:
            message = _("The script used over %d MB of memory.") % (MEMORY_BYTES >> 20)
            return ScriptError(message, line, fatal=True)
        message = f"SyntaxError: {error}" if isinstance(error, MontySyntaxError) else str(error)
        return ScriptError(message, line, fatal=isinstance(error, MontyCrashedError))

    def _print(self, _stream: str, text: str) -> None:
        self.printed = (self.printed + text[-MAX_PRINTED_CHARS:])[-MAX_PRINTED_CHARS:]

    def _counted(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def counted(*args: Any, **kwargs: Any) -> Any:
            self._count_host_call()
            check_size([args, kwargs])
            return function(*args, **kwargs)

        return counted

    def _count_host_call(self) -> None:
        self.host_calls += 1
        if self.host_calls > MAX_HOST_CALLS:
            raise RuntimeError(_("The script made over %d outside calls.") % MAX_HOST_CALLS)

    def _clock(self, *, name: str, args: tuple[Any, ...], **_others: Any) -> Any:
        self._count_host_call()
        match name, args:
            case "date.today", _:
                return self.now.date()
            case "datetime.now", [tzinfo() as zone]:
                return self.now.astimezone(zone)
            case "datetime.now", _:
                return self.now.replace(tzinfo=None)
            case "time.time", _:
                return self.now.timestamp()
        return NOT_HANDLED


def check_size(value: Any) -> None:
    """DANGER: a list that holds another twice, 40 times over, is tiny until it is written out."""
    left, level = MAX_RESULT_SIZE, [value]
    for _depth in range(MAX_RESULT_DEPTH):
        below: list[Any] = []
        for each in level:
            if isinstance(each, str | bytes):
                left -= len(each)
            elif isinstance(each, list | tuple | set | frozenset | dict):
                left -= len(each)
                below += each
                below += each.values() if isinstance(each, dict) else ()
            if left < 0:
                raise ScriptError(_("The result is larger than %d characters.") % MAX_RESULT_SIZE)
        if not (level := below):
            return
    raise ScriptError(_("The result is nested over %d levels deep.") % MAX_RESULT_DEPTH)


_opening = threading.Lock()
_pools: list[Monty] = []


def _pool() -> Monty:
    with _opening:
        if not _pools:
            pool = Monty(
                max_processes=MAX_OPEN,
                checkout_timeout=WAIT_FOR_A_PROCESS_S,
                request_timeout=2 * MAX_SECONDS,
            )
            _pools.append(pool.__enter__())
            atexit.register(pool.__exit__, None, None, None)
        return _pools[0]
