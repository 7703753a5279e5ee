"""From an invite code to a seat, for the API and for the page."""

from django.http import HttpRequest
from django.utils.translation import gettext as _

from apps.accounts.api import Problem
from apps.accounts.authentication import bearer_token
from apps.accounts.throttle import Limit, address_of
from apps.games import dispatch, words
from apps.games.access import Viewer, is_hosted_by, seat_of_browser
from apps.games.instructions import Join
from apps.games.models import CODE_LENGTH, Match
from apps.games.nicknames import skeleton
from apps.realtime.held import Held

# Only wrong codes count, and a whole class behind one address may mistype several times each.
WRONG_CODES = Limit("wrong-codes", "300/10 minutes")
MIN_KEY_CHARS = 16


def match_by_code(request: HttpRequest, typed: str, match_id: int | None = None) -> Match:
    address = address_of(request)
    if WRONG_CODES.is_spent(address):
        raise Problem(
            "too_many_requests", _("Too many wrong codes. Try again in ten minutes."), 429
        )
    code = "".join(each for each in typed[: 4 * CODE_LENGTH].upper() if each.isalnum())
    match = Match.objects.filter(code=code).first()
    if match is None or match_id not in (None, match.pk):
        WRONG_CODES.hit(address)
        raise Problem("wrong_code", _("No match has this invite code."), 403)
    return match


def hold_join(
    request: HttpRequest, match: Match, nickname: str, respond: dispatch.Respond | None = None
) -> Held:
    """`nickname` has been through `nicknames.clean`. The outcome's body is a NewSeat."""
    if not bearer_token(request) and seat_of_browser(request, match.pk):
        raise Problem("already_seated", _("This browser already has a seat in the match."))
    is_host = request.user.pk is not None and is_hosted_by(match, request.user.pk)
    if not is_host and skeleton(nickname) == skeleton(match.host.username):
        raise Problem("nickname_taken", words.refusal("nickname_taken", {}))
    # Strangers share their keys, and a repeated key is answered with the seat's token.
    if len(request.headers.get("Idempotency-Key") or "_" * MIN_KEY_CHARS) < MIN_KEY_CHARS:
        detail = _("To join, an Idempotency-Key must be random, of %(limit)d characters or more.")
        raise Problem("malformed", detail % {"limit": MIN_KEY_CHARS}, 400)
    return dispatch.hold(request, Viewer(match), Join(nickname), status=201, respond=respond)
