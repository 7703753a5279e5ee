from typing import Any

import msgspec
from django import template
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from apps.flows import inputs, limits, replies, validation
from apps.flows.models import Run
from apps.flows.steps import KINDS
from apps.flows.steps.command import COMMANDS
from apps.flows.steps.tables import TABLES
from apps.flows.values import as_text, shortened

register = template.Library()

TONES = {"succeeded": "success", "failed": "error", "interrupted": "warning"}
TRIGGERS = {
    "http": _("Request"),
    "try": _("Trial"),
    "schedule": _("Schedule"),
    "day_closed": _("A day closed"),
    "order_filled": _("An order was filled"),
    "match_ended": _("The match ended"),
    "alert_fired": _("An alert fired"),
}


@register.filter
def pretty(value: Any) -> str:
    value = shortened(value)
    return value if isinstance(value, str) else msgspec.json.format(as_text(value))


@register.filter
def run_badge(status: str) -> str:
    tone = TONES.get(status, "info")
    return format_html('<span class="badge {}">{}</span>', tone, Run.Status(status).label)


@register.filter
def flow_label(name: str) -> object:
    """Of a trigger or of a kind of step."""
    return TRIGGERS.get(name) or KINDS[name].label


@register.simple_tag
def flow_reference() -> list[tuple[object, dict[str, Any]]]:
    steps = {name: [*kind.fields, *kind.blocks] for name, kind in KINDS.items()}
    values = {
        "scope": limits.HOLD_S,
        "auth": validation.AUTHS,
        "events": validation.EVENTS,
        "inputs": inputs.TYPES,
        "reply": replies.FIELDS,
        "command": COMMANDS,
    }
    return [
        (_("Types of step"), steps),
        (_("Values of other fields"), values),
        (_("Tables for SQL"), {name: table.columns for name, table in TABLES.items()}),
    ]
