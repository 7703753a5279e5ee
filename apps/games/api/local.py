"""How a host's command reaches the embedded server that runs on the same home."""

import hmac

import msgspec
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from apps.accounts import local_server
from apps.accounts.authentication import bearer_token
from apps.games import dispatch
from apps.games.access import Viewer
from apps.games.api.matches import STEP_TIMEOUT_S, hold_stop
from apps.games.envelopes import INSTRUCTIONS
from apps.games.instructions import Stop
from apps.games.models import Match
from apps.realtime.held import Held


@csrf_exempt
@require_POST
def instruct(request: HttpRequest, match_id: int, name: str) -> Held:
    server = local_server.find()
    if not server or not hmac.compare_digest(bearer_token(request).encode(), server.key.encode()):
        raise Http404
    match = get_object_or_404(Match, pk=match_id)
    instruction = msgspec.json.decode(request.body, type=INSTRUCTIONS[name])
    viewer = Viewer(match, host_id=match.host_id)
    if isinstance(instruction, Stop):
        return hold_stop(request, viewer)
    return dispatch.hold(request, viewer, instruction, timeout_s=STEP_TIMEOUT_S)
