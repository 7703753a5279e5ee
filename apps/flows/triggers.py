"""Runs that no request starts: by a schedule, a chart alert or a match's event."""

import time
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import F

from apps.flows import orchestrator, rows
from apps.flows.models import UNFINISHED, Flow, Run
from apps.flows.owners import is_active
from apps.flows.values import plain

DAY = "day_closed"

type Event = dict[str, Any]


def admitted(flow: Flow, events: list[Event], reply_to: str = "") -> list[Run]:
    """Stores their runs in the caller's transaction, as far as the flow's limits allow."""
    if not events or not is_active(flow.owner):
        return []
    room = flow.owner.allowance.unfinished_runs - flow.runs.filter(UNFINISHED).count()
    taken = _within_rate(flow, events)[: max(0, room)]
    if skipped := len(events) - len(taken):
        Flow.objects.filter(pk=flow.pk).update(skipped=F("skipped") + skipped)
    runs = [orchestrator.new_run(flow, each, each["event"]) for each in taken]
    for run in runs:
        run.reply_to = reply_to
    rows.add(*runs)
    return runs


def _within_rate(flow: Flow, events: list[Event]) -> list[Event]:
    """Days do not count: a match has only so many, and a flow cannot cause one."""
    days = [each for each in events if each["event"] == DAY]
    if others := [each for each in events if each["event"] != DAY]:
        recent = flow.runs.filter(created_at__gt=time.time() - 60).exclude(trigger=DAY).count()
        others = others[: max(0, flow.runs_a_minute - recent)]
    return days + others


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
        return admitted(flow, [{"event": "schedule", **event}]) if won else []

    send(rows.commit(fire))


@transaction.atomic  # A savepoint: a failure here must not undo the firing.
def on_alert(host_id: int, match_id: Any, seat_id: int | None, alert: Any, **_: Any) -> None:
    """The flows are locked: one deleted just now must not fail the firing's commit."""
    mine = {"seat_id": seat_id} if seat_id else {"host_id": host_id, "match_id": match_id}
    flows = Flow.objects.filter(listens=True, **mine).select_for_update(no_key=True).order_by("id")
    event = plain({"event": "alert_fired", "match": match_id, "alert": alert})
    listeners = [flow for flow in flows if "alert_fired" in flow.definition.events]
    if runs := [run for flow in listeners for run in admitted(flow, [event])]:
        transaction.on_commit(lambda: send(runs), robust=True)
