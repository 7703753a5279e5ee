"""Reads a document into a Definition, and finds all of its mistakes in one pass."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from cronsim import CronSim, CronSimError
from django.conf import settings
from django.utils.translation import gettext as _

from apps.flows import checks, inputs, limits, replies
from apps.flows.checks import REQUIRED, Field
from apps.flows.definition import MAIN, ON_ERROR, Definition, Schedule, Step
from apps.flows.document import Mistake, Mistakes, Parsed, Place
from apps.flows.placeholders import is_placeholder, paths_in
from apps.flows.steps import KINDS
from apps.flows.steps.http import METHODS
from apps.flows.steps.kinds import Kind
from apps.flows.values import Invalid

EVENTS = ("day_closed", "order_filled", "match_ended", "alert_fired")
AUTHS = ("open", "token", "hmac")


def cron(value: Any) -> str:
    try:
        if len((value := checks.short_text(200)(value)).split()) == 5:
            next(CronSim(value, datetime(2000, 1, 1, tzinfo=UTC)))
            return value
    except CronSimError, StopIteration, ValueError:
        pass
    raise Invalid(_("Write minute, hour, day, month and weekday, such as “0 22 * * 1-5”."))


@cache
def time_zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def time_zone(value: Any) -> str:
    if known := time_zones().get(checks.text(value).lower().replace(" ", "_").replace("ã", "a")):
        return known
    raise Invalid(_("Write a time zone such as America/Sao_Paulo."))


FLOW = {
    "slug": Field(checks.slug),
    "name": Field(checks.short_text(100), ""),
    "scope": Field(checks.one_of(limits.HOLD_S), "internal"),
    "enabled": Field(checks.boolean, True),
    "match": Field(checks.between(1, 2**31 - 1, checks.integer), None),
    "auth": Field(checks.one_of(AUTHS), "token"),
    "auth_secret": Field(checks.name, None),
    "signature_header": Field(checks.header_name, "X-Hub-Signature-256"),
    "methods": Field(checks.list_of(checks.one_of(METHODS)), None),
    "idempotency_key": Field(checks.text, None),
    "runs_a_minute": Field(checks.between(1, limits.HOST.runs_a_minute, checks.integer), None),
    "respond": Field(checks.one_of(["when_done", "at_once"]), "when_done"),
    "timeout": Field(checks.between(0.01, limits.LONGEST_HOLD_S), None),
    "schedule": Field(checks.mapping, None),
    "events": Field(checks.list_of(checks.one_of(EVENTS)), []),
    "inputs": Field(checks.mapping, {}),
    "reply": Field(checks.mapping, {}),
}
SCHEDULE = {"cron": Field(cron), "timezone": Field(time_zone, settings.TIME_ZONE)}
INPUT = {
    "type": Field(checks.one_of(inputs.TYPES), "text"),
    "from": Field(checks.one_of(inputs.SOURCES), None),
    "name": Field(checks.short_text(100), None),
    "default": Field(checks.anything, None),
    "required": Field(checks.boolean, None),
}
STEP = {"id": Field(checks.name, None), "type": Field(checks.anything)}


@dataclass(frozen=True)
class Scope:
    """What a placeholder may name at one point of a flow."""

    names: tuple[str, ...] = ("inputs", "previous", "steps", "run")
    depth: int = 0

    def inside(self, *names: str) -> Scope:
        return Scope(tuple(dict.fromkeys(self.names + names)), self.depth + 1)


class Reader:
    def __init__(self, parsed: Parsed) -> None:
        self.parsed = parsed
        self.mistakes: list[Mistake] = []
        self.blocks: dict[str, list[Step]] = {}
        self.secrets: dict[str, Place] = {}
        self.input_names: list[str] = []
        self.earlier: list[str] = []  # The named steps whose output is at hand.
        self.ids: set[str] = set()
        self.count = 0

    def note(self, place: Place, message: object) -> None:
        self.mistakes.append(self.parsed.mistake(place, str(message)))
        if len(self.mistakes) >= limits.MISTAKES_SHOWN:
            raise Mistakes(*self.mistakes)

    @contextmanager
    def at(self, *place: str | int) -> Iterator[None]:
        try:
            yield
        except Invalid as error:
            self.note(place, error)

    def flow(self) -> Definition:
        data = self.parsed.data
        if not isinstance(data, dict):
            self.note((), _("A flow starts with lines such as “slug: my-flow” and “steps:”."))
            raise Mistakes(*self.mistakes)
        top = self.fields(data, (), FLOW, Scope(), also=(MAIN, ON_ERROR))
        self.input_names = list(top["inputs"])
        top["inputs"] = [self.input(name, spec) for name, spec in top["inputs"].items()]
        self.references(top["idempotency_key"], ("idempotency_key",), Scope(("inputs",)))
        if top["schedule"] is not None:
            when = self.fields(top["schedule"], ("schedule",), SCHEDULE, Scope())
            top["schedule"] = Schedule(**when)
        self.block(data.get(MAIN), (MAIN,), Scope())
        top["reply"] = self.fields(top["reply"], ("reply",), replies.FIELDS, Scope())
        if ON_ERROR in data:
            self.block(data[ON_ERROR], (ON_ERROR,), Scope().inside("error"))
        flow = Definition(**top, blocks=self.blocks, secrets=self.secrets)
        flow.timeout = flow.timeout or limits.HOLD_S[flow.scope]
        if not self.mistakes:
            for place, message in contradictions(flow):
                self.note(place, message)
        if self.mistakes:
            raise Mistakes(*self.mistakes)
        flow.subflows_decide_methods = not flow.methods and flow.has_step("subflow")
        flow.methods = flow.methods or default_methods(flow)
        return flow

    def fields(
        self,
        data: dict[str, Any],
        place: Place,
        fields: Mapping[str, Field],
        scope: Scope,
        also: tuple[str, ...] = (),
    ) -> dict[str, Any]:
        for name in data:
            if name not in fields and name not in also:
                self.note((*place, name), checks.unknown(name, [*fields, *also]))
        values = {}
        for name, spec in fields.items():
            values[name] = None if spec.default is REQUIRED else spec.default
            with self.at(*place, name):
                if (value := data.get(name)) in (None, "") and spec.default is REQUIRED:
                    raise Invalid(_("This is missing."))
                if value is None:
                    continue
                if spec.filled:
                    self.references(value, (*place, name), scope)
                values[name] = value if spec.filled and is_placeholder(value) else spec.check(value)
        return values

    def references(self, value: Any, place: Place, scope: Scope) -> None:
        if isinstance(value, list | dict):
            for key, each in value.items() if isinstance(value, dict) else enumerate(value):
                self.references(each, (*place, key), scope)
        for root, *rest in paths_in(value) if isinstance(value, str) else ():
            with self.at(*place):
                self.reference(root, rest, place, scope)

    def reference(self, root: str, rest: list[str], place: Place, scope: Scope) -> None:
        if root == "secrets" and (root not in scope.names or len(rest) != 1):
            raise Invalid(_("Only an http or a notify step may use ${secrets.NAME}."))
        if root not in scope.names:
            raise checks.unknown(root, scope.names)
        if root == "secrets":
            self.secrets.setdefault(rest[0], place)
        elif root == "steps" and rest and rest[0] not in self.earlier:
            raise checks.unknown(rest[0], self.earlier)
        elif root == "inputs" and rest and self.input_names and rest[0] not in self.input_names:
            raise checks.unknown(rest[0], self.input_names)

    def input(self, name: str, data: Any) -> inputs.Input:
        place = ("inputs", name)
        data = data if isinstance(data, dict) else {"type": data}
        spec = self.fields(data, place, INPUT, Scope())
        required = "default" not in data if spec["required"] is None else spec["required"]
        made = inputs.Input(name, spec["type"], spec["from"], spec["name"] or name, None, required)
        with self.at(*place):
            checks.name(name)
            if made.source == "header":
                made = replace(made, key=checks.header_name(made.key.replace("_", "-")))
                if made.key.lower() in inputs.PRIVATE_HEADERS:
                    raise Invalid(_("A flow cannot read this header."))
            if spec["default"] is not None:
                made = replace(made, default=made.typed(spec["default"]))
        return made

    def block(self, data: Any, place: Place, scope: Scope) -> str:
        key = ".".join(map(str, place))
        self.blocks[key] = []
        with self.at(*place):
            if not isinstance(data, list) or not data:
                raise Invalid(_("This must be a list of steps, each starting with “- type:”."))
            if scope.depth > limits.STEP_NESTING:
                raise Invalid(_("This is nested over %d levels deep.") % limits.STEP_NESTING)
            for index, each in enumerate(data):
                with self.at(*place, index):
                    self.blocks[key].append(self.step(each, (*place, index), scope))
        return key

    def step(self, data: Any, place: Place, scope: Scope) -> Step:
        self.count += 1
        if self.count > limits.STEPS_IN_A_DOCUMENT:
            self.note(place, _("A flow has at most %d steps.") % limits.STEPS_IN_A_DOCUMENT)
            raise Mistakes(*self.mistakes)
        kind = KINDS[checks.one_of(KINDS)(checks.mapping(data).get("type") or "")]
        own = replace(scope, names=(*scope.names, "secrets")) if kind.sees_secrets else scope
        fields = self.fields(data, place, STEP | kind.fields, own, also=(*kind.blocks, ON_ERROR))
        name = fields["id"] or f"{kind.name}-{self.count}"
        if name in self.ids:
            self.note((*place, "id"), _("“%s” appears twice.") % name)
        self.ids.add(name)
        blocks = self.inner_blocks(kind, data, place, scope)
        if fields["id"]:
            self.earlier.append(name)
        return Step(name, bool(fields["id"]), kind, fields, blocks, place, self.parsed.lines[place])

    def inner_blocks(
        self, kind: Kind, data: dict[str, Any], place: Place, scope: Scope
    ) -> dict[str, str]:
        blocks: dict[str, str] = {}
        for index, name in enumerate(kind.blocks):
            if name == "branches":
                with self.at(*place, name):
                    blocks |= self.branches(data.get(name), (*place, name), scope.inside())
            elif index == 0 or name in data:
                blocks[name] = self.block(data.get(name), (*place, name), scope.inside(*kind.gives))
        if ON_ERROR in data:
            blocks[ON_ERROR] = self.block(data[ON_ERROR], (*place, ON_ERROR), scope.inside("error"))
        return blocks

    def branches(self, data: Any, place: Place, scope: Scope) -> dict[str, str]:
        if not 0 < len(checks.mapping(data)) <= limits.BRANCHES or ON_ERROR in data:
            raise Invalid(_("Name from 1 to %d branches, none “on_error”.") % limits.BRANCHES)
        blocks, before = {}, self.earlier
        for name, steps in data.items():
            self.earlier = list(before)
            blocks[checks.name(name)] = self.block(steps, (*place, name), scope)
        self.earlier = before
        return blocks


def contradictions(flow: Definition) -> Iterator[tuple[Place, str]]:
    if (flow.scope == "scheduler") != (flow.schedule is not None):
        yield ("scope",), _("A schedule and “scope: scheduler” go together.")
    if flow.events and flow.scope != "internal":
        yield ("events",), _("Events need “scope: internal”.")
    if flow.inputs and (flow.events or flow.schedule):
        yield ("inputs",), _("An event or a schedule brings its own inputs.")
    if flow.scope == "public" and flow.auth == "hmac":
        for each in flow.inputs:
            if each.source not in (None, "body"):
                yield ("inputs", each.name), _("A signature covers only the body.")
    if flow.idempotency_key and not any(paths_in(flow.idempotency_key)):
        yield ("idempotency_key",), _("This must come from the inputs, as in ${inputs.id}.")


def default_methods(flow: Definition) -> list[str]:
    """Browsers and chats fetch links by themselves, which must never trade."""
    return ["POST"] if flow.has_step("command") else ["GET", "POST"]


def read(source: str) -> Definition:
    return Reader(Parsed(source)).flow()
