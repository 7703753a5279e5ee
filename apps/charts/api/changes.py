"""From what someone sent to the fields of a drawing or an alert."""

from datetime import date, datetime
from decimal import Decimal
from typing import Any

import msgspec
from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError

from apps.charts import marks, present
from apps.charts.models import EVERYONE, Alert, Drawing, Mark
from apps.charts.places import MatchPlace, Person, Place
from apps.engine.money import to_micros
from apps.market.feeds.base import MINUTE_S, day_time

NEEDS = {
    Drawing.Kind.LINE: {"price"},
    Drawing.Kind.TREND: {"price", "time", "end_price", "end_time"},
    Drawing.Kind.COMMENT: {"price", "time"},
}
POINTS = NEEDS[Drawing.Kind.TREND]

type Fields = dict[str, Any]


def invalid(field: str, message: str) -> ValidationError:
    return ValidationError({field: [message]})


def of_drawing(place: Place, person: Person, row: Drawing, given: Fields) -> Fields:
    needs, fields = NEEDS[Drawing.Kind(row.kind)], _of_mark(place, person, row, given)
    if extra := given.keys() & POINTS - needs:
        raise invalid(min(extra), _("This kind of drawing has no such field."))
    if not row.pk and (missing := needs - given.keys()):
        raise invalid(min(missing), _("This field is required."))
    if row.kind == Drawing.Kind.COMMENT and not fields.get("text", row.text):
        raise invalid("text", _("This field is required."))
    fields["end_micros"] = _micros(place, row, given.get("end_price"), row.end_micros)
    if times := {name: given[name] for name in ("time", "end_time") if name in given}:
        intraday = isinstance(next(iter(times.values())), datetime)
        is_whole = times.keys() == needs & {"time", "end_time"}
        fields["intraday"] = intraday if is_whole else row.intraday
        fields |= {name: _time(place, name, at, fields["intraday"]) for name, at in times.items()}
        if fields.get("time", row.time) == fields.get("end_time", row.end_time):
            raise invalid("end_time", _("A trend line needs two different times."))
    return fields


def of_alert(place: Place, person: Person, row: Alert, given: Fields) -> Fields:
    fields = _of_mark(place, person, row, given)
    fields |= {name: given[name] for name in ("direction", "armed", "pause") if name in given}
    if "price" in given and row.kind != Alert.Kind.PRICE:
        raise invalid("price", _("This alert follows a level, and has no price of its own."))
    if given.keys() & {"price", "direction", "armed"}:
        fields["rising"] = None
    if given.get("armed"):
        fields |= {"fired_on": None, "fired_at": None, "outcome": {}}
    if "audience" in fields:
        is_private = fields["audience"] == person.key
        fields["sees"] = person.audiences if is_private else [EVERYONE, fields["audience"]]
    order = given.get("order", msgspec.to_builtins(present.prepared_order(place, row)))
    fields["order"] = order and _order(person, order, fields.get("audience", row.audience))
    if fields.get("pause", row.pause) and (place.is_live or not person.host_key):
        raise PermissionDenied(_("Only a match's host may set an alert that pauses it."))
    return fields


def line_for(place: Place, person: Person, symbol: str, number: int) -> Drawing:
    lines = marks.visible(Drawing, place, person).exclude(kind=Drawing.Kind.COMMENT)
    if line := lines.filter(pk=number, symbol=symbol).first():
        return line
    raise invalid("line", _("There is no such line on this symbol's chart."))


def _of_mark(place: Place, person: Person, row: Mark, given: Fields) -> Fields:
    """Every change restates the prices in today's shares."""
    fields: Fields = {"shares": place.shares(row.symbol)}
    fields["price_micros"] = _micros(place, row, given.get("price"), row.price_micros)
    if "text" in given:
        fields["text"] = given["text"]
    if not row.pk or given.get("shared", present.sharing(row)) != present.sharing(row):
        fields["audience"] = marks.audience_for(person, given.get("shared", "private"))
    return fields


def _micros(place: Place, row: Mark, given: Any, stored: int) -> int:
    return to_micros(given) if given else row.in_shares(stored, place.shares(row.symbol))


def _time(place: Place, field: str, when: date, intraday: bool) -> int:
    if isinstance(when, datetime) != intraday or (intraday and isinstance(place, MatchPlace)):
        raise invalid(field, _("Give dates alone, or on a desk times alone."))
    if isinstance(when, datetime):
        return int(when.timestamp()) // MINUTE_S * MINUTE_S
    return day_time(place.real_date(when))


def _order(person: Person, order: Fields, audience: str) -> Fields:
    if not person.key.startswith("seat:"):
        raise invalid("order", _("This needs a seat in the match."))
    if audience != person.key:
        raise invalid("shared", _("An alert that places an order is private."))
    limit = order.get("limit_price")
    limit_micros = to_micros(Decimal(limit)) if limit else 0
    return {"side": order["side"], "quantity": order["quantity"], "limit_micros": limit_micros}
