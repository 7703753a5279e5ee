"""A flow as the engine sees it, once its document is read and found right."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from cronsim import CronSim

from apps.flows.checks import Field
from apps.flows.document import Place
from apps.flows.inputs import Input
from apps.flows.placeholders import fill
from apps.flows.steps.kinds import Kind
from apps.flows.values import Invalid

MAIN, ON_ERROR = "steps", "on_error"


@dataclass(frozen=True)
class Step:
    id: str
    is_named: bool  # Only then is its output kept for later steps.
    kind: Kind
    fields: dict[str, Any]
    blocks: dict[str, str]  # From "then", "on_error" or a branch's name to a key of `blocks`.
    place: Place
    line: int


@dataclass(frozen=True)
class Schedule:
    cron: str
    timezone: str

    def after(self, moment: float) -> float | None:
        times = CronSim(self.cron, datetime.fromtimestamp(moment, ZoneInfo(self.timezone)))
        return next((each.timestamp() for each in times), None)


@dataclass
class Definition:
    slug: str
    name: str
    scope: str
    enabled: bool
    match: int | None
    auth: str
    auth_secret: str | None
    signature_header: str
    methods: list[str]
    idempotency_key: str | None
    runs_a_minute: int | None
    respond: str
    timeout: float
    schedule: Schedule | None
    events: list[str]
    inputs: list[Input]
    reply: dict[str, Any]
    blocks: dict[str, list[Step]] = field(default_factory=dict)
    secrets: dict[str, Place] = field(default_factory=dict)  # Those that its steps use.
    subflows_decide_methods: bool = False  # It names none, and one of them may trade.

    def has_step(self, *kinds: str) -> bool:
        return any(step.kind.name in kinds for step in self.steps())

    def steps(self) -> Iterator[Step]:
        return (step for block in self.blocks.values() for step in block)


def resolved(
    values: Mapping[str, Any], fields: Mapping[str, Field], names: Mapping[str, Any]
) -> dict[str, Any]:
    """The values with their placeholders filled, and then checked."""
    done = dict(values)
    for name, spec in fields.items():
        if spec.filled and values[name] is not None:
            try:
                done[name] = spec.check(fill(values[name], names, spec.escape))
            except Invalid as error:
                raise Invalid(f"{name}: {error}", error.code) from None
    return done
