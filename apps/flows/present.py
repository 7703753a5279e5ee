"""Flows and runs as their owner sees them, in the API and on the pages."""

from datetime import UTC, datetime

from django.db.models import QuerySet
from django.http import HttpRequest
from msgspec.structs import asdict

from apps.accounts.addresses import public_url
from apps.flows import library, shapes, vault
from apps.flows.models import Flow, Run
from apps.flows.state import State
from apps.flows.values import Invalid, shortened, unpack


def moment(unix: float) -> datetime:
    return datetime.fromtimestamp(unix, UTC)


def listed_flow(request: HttpRequest, row: Flow) -> shapes.ListedFlow:
    definition = row.definition
    return shapes.ListedFlow(
        id=row.pk,
        slug=row.slug,
        name=definition.name,
        scope=definition.scope,
        auth=definition.auth if definition.scope == "public" else None,
        enabled=definition.enabled,
        match=row.match_id,
        version=row.version,
        url=None if definition.schedule else public_url(request, "/")[:-1] + row.path,
        next_run=moment(row.fires_at) if row.fires_at else None,
        skipped=row.skipped,
    )


def flow(request: HttpRequest, row: Flow) -> shapes.Flow:
    return shapes.Flow(
        **asdict(listed_flow(request, row)),
        key=key_of(row),
        missing_secrets=library.missing_secrets(row),
        source=row.document.source,
    )


def key_of(row: Flow) -> str | None:
    """Empty if it was sealed under another key of the server's, and must be renewed."""
    definition = row.definition
    if definition.scope != "public" or definition.auth == "open" or definition.auth_secret:
        return None
    try:
        return vault.unseal(row.sealed_key)
    except Invalid:
        return ""


def newest_runs(row: Flow) -> QuerySet[Run]:
    return row.runs.defer("state", "log", "result").order_by("-created_at")


def listed_run(row: Run) -> shapes.ListedRun:
    return shapes.ListedRun(
        id=row.id,
        flow=row.flow_id,
        version=row.version,
        trigger=row.trigger,
        parent=row.parent or None,
        status=row.status,
        started_at=moment(row.created_at),
        ms=row.finished_at and round(1000 * (row.finished_at - row.created_at), 2),
    )


def run(row: Run) -> shapes.Run:
    logs = [*row.parts.order_by("id").values_list("log", flat=True), row.log]
    records = [record for log in logs if log for record in unpack(log)]
    result = unpack(row.result) if row.has_ended else {}
    return shapes.Run(
        **asdict(listed_run(row)),
        inputs=shortened(unpack(row.state)["inputs"]),
        output=result.get("body"),
        error=shapes.Failure(**result["error"]) if "error" in result else None,
        current_step=None if row.has_ended else State.of(row.state).step(row.definition).id,
        steps=[
            shapes.StepRecord(**each | {"started_at": moment(each["started_at"])})
            for each in records
        ],
    )
