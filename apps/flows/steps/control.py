"""Steps that decide which steps come next."""

from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.flows import checks, limits
from apps.flows.checks import Field
from apps.flows.steps import script
from apps.flows.steps.kinds import Call, Enter, Fork, Sleep, attempts, kind
from apps.flows.values import Invalid

PATIENCE = {"timeout": Field(checks.between(0.01, limits.WAIT_S), limits.WAIT_S)}


def condition(value: Any) -> str:
    if "${" in (code := str(value) if isinstance(value, bool) else script.CODE.check(value)):
        raise Invalid(_("A condition is Python, such as inputs['price'] > 10."))
    return code


@kind(
    "branch",
    gettext_lazy("Branch"),
    {"if": Field(condition), "timeout": attempts(script.TIMEOUT_S)["timeout"]},
    headline="if",
    code="if",
    blocks=("then", "else"),
)
def branch(call: Call) -> Enter:
    return Enter("then" if script.evaluate(call, call.fields["if"]) else "else")


@kind(
    "for_each",
    gettext_lazy("For each"),
    {"items": Field(checks.items(limits.ITEMS), "${previous}", filled=True)},
    headline="items",
    blocks=("steps",),
    gives=("item", "index"),
)
def for_each(call: Call) -> Enter | list[Any]:
    return Enter("steps", call.fields["items"]) if call.fields["items"] else []


@kind("parallel", gettext_lazy("In parallel"), PATIENCE, forks=True, blocks=("branches",))
def parallel(call: Call) -> Fork:
    return Fork()


@kind(
    "subflow",
    gettext_lazy("Subflow"),
    {
        "flow": Field(checks.slug),
        "inputs": Field(checks.anything, "${previous}", filled=True),
        **PATIENCE,
    },
    headline="flow",
    forks=True,
)
def subflow(call: Call) -> Fork:
    slug = call.fields["flow"]
    flow = call.run.flow.owner.flows().filter(slug=slug).first()
    if not flow or flow.definition.scope != "internal" or not flow.definition.enabled:
        raise Invalid(_("You have no enabled internal flow “%s”.") % slug, "no_such_flow")
    return Fork(flow, call.fields["inputs"])


@kind(
    "wait",
    gettext_lazy("Wait"),
    {"seconds": Field(checks.between(0, limits.WAIT_S), filled=True)},
    headline="seconds",
)
def wait(call: Call) -> Sleep:
    return Sleep(call.fields["seconds"])
