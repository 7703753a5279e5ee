from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from apps.realtime.lag import lag
from apps.realtime.runtime import runtime


@require_safe
def status(request: HttpRequest) -> JsonResponse:
    """Reads no database and no market, so it answers while they load."""
    return JsonResponse(
        {
            "loop_lag_ms": {"last": lag.last_ms, "worst": lag.worst_ms},
            "warm": {name: is_warm() for name, is_warm in runtime.warm.items()},
        }
    )
