"""Who is asking, and what they are to this match. Every route and socket of a match starts here."""

import hmac
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, cached_property, wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.utils.cache import add_never_cache_headers
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated

from apps.accounts.authentication import bad_token, bearer_token, host_of
from apps.games.classroom.state import Audience
from apps.games.database import CompiledQuery, consistent_read
from apps.games.models import SEAT_TOKEN_PREFIX, Match, Seat
from apps.games.scene import Scene

SEAT_COLUMNS = [field.attname for field in Seat._meta.fields]
MATCH_COLUMNS = [field.attname for field in Match._meta.fields]
SEAT_COOKIE_AGE_S = 365 * 24 * 3600


class Role(Enum):
    AUDIENCE = auto()  # A member, or whoever has the read-only link.
    MEMBER = auto()  # A seat or a host.
    SEAT = auto()
    HOST = auto()  # Co-hosts too.
    OWNER = auto()  # The host who made it.


@dataclass
class Viewer:
    match: Match
    seat: Seat | None = None
    host_id: int | None = None  # Set for a host of this match, who may have a seat too.

    @property
    def is_host(self) -> bool:
        return self.host_id is not None

    @property
    def own_seat(self) -> Seat:
        assert self.seat, "The route must ask for Role.SEAT."
        return self.seat

    @property
    def name(self) -> str:
        """Shown as present, and the owner of idempotency keys."""
        return f"seat:{self.seat.pk}" if self.seat else "host" if self.is_host else ""

    @cached_property
    def public_scene(self) -> Scene:
        return Scene.read(self.match)

    @cached_property
    def scene(self) -> Scene:
        """With the viewer's own portfolio, if any."""
        return Scene.read(self.match, self.seat.portfolio) if self.seat else self.public_scene

    def require(self, role: Role) -> None:
        if role is Role.HOST and not self.is_host:
            raise PermissionDenied(_("Only the host may do this."))
        if role is Role.OWNER and self.host_id != self.match.host_id:
            raise PermissionDenied(_("Only the host who created the match may do this."))
        if role is Role.SEAT and not self.seat:
            raise PermissionDenied(_("This needs a seat in the match."))


def viewer_of(request: HttpRequest, match_id: int, role: Role = Role.MEMBER) -> Viewer:
    """A spectator, who has no seat and is no host, gets in only where the role is AUDIENCE."""
    try:
        return member_of(request, match_id)
    except NotAuthenticated, AuthenticationFailed, Http404:
        token = bearer_token(request) or request.COOKIES.get(f"watch_{match_id}", "")
        if role is Role.AUDIENCE and (match := match_watched(match_id, token)):
            return Viewer(match)
        raise


def audience_token(match: Match, links: int) -> str:
    secret = salted_hmac("audience", f"{match.code} {links}", algorithm="sha256")
    return f"watch_{secret.hexdigest()[:24]}"


def match_watched(match_id: int, token: str) -> Match | None:
    match = Match.objects.filter(pk=match_id).first() if token and token.isascii() else None
    is_right = match and hmac.compare_digest(token, audience_token(match, Audience.of(match).links))
    return match if is_right else None


def member_of(request: HttpRequest, match_id: int) -> Viewer:
    """A token speaks alone. A browser may be both the host and a seat."""
    token = bearer_token(request)
    if token.startswith(SEAT_TOKEN_PREFIX):
        if (seat := seat_by_token(token)) is None:
            raise bad_token()
        if seat.match_id != match_id:
            raise Http404
        return Viewer(seat.match, seat)
    seat, user = None if token else seat_of_browser(request, match_id), host_of(request)
    if not seat and not user:
        raise NotAuthenticated
    match = seat.match if seat else Match.objects.filter(pk=match_id).first()
    host_id = user.pk if user and match and is_hosted_by(match, user.pk) else None
    if not match or not (seat or host_id):
        raise Http404
    return Viewer(match, seat, host_id)


def is_hosted_by(match: Match, user_id: int) -> bool:
    return match.host_id == user_id or match.cohosts.filter(pk=user_id).exists()


def seat_by_token(token: str) -> Seat | None:
    if not token.isascii() or not token.isprintable():
        return None
    row = _seat_and_match().first(token)
    if row is None:
        return None
    seat = Seat.from_db("default", SEAT_COLUMNS, row[: len(SEAT_COLUMNS)])
    seat.match = Match.from_db("default", MATCH_COLUMNS, row[len(SEAT_COLUMNS) :])
    return None if seat.removed else seat


@cache
def _seat_and_match() -> CompiledQuery:
    columns = [*SEAT_COLUMNS, *(f"match__{name}" for name in MATCH_COLUMNS)]
    return CompiledQuery(Seat.objects.filter(token="").values_list(*columns))


def seat_of_browser(request: HttpRequest, match_id: int) -> Seat | None:
    token = request.COOKIES.get(f"seat_{match_id}")
    seat = seat_by_token(token) if token else None
    return seat if seat and seat.match_id == match_id else None


def remember_seat(request: HttpRequest, response: HttpResponse, match_id: int, token: str) -> None:
    response.set_cookie(
        f"seat_{match_id}",
        token,
        max_age=SEAT_COOKIE_AGE_S,
        secure=request.is_secure(),
        httponly=True,
        samesite="Lax",
    )


type View = Callable[..., HttpResponseBase]


def match_page(role: Role = Role.MEMBER) -> Callable[[View], View]:
    """Turns `view(request, viewer, **kwargs)` into a page under `<int:match_id>`.

    All of it sees one commit, so it cannot write, unless the request is a POST.
    """

    def decorate(view: View) -> View:
        def respond(request: HttpRequest, match_id: int, **kwargs: Any) -> HttpResponseBase:
            try:
                viewer = viewer_of(request, match_id, role)
            except NotAuthenticated, AuthenticationFailed:
                return redirect("/")
            viewer.require(role)
            response = view(request, viewer, **kwargs)
            add_never_cache_headers(response)
            return response

        page = wraps(view)(reading_consistently(respond))
        page.role = role  # type: ignore[attr-defined]
        return page

    return decorate


def reading_consistently(view: View) -> View:
    def respond(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if request.method not in ("GET", "HEAD"):
            return view(request, *args, **kwargs)
        with consistent_read():
            return view(request, *args, **kwargs)

    return respond
