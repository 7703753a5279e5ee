"""What a kind of step is: its fields, and a function from a Call to an output."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from django.utils.functional import Promise

from apps.flows import checks, limits
from apps.flows.checks import Field
from apps.flows.values import Invalid

if TYPE_CHECKING:
    from apps.flows.models import Flow, Owner, Run
    from apps.games.access import Viewer

KINDS: dict[str, Kind] = {}


@dataclass
class Call:
    run: Run
    fields: dict[str, Any]  # Filled and checked.
    names: dict[str, Any]
    key: str  # The same each time that this step of this run is tried.
    printed: str = ""

    def viewer(self) -> Viewer:
        return self.run.flow.owner.viewer(self.run.definition.match)


class Refused(Invalid):
    """A failure that trying again would not change."""


class Enter(NamedTuple):
    """In place of an output: go through an inner block, once or for each item."""

    block: str
    items: list[Any] | None = None


class Sleep(NamedTuple):
    seconds: float


class Fork(NamedTuple):
    """Wait for other runs: one of `flow`, or else one for each of the step's branches."""

    flow: Flow | None = None
    inputs: Any = None


@dataclass(frozen=True)
class Kind:
    name: str
    label: Promise
    perform: Callable[[Call], Any]
    fields: dict[str, Field]
    headline: str = ""  # The field that the diagram shows.
    has_effect: bool = False  # The run is committed before it and after it.
    forks: bool = False  # Its timeout is spent waiting, with no runner.
    sees_secrets: bool = False
    code: str = ""  # The field that holds Python.
    blocks: tuple[str, ...] = ()  # Only the first is required.
    gives: tuple[str, ...] = ()  # Names that exist inside its blocks.
    # Raises Invalid if the flow's owner may not do this: on saving, and again on running.
    permit: Callable[[Owner, int | None, dict[str, Any]], object] | None = None

    @cached_property
    def shown(self) -> list[str]:
        """The fields that are a step's input in its record. Without any, that is `previous`."""
        return [name for name, spec in self.fields.items() if spec.filled]


def kind(
    name: str, label: Promise, fields: dict[str, Field], **traits: Any
) -> Callable[[Callable[[Call], Any]], Callable[[Call], Any]]:
    def register(perform: Callable[[Call], Any]) -> Callable[[Call], Any]:
        KINDS[name] = Kind(name, label, perform, fields, **traits)
        return perform

    return register


def attempts(timeout_s: float, retries: int = 0) -> dict[str, Field]:
    return {
        "timeout": Field(checks.between(0.01, limits.STEP_TIMEOUT_S), timeout_s),
        "retries": Field(checks.between(0, limits.RETRIES, checks.integer), retries),
        "retry_delay": Field(checks.between(0, 3600), 1),
    }
