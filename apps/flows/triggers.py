"""Initializers other than HTTP: schedules, a match's events and chart alerts."""

import time
from collections.abc import Iterator
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import msgspec
from django.db import connection
from django.db.models import F

from apps.engine.records import Changes
from apps.flows import orchestrator, rows
from apps.flows.models import Flow, Run
from apps.flows.owners import is_active
from apps.flows.values import plain
from apps.games import present
from apps.games.hooks import DayHook, day_hook
from apps.games.running import RunningMatch

ANY_LISTENER = f"SELECT 1 FROM {Flow._meta.db_table} WHERE match_id = %s AND listens LIMIT 1"

type Event = dict[str, Any]


def admitted(flow: Flow, events: list[Event], trigger: str = "") -> list[Run]:
    """Stores their runs in the caller's transaction, as far as the flow's limits allow."""
    if not is_active(flow.owner):
        return []
    unfinished = flow.runs.filter(due_at__isnull=False).count()
    recent = flow.runs.filter(created_at__gt=time.time() - 60).count()
    room = max(
        0, min(flow.owner.allowance.unfinished_runs - unfinished, flow.runs_a_minute - recent)
    )
    if skipped := len(events[room:]):
        Flow.objects.filter(pk=flow.pk).update(skipped=F("skipped") + skipped)
    runs = [orchestrator.new_run(flow, each, trigger or each["event"]) for each in events[:room]]
    rows.add(*runs)
    return runs


def send(runs: list[Run]) -> None:
    for run in runs:
        orchestrator.send(run)


def fire_schedule(flow: Flow, now: float) -> None:
    schedule = flow.definition.schedule
    assert schedule
    assert flow.fires_at
    event = {"time": datetime.fromtimestamp(flow.fires_at, ZoneInfo(schedule.timezone)).isoformat()}
    unfired = Flow.objects.filter(pk=flow.pk, fires_at=flow.fires_at)

    def fire() -> list[Run]:
        """Of several runners, the one whose update finds the row is the one that fires."""
        won = unfired.update(fires_at=schedule.after(now))
        return admitted(flow, [event], "schedule") if won else []

    send(rows.commit(fire))


def on_alert(host_id: int, match_id: int | None, seat_id: int | None, alert: Any, **_: Any) -> None:
    listening = Flow.objects.filter(listens=True)
    if seat_id:
        flows = listening.filter(seat_id=seat_id)
    else:
        flows = listening.filter(host_id=host_id, match_id=match_id)
    event = plain({"event": "alert_fired", "match": match_id, "alert": alert})
    for flow in flows:
        if "alert_fired" in flow.definition.events:
            send(rows.commit(lambda: admitted(flow, [event])))  # noqa: B023


@day_hook
class MatchEvents(DayHook):
    """Their runs are stored in the transaction of what caused them, so each happens once."""

    def __init__(self, match: RunningMatch) -> None:
        super().__init__(match)
        self.days: list[int] = []
        self.ended = False

    def after_day(self) -> None:
        self.days.append(self.match.game.day)

    def on_end(self) -> None:
        self.ended = True

    def before_commit(self, changes: Changes) -> None:
        days, ended, self.days, self.ended = self.days, self.ended, [], False
        filled = [order for order in changes.orders.values() if order.status == "filled"]
        if not (days or ended or filled) or not self._has_listeners():
            return
        runs: list[Run] = []
        self.match.write(lambda: runs.extend(self._store(days, filled, ended)))
        self.match.after_commit(lambda: send(runs))

    def _has_listeners(self) -> bool:
        with connection.cursor() as cursor:
            cursor.execute(ANY_LISTENER, [self.match.row.pk])
            return bool(cursor.fetchall())

    def _store(self, days: list[int], filled: list[Any], ended: bool) -> Iterator[Run]:
        happened = list(self._events(days, filled, ended))
        listeners = Flow.objects.filter(match=self.match.row, listens=True).select_related("seat")
        for flow in listeners:
            events = [
                event
                for event, portfolio in happened
                if event["event"] in flow.definition.events
                and (portfolio is None or flow.seat is None or flow.seat.portfolio == portfolio)
            ]
            yield from admitted(flow, events) if events else ()

    def _events(
        self, days: list[int], filled: list[Any], ended: bool
    ) -> Iterator[tuple[Event, int | None]]:
        """Each with the portfolio that it is private to, if any."""
        scene = self.match.scene

        def event(name: str, day: int, **more: Any) -> Event:
            date = scene.translator.date(scene.game.market.days[day])
            return plain({"event": name, "match": scene.match.pk, "date": date, **more})

        for day in days:
            yield event("day_closed", day), None
        for each in filled:
            order = msgspec.structs.asdict(present.order(scene, each))
            said = event("order_filled", scene.game.day, portfolio=each.portfolio, order=order)
            yield said | {"date": said["order"]["closed_on"]}, each.portfolio
        if ended:
            yield event("match_ended", scene.game.day, reason=scene.match.end_reason), None
