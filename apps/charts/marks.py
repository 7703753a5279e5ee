"""Making, changing and deleting drawings and alerts: one check, one commit, then the news."""

from copy import copy
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError

from apps.accounts.api import Problem
from apps.charts import present
from apps.charts.models import EVERYONE, Alert, Drawing, Mark
from apps.charts.places import Person, Place
from apps.games.database import writing

MOST_DRAWINGS = 1000  # For each person.


def visible[M: Mark](kind: type[M], place: Place, person: Person) -> QuerySet[M]:
    rows = kind._default_manager.filter(audience__in=person.audiences, **place.where)
    return rows.order_by("id")


def audience_for(person: Person, shared: str) -> str:
    if shared == "team" and not person.team:
        raise ValidationError({"shared": [_("You are not in a team.")]})
    return {"private": person.key, "team": person.team, "room": EVERYONE}[shared]


def create[M: Mark](place: Place, person: Person, row: M, request_key: str) -> M:
    """A request that is sent again gets the mark that it made the first time."""
    row.author, row.author_name, row.request_key = person.key, person.name, request_key
    if isinstance(row, Drawing) and person.host_key:
        row.author = person.host_key
    own = type(row)._default_manager.filter(author__in=person.own_keys, **place.where)
    most = place.most_alerts if isinstance(row, Alert) else MOST_DRAWINGS
    with writing():
        if request_key and (first := own.filter(request_key=request_key).first()):
            return first
        if own.count() >= most:
            detail = _("You already have %d of these here. Delete some first.")
            raise Problem("too_many", detail % most)
        if isinstance(row, Alert) and row.line_id:
            _lock_line(row.line_id)
        row.save()
    present.announce(place, row)
    return row


def change[M: Mark](place: Place, person: Person, row: M, changes: dict[str, Any]) -> M:
    """Only if nobody has changed it since the version that `row` has."""
    _require_hand(person, row)
    new = copy(row)
    vars(new).update(changes, version=row.version + 1)
    reworded = isinstance(row, Drawing) and row.kind == row.Kind.COMMENT and new.text != row.text
    if row.author not in person.own_keys and (reworded or new.audience != row.audience):
        raise PermissionDenied(_("Only its author may reword it or choose who sees it."))
    with writing():
        if not row.unchanged().update(**changes, version=new.version):
            raise conflict()
        cut_off, moved = _follow_line(row, new) if isinstance(row, Drawing) else ([], [])
    if new.audience != row.audience:
        present.announce_gone(place, row)
    present.announce(place, new)
    for alert in moved:
        present.announce(place, alert)
    for alert in cut_off:
        present.announce_gone(place, alert)
    return new


def delete(place: Place, person: Person, row: Mark) -> None:
    _require_hand(person, row)
    with writing():
        if not row.unchanged().update(version=F("version")):  # It locks the row.
            raise conflict()
        alerts = list(row.alerts.all()) if isinstance(row, Drawing) else []
        row.unchanged().delete()
    for each in (row, *alerts):
        present.announce_gone(place, each)


def conflict() -> Problem:
    return Problem("conflict", _("Someone else changed this first. Look again, and retry."))


def _require_hand(person: Person, row: Mark) -> None:
    """Whoever sees a mark may change it, but a class may not undo what its teacher drew."""
    if row.author.startswith("host:") and not person.host_key:
        raise PermissionDenied(_("Only the host may change what the host drew."))


def _lock_line(line_id: int) -> None:
    if not Drawing.objects.filter(pk=line_id).update(version=F("version")):
        raise conflict()


def _follow_line(old: Drawing, new: Any) -> tuple[list[Alert], list[Alert]]:
    """Others lose their alerts on a line that is hidden from them. Crossings take sides anew."""
    cut_off = []
    if new.audience not in (old.audience, EVERYONE):
        others = old.alerts.exclude(Q(author=old.author) | Q(audience=new.audience))
        cut_off = list(others)
        others.delete()
    place = ("price_micros", "end_micros", "time", "end_time")
    if all(getattr(old, name) == getattr(new, name) for name in place):
        return cut_off, []
    armed = old.alerts.filter(armed=True)
    return cut_off, list(armed) if armed.update(rising=None, version=F("version") + 1) else []
