"""What every runner does by the clock. Each job is safe when several do it at once."""

from django.db.models import QuerySet, Sum
from django.db.models.functions import Coalesce, Length

from apps.flows import bus, limits, orchestrator, rows, triggers
from apps.flows.models import UNFINISHED, Document, Flow, Owner, Run

AT_ONCE = 500
ROW_BYTES = 500
LOOK_AGAIN_S = {Run.Status.RUNNING: orchestrator.OVERDUE_S, Run.Status.WAITING: 30}
RESULT_KEPT_S = 600  # However busy the flow, a caller who got 408 or 202 has time to fetch it.


def resend_overdue(now: float) -> None:
    for status, again_s in LOOK_AGAIN_S.items():
        overdue = Run.objects.filter(due_at__lte=now, status=status)
        oldest = overdue.order_by("due_at").values_list("id", "flow", "flow__host", "flow__seat")
        if found := list(oldest[:AT_ONCE]):
            postponed = overdue.filter(id__in=[id for id, *_ in found])
            rows.commit(lambda: postponed.update(due_at=now + again_s))  # noqa: B023
            for id, flow_id, *owner in found:
                bus.send(orchestrator.job_for(id, flow_id, Owner(*owner)))


def fire_schedules(now: float) -> None:
    """After an outage, a schedule fires once for all the times that it missed."""
    for flow in Flow.objects.filter(fires_at__lte=now)[:AT_ONCE]:
        triggers.fire_schedule(flow, now)


def forget_old_runs(now: float) -> None:
    awaited = Run.objects.filter(UNFINISHED).values("id")
    for flow in Flow.objects.only("host", "seat"):
        ended = flow.runs.exclude(parent__in=awaited)
        old = now - limits.KEPT_DAYS * 86_400
        _delete(ended.filter(created_at__lt=old, finished_at__lt=old))
        times = flow.runs.order_by("-created_at").values_list("created_at", flat=True)
        for last_kept in times[limits.KEPT_RUNS - 1 : limits.KEPT_RUNS]:
            surplus = ended.filter(created_at__lt=last_kept, fingerprint="")
            _delete(surplus.filter(finished_at__lt=now - RESULT_KEPT_S))
        if (cut := _too_much_until(flow)) is not None:
            _delete(ended.filter(created_at__lte=cut, due_at=None))
    unused = Document.objects.filter(flows=None).exclude(pk__in=Run.objects.values("document"))
    if digests := list(unused.values_list("pk", flat=True)[:AT_ONCE]):
        rows.commit(Document.objects.filter(pk__in=digests, flows=None).delete)


def _too_much_until(flow: Flow) -> float | None:
    """When the newest run began that does not fit in what its flow may keep."""
    in_parts = Coalesce(Sum(Length("parts__log")), 0)
    sized = flow.runs.values("id").annotate(size=Length("log") + Length("result") + in_parts)
    left = flow.owner.allowance.kept_bytes
    for created_at, size in sized.order_by("-created_at").values_list("created_at", "size"):
        if (left := left - size - ROW_BYTES) < 0:
            return created_at
    return None


def _delete(runs: QuerySet[Run]) -> None:
    """A few at a time, so that no order waits behind it."""
    while ids := list(runs.values_list("id", flat=True)[:AT_ONCE]):
        rows.commit(Run.objects.filter(id__in=ids).only("id").delete)
