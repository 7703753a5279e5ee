from typing import Any

from django import template
from django.template import Context
from django.utils.safestring import SafeString

from apps.games.pages.slots import SLOTS, Place, Slot

register = template.Library()


def _shown(context: Context, place: Place) -> list[Slot]:
    viewer: Any = context.get("viewer")
    return [each for each in SLOTS.get(place, ()) if each.when(viewer)]


def _render(context: Context, each: Slot) -> SafeString:
    viewer: Any = context.get("viewer")
    assert context.template
    with context.push(each.context(context["request"], viewer)):
        return context.template.engine.get_template(each.template).render(context)


@register.simple_tag(takes_context=True)
def slot(context: Context, place: Place) -> SafeString:
    return SafeString("".join(_render(context, each) for each in _shown(context, place)))


@register.simple_tag(takes_context=True)
def labelled_slots(context: Context, place: Place) -> list[dict[str, Any]]:
    return [
        {"label": each.label, "html": _render(context, each)} for each in _shown(context, place)
    ]
