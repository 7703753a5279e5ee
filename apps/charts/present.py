"""Drawings and alerts as people see them: in today's shares, and through the translator."""

from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.utils import translation

from apps.charts import shapes
from apps.charts.models import EVERYONE, Alert, Desk, Drawing, Mark
from apps.charts.places import DeskPlace, Place
from apps.engine.money import to_price
from apps.games import words
from apps.games.present import price_or_none
from apps.market.feeds.base import date_at
from apps.realtime.notify import Event, notify


def mark(place: Place, row: Mark) -> shapes.Mark:
    if isinstance(row, Alert):
        return alert(place, row)
    assert isinstance(row, Drawing)
    return shapes.Drawing(
        **_common(place, row),
        time=_time(place, row, row.time),
        end_time=_time(place, row, row.end_time),
        end_price=_price(place, row, row.end_micros),
    )


def alert(place: Place, row: Alert) -> shapes.Alert:
    price, outcome = _price(place, row, row.price_micros), row.outcome
    return shapes.Alert(
        **_common(place, row),
        direction=str(row.direction),
        above=price if row.direction == Alert.Direction.ABOVE else None,
        below=price if row.direction == Alert.Direction.BELOW else None,
        line=row.line_id,
        average=row.period or None,
        order=prepared_order(place, row),
        pause=row.pause,
        armed=row.armed,
        fired_on=row.fired_on and place.shown_date(row.fired_on),
        fired_at=row.fired_at,
        fired_level=price_or_none(outcome.get("level", 0)),
        fired_price=price_or_none(outcome.get("price", 0)),
        fired_rising=outcome.get("rising"),
        placed_order=outcome.get("order"),
        refusal=_refusal(outcome) if "refusal" in outcome else None,
    )


def prepared_order(place: Place, row: Alert) -> shapes.PreparedOrder | None:
    """After a split it is for the same money."""
    if not row.order:
        return None
    quantity = int(round(row.order["quantity"] * place.shares(row.symbol) / row.shares, 6))
    limit = _price(place, row, row.order["limit_micros"])
    return shapes.PreparedOrder(row.order["side"], max(1, quantity), limit)


def sharing(row: Mark) -> str:
    if row.audience == EVERYONE:
        return "room"
    return "team" if row.audience.startswith("team:") else "private"


def desk(row: Desk) -> shapes.Desk:
    members = [
        shapes.Member(each.pk, each.key, each.nickname, each.user_id == row.owner_id)
        for each in row.members.all()
    ]
    about = (row.name, row.feed, row.averages, row.cluster_percent)
    return shapes.Desk(row.pk, *about, DeskPlace(row).watchlist, members)


def announce(place: Place, row: Mark, event: str = "") -> None:
    """After the commit. It has no number: a mark's version tells which news is the newest."""
    _tell(place, row.audience, event or str(row._meta.model_name), mark(place, row))


def announce_gone(place: Place, row: Mark) -> None:
    gone = {"id": row.pk, "version": row.version}
    _tell(place, row.audience, f"{row._meta.model_name}_gone", gone)


def _tell(place: Place, audience: str, event: str, payload: object) -> None:
    # A team's people are looked up now, since they may have changed since their sockets opened.
    for key in [None] if audience == EVERYONE else place.people_in(audience):
        notify(Event(place.topic, event), payload, key)


def _common(place: Place, row: Drawing | Alert) -> dict[str, Any]:
    return {
        "id": row.pk,
        "version": row.version,
        "symbol": place.symbol(row.symbol),
        "shared": sharing(row),
        "author": row.author_name,
        "author_key": row.author,
        "text": row.text,
        "price": _price(place, row, row.price_micros),
        "kind": str(row.kind),
    }


def _refusal(outcome: dict[str, Any]) -> dict[str, str]:
    found = {}
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            found[language] = words.refusal(outcome["refusal"], outcome["facts"])
    return found


def _price(place: Place, row: Mark, micros: int) -> Decimal | None:
    return to_price(row.in_shares(micros, place.shares(row.symbol))) if micros else None


def _time(place: Place, row: Drawing, time: int) -> str | None:
    if not time:
        return None
    moment = datetime.fromtimestamp(time, UTC) if row.intraday else place.shown_date(date_at(time))
    return moment.isoformat()
