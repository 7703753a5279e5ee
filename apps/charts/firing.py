"""What follows when an alert fires. It is disarmed and its messages are queued in one commit."""

from copy import copy
from datetime import date, datetime
from typing import Any

import msgspec
from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

from apps.accounts import formats, ntfy
from apps.charts import present
from apps.charts.models import Alert, Subscriber
from apps.charts.places import Place
from apps.charts.signals import alert_fired
from apps.charts.triggers import Firing
from apps.engine.money import PRICE_SCALE, to_price
from apps.games import words


def record(firing: Firing, day: date, at: datetime | None, **done: Any) -> Alert | None:
    """Inside a transaction. The update decides, so a firing that is seen twice counts once.

    One that was edited meanwhile stays armed, unless it already did something to its match.
    """
    alert = firing.armed.alert
    rows = Alert.objects.filter(pk=alert.pk) if done else alert.unchanged()
    if done and (edited := rows.select_for_update().first()):
        alert = edited
    outcome = {"level": firing.level, "price": firing.price, "rising": firing.rising, **done}
    changes: dict[str, Any] = {"armed": False, "fired_on": day, "fired_at": at, "outcome": outcome}
    changes["version"] = alert.version + 1
    if not rows.filter(armed=True).update(**changes):
        return None
    fired = copy(alert)
    vars(fired).update(changes)
    return fired


def queue_messages(place: Place, fired: list[Alert]) -> None:
    """In the same transaction as `record`, so that no crash comes between them."""
    for alert in fired:
        _signal(place, alert)
    subscribers = list(Subscriber.objects.filter(**place.where)) if fired else []
    link = settings.PUBLIC_URL and settings.PUBLIC_URL + place.path()
    for alert in fired if subscribers else ():
        people = place.people_in(alert.audience)
        readers = [each for each in subscribers if each.person in people]
        for address, language in {each.address: each.language for each in readers}.items():
            with translation.override(language):
                ntfy.send(address, *_wording(place, alert), link)


def announce(place: Place, alert: Alert) -> None:
    """After the commit."""
    present.announce(place, alert, "alert_fired")


def _signal(place: Place, alert: Alert) -> None:
    shown = msgspec.to_builtins(present.mark(place, alert))
    shown |= {"firing": f"{alert.pk}.{alert.version}", "note": alert.text}
    shown |= {"level": shown["fired_level"], "price": shown["fired_price"]}
    kind, _colon, number = alert.author.partition(":")
    alert_fired.send_robust(
        Alert,
        host_id=place.host_id,
        match_id=alert.match_id,
        desk_id=alert.desk_id,
        seat_id=int(number) if kind == "seat" else None,
        alert=shown,
    )


def _wording(place: Place, alert: Alert) -> tuple[str, str]:
    outcome = alert.outcome
    facts = {
        "symbol": place.symbol(alert.symbol),
        "level": _number(outcome["level"]),
        "price": _number(outcome["price"]),
        "period": alert.period,
        "place": place.name,
    }
    rose, fell = _("%(symbol)s rose to %(level)s"), _("%(symbol)s fell to %(level)s")
    reached = {
        "line": _("It reached the line."),
        "average": _("It reached the %(period)s-day average.") % facts,
        "cluster": _("It reached a cluster."),
    }
    lines = [
        alert.text,
        reached.get(alert.kind),
        _("Last price: %(price)s, at %(place)s.") % facts,
        _("Your order was placed.") if "order" in outcome else "",
        words.refusal(outcome["refusal"], outcome["facts"]) if "refusal" in outcome else "",
    ]
    return (rose if outcome["rising"] else fell) % facts, " ".join(filter(None, lines))


def _number(micros: int) -> str:
    return formats.price(to_price(round(micros, -4 if micros >= PRICE_SCALE else -2)))
