"""The console, the class's own page, the projector and the reveal."""

from typing import Any, cast

import msgspec
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from rest_framework.exceptions import ValidationError

from apps.accounts.addresses import public_url
from apps.accounts.api import Problem, in_one_line
from apps.games.access import SEAT_COOKIE_AGE_S, Role, Viewer, match_page, match_watched
from apps.games.classroom import lesson, overview, scenarios, talk
from apps.games.classroom.api.hosts import audience_link, cohosts_of
from apps.games.classroom.models import Reminder
from apps.games.classroom.options import Lesson, Room, Turns
from apps.games.classroom.reveal import reveal
from apps.games.classroom.state import TurnState
from apps.games.pages.rendering import read_state, render_match
from apps.market.sectors import sector_label

RACERS = 10
MOST_UNMASKED = 200
ANSWERED_QUESTIONS_SHOWN = 10


@match_page(Role.HOST)
def console(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    match = viewer.match
    context = {
        **activity_of(viewer),
        "audience": audience_link(request, match),
        "cohosts": cohosts_of(match),
        "is_owner": viewer.host_id == match.host_id,
    }
    return render_match(request, viewer, "classroom/console.html", context)


@match_page(Role.HOST)
def activity(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """The part of the console that follows the match."""
    return render(request, "classroom/activity.html", {"viewer": viewer, **activity_of(viewer)})


def activity_of(viewer: Viewer) -> dict[str, Any]:
    roster, game = overview.roster(viewer.match), viewer.public_scene.game
    ahead = [each.day - (game.day - game.first_day) for each in Lesson.of(viewer.match).pauses]
    return {
        "roster": roster,
        "present": sum(row.present for row in roster),
        "turn": TurnState.of(viewer.match).number,
        "trades": overview.trades(viewer)[:15],
        "questions": lesson.questions_for(viewer)[:ANSWERED_QUESTIONS_SHOWN],
        "pauses_left": sum(days > 0 for days in ahead),
    }


@match_page()
def room(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    match, seat = viewer.match, viewer.seat
    context: dict[str, Any] = {"talk": talk.latest(match)}
    if seat:
        context["questions"] = lesson.questions_for(Viewer(match, seat))
    if seat and seat.team:
        context["trades"] = overview.trades(viewer, seat.portfolio)[:10]
    if seat and Turns.of(match).length:
        context["reminder"] = Reminder.objects.filter(seat=seat).first()
    return render_match(request, viewer, "classroom/room.html", context)


@match_page()
def holdings(request: HttpRequest, viewer: Viewer, number: int) -> HttpResponse:
    context: dict[str, Any] = {"held": overview.holdings(viewer, number)}
    if overview.is_insider(viewer, number):
        context["trades"] = overview.trades(viewer, number)
    return render_match(request, viewer, "classroom/holdings.html", context)


@require_safe
def watch(request: HttpRequest, number: int, token: str) -> HttpResponse:
    """The secret moves to a cookie, so that it is not on the projector's address bar."""
    if not match_watched(number, token):
        raise Http404
    response = redirect("match_projector", number)
    response.set_cookie(f"watch_{number}", token, SEAT_COOKIE_AGE_S, httponly=True, samesite="Lax")
    return response


@match_page(Role.AUDIENCE)
def projector(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    match, state = viewer.match, read_state(request, viewer)
    context = {"viewer": viewer, "state": state, "racers": state["ranking"][:RACERS]}
    if not (Room.of(match).locked or match.has_ended):
        invite = public_url(request, reverse("join", args=[match.code]))
        context |= {"invite": invite, "site": invite.split("/")[2], "code": match.code}
    return render(request, "classroom/projector.html", context)


@match_page(Role.AUDIENCE)
def unmasking(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    if not (viewer.match.has_ended and viewer.match.setup.rules.blind):
        return redirect("match" if viewer.name else "match_projector", viewer.match.pk)
    truth = reveal(viewer)
    symbols = [
        msgspec.structs.replace(each, sector=sector_label(each.sector))
        for each in truth.symbols[:MOST_UNMASKED]
    ]
    context = {"viewer": viewer, "truth": truth, "symbols": symbols}
    return render(request, "classroom/reveal.html", context)


@require_POST
@login_required
def set_up_lesson(request: HttpRequest, key: str = "", preset: int = 0) -> HttpResponse:
    host = cast(User, request.user)
    try:
        match = scenarios.set_up(key, host) if key else scenarios.set_up_preset(preset, host)
        return redirect("match_lobby", match.pk)
    except ValidationError as error:
        messages.error(request, in_one_line(error))
    except Problem as problem:
        messages.error(request, str(problem.detail))
    return redirect("home")
