from datetime import UTC, datetime
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext_lazy

from apps.flows import checks
from apps.flows.checks import Field
from apps.flows.sandbox import MAX_CODE_CHARS, Sandbox, ScriptError
from apps.flows.steps.kinds import Call, attempts, kind
from apps.flows.values import Invalid

CODE = Field(checks.short_text(MAX_CODE_CHARS))
TIMEOUT_S = 2


@kind(
    "script",
    gettext_lazy("Script"),
    {"code": CODE, **attempts(TIMEOUT_S)},
    headline="code",
    code="code",
)
def script(call: Call) -> Any:
    return evaluate(call, call.fields["code"])


def evaluate(call: Call, code: str) -> Any:
    """The clock and the seed are the run's, so a step that runs again gives the same output."""
    used = {name: value for name, value in call.names.items() if name in code}
    now = datetime.fromtimestamp(call.run.created_at, timezone.get_default_timezone())
    try:
        with Sandbox(now, call.key, call.fields["timeout"]) as sandbox:
            try:
                return sandbox.run(code, used)
            finally:
                call.printed = sandbox.printed
    except ScriptError as error:
        raise Invalid(error, "script_error") from None


def syntax_error(code: str) -> ScriptError | None:
    try:
        with Sandbox(datetime.now(UTC), 0, TIMEOUT_S) as sandbox:
            sandbox.run(f"return\n{code}")  # All of it is compiled, and none of it runs.
    except ScriptError as error:
        return ScriptError(error.message, error.line and error.line - 1)
    return None
