"""Whose flows a request may touch."""

from django.contrib.auth.models import User
from django.http import Http404, HttpRequest
from rest_framework.exceptions import NotAuthenticated

from apps.accounts.authentication import bad_token, bearer_token
from apps.accounts.models import Token
from apps.flows import rows
from apps.flows.models import Flow, Owner
from apps.games.access import seat_by_token, seat_of_browser
from apps.games.models import SEAT_TOKEN_PREFIX, Seat


def owner_of_token(token: str) -> Owner | None:
    if token.startswith(SEAT_TOKEN_PREFIX):
        seat = seat_by_token(token)
        return Owner(seat_id=seat.pk) if seat else None
    found = Token.find(token) if token else None
    return Owner(host_id=found.user_id) if found else None


def owner_of(request: HttpRequest, match_id: int | None = None) -> Owner:
    """A token speaks alone. A browser is its seat in the match, or without one, the host."""
    if token := bearer_token(request):
        if owner := owner_of_token(token):
            return owner
        raise bad_token()
    if match_id is not None:
        if seat := seat_of_browser(request, match_id):
            return Owner(seat_id=seat.pk)
        raise Http404
    if not request.user.is_authenticated:
        raise NotAuthenticated
    return Owner(host_id=request.user.pk)


def own_flow(request: HttpRequest, flow_id: int) -> Flow:
    flow = Flow.objects.filter(pk=flow_id).first()
    owner = owner_of(request, flow.match_id if flow and flow.seat_id else None)
    if flow is None or flow.owner != owner:
        raise Http404
    return flow


def is_active(owner: Owner) -> bool:
    """A disabled host's flows, and a removed player's, start no more."""
    if owner.host_id:
        return bool(rows.value(User, "is_active", owner.host_id))
    return not rows.value(Seat, "removed", owner.seat_id)
