"""`{% load pregao %}`: see docs/interface.md."""

from decimal import Decimal
from functools import cache, lru_cache
from html import escape
from typing import Any

import segno
from django import template
from django.forms import BaseForm, BoundField
from django.templatetags.static import static
from django.urls import NoReverseMatch, reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy

from apps.accounts import formats

register = template.Library()

SITE_NAV = {
    "home": gettext_lazy("Matches"),
    "markets": gettext_lazy("Markets"),
    "desk": gettext_lazy("Chart desk"),
    "strategies": gettext_lazy("Strategies"),
    "flows": gettext_lazy("Flows"),
}

for plain in ("number", "money", "price", "short_price", "percent", "day", "month", "weekday"):
    register.filter(plain, getattr(formats, plain))


@register.filter
def reais(cents: int | None) -> Decimal | None:
    return Decimal(cents).scaleb(-2) if isinstance(cents, int) else None


def _span(value: Any, style: str, attributes: str = "") -> SafeString:
    text = formats.FORMATS[style](value)
    if style.startswith("gain"):
        attributes += f' data-trend="{formats.trend(text)}"'
    return SafeString(f"<span{attributes}>{escape(text)}</span>")


@register.filter
def gain(reais: formats.Number | None) -> SafeString:
    return _span(reais, "gain")


@register.filter
def gain_percent(fraction: formats.Number | None) -> SafeString:
    return _span(fraction, "gain_percent")


def _look_up(data: Any, path: str) -> Any:
    for name in path.split("."):
        data = data.get(name) if isinstance(data, dict) else getattr(data or None, name, None)
    return data


@register.simple_tag
def when(data: Any, condition: str) -> SafeString:
    """Attributes that show an element while "path", "!path" or "path=one|other" holds."""
    path, _equals, wanted = condition.removeprefix("!").partition("=")
    value = _look_up(data, path)
    holds = (str(value) in wanted.split("|") if wanted else bool(value)) != condition.startswith(
        "!"
    )
    return SafeString(f'data-if="{escape(condition)}"{"" if holds else " hidden"}')


@register.simple_tag
def bind(data: Any, path: str, style: str = "text") -> SafeString:
    """A value that is right on first paint, and that `fill()` in static/kit/dom.js keeps so."""
    return _span(_look_up(data, path), style, f' data-bind="{path}" data-format="{style}"')


@register.simple_tag
@cache
def icon(name: str) -> SafeString:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>',
        static("kit/icons.svg"),
        name,
    )


@register.filter
@lru_cache(maxsize=256)
def qr_code(text: str) -> str:
    """For an image's `src`. A fixed mask spares trying all eight, which takes tens of ms."""
    return segno.make_qr(text, mask=0).svg_data_uri(light="#fff", omitsize=True)


@register.inclusion_tag("kit/field.html")
def field(bound: BoundField) -> dict[str, Any]:
    return {"field": bound}


@register.inclusion_tag("kit/fields.html")
def fields(form: BaseForm) -> dict[str, Any]:
    return {"form": form}


@register.simple_tag
def site_nav(path: str) -> list[dict[str, Any]]:
    links: list[dict[str, Any]] = []
    for name, label in SITE_NAV.items():
        try:
            url = reverse(name)
        except NoReverseMatch:
            continue
        current = path == url if url == "/" else path.startswith(url)
        links.append({"url": url, "label": label, "current": current})
    return links
