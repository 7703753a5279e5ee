"""A flow as boxes and lanes, for flows/diagram.html."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.utils.translation import gettext as _

from apps.flows.definition import MAIN, ON_ERROR, Definition, Step
from apps.flows.values import as_text

HEADLINE_CHARS = 80


@dataclass
class Lane:
    title: str
    boxes: list[Box]
    is_error_path: bool = False


@dataclass
class Box:
    step: Step
    headline: str
    outcome: str  # In a run: "done", "failed", "current" or "skipped".
    lanes: list[Lane]


@dataclass
class Diagram:
    start: str
    start_detail: str
    main: Lane
    on_error: Lane | None
    reply: str


def diagram(flow: Definition, outcomes: Mapping[str, str] | None = None) -> Diagram:
    titles = {"then": _("If so"), "else": _("If not"), "steps": _("With each item")}

    def lane(block: str, title: str = "", name: str = "") -> Lane:
        boxes = [box(step) for step in flow.blocks[block]]
        return Lane(_("On error"), boxes, True) if name == ON_ERROR else Lane(title, boxes)

    def box(step: Step) -> Box:
        named = {} if step.kind.forks else titles
        lanes = [lane(block, named.get(name, name), name) for name, block in step.blocks.items()]
        outcome = "" if outcomes is None else outcomes.get(step.id, "skipped")
        return Box(step, headline(step), outcome, lanes)

    on_error = lane(ON_ERROR, name=ON_ERROR) if ON_ERROR in flow.blocks else None
    reply = f"{flow.reply['status']} · {flow.reply['format']}"
    return Diagram(*start_of(flow), lane(MAIN), on_error, reply)


def headline(step: Step) -> str:
    text = as_text(step.fields[step.kind.headline]).strip() if step.kind.headline else ""
    if step.kind.name == "script":  # Its last line is what it gives.
        text = text.rpartition("\n")[2]
    text = " ".join(text.split())
    return text if len(text) <= HEADLINE_CHARS else text[:HEADLINE_CHARS] + "…"


def start_of(flow: Definition) -> tuple[str, str]:
    if flow.schedule:
        return _("Schedule"), f"{flow.schedule.cron} · {flow.schedule.timezone}"
    if flow.events:
        return _("Event"), ", ".join(flow.events)
    guards = {
        "open": _("open to anyone"),
        "token": _("with a token"),
        "hmac": _("with a signature"),
    }
    guard = guards[flow.auth] if flow.scope == "public" else _("only its owner")
    return _("Request"), f"{', '.join(flow.methods)} · {guard}"
