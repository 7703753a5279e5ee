"""DANGER: these run on the event loop, so that they answer while data loads or a thread hangs."""

from django.http import HttpResponse, JsonResponse

from apps.realtime.health import database
from apps.realtime.inbox import inbox
from apps.realtime.lag import lag
from apps.realtime.runtime import runtime


def status() -> HttpResponse:
    warm = {name: is_warm() for name, is_warm in list(runtime.warm.items())}
    return _reply({"loop_lag_ms": {"last": lag.last_ms, "worst": lag.worst_ms}, "warm": warm})


def health() -> HttpResponse:
    """The process is alive. Restarting it would not mend PostgreSQL or Redis."""
    return _reply({"alive": True})


def readiness() -> HttpResponse:
    checks = {
        "database": database.is_up,
        "events": inbox.is_up,
        "accepting": not runtime.stopping.is_set(),
    }
    return _reply(checks, 200 if all(checks.values()) else 503)


def _reply(body: dict, status: int = 200) -> HttpResponse:
    response = JsonResponse(body, status=status, headers={"Cache-Control": "no-store"})
    response["Content-Length"] = len(response.content)
    return response


PROBES = {"/api/status": status, "/api/health": health, "/api/ready": readiness}
