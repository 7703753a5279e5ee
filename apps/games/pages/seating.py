"""From an invite, or a personal link, to a seat."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from apps.accounts.addresses import public_url
from apps.accounts.api import Problem, decode
from apps.games import dispatch, joining
from apps.games.access import (
    Role,
    Viewer,
    match_page,
    remember_seat,
    seat_by_token,
    seat_of_browser,
)
from apps.games.envelopes import Outcome
from apps.games.models import Match
from apps.games.pages.forms import JoinForm
from apps.games.pages.hosting import render_home
from apps.games.pages.rendering import render_match


@never_cache
def join(request: HttpRequest, code: str = "") -> HttpResponseBase:
    typed = code or request.GET.get("code", "")
    try:
        match = joining.match_by_code(request, typed)
    except Problem as problem:
        return render_home(request, problem.status_code, code=typed, wrong_code=problem.detail)
    if seat_of_browser(request, match.pk):
        return redirect("match", match.pk)
    form = JoinForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        return take_seat(request, match, form)
    return join_page(request, match, form)


def join_page(request: HttpRequest, match: Match, form: JoinForm) -> HttpResponse:
    context = {"match": match, "form": form, "viewer": Viewer(match)}
    return render(request, "games/join.html", context, status=400 if form.errors else 200)


def take_seat(request: HttpRequest, match: Match, form: JoinForm) -> HttpResponseBase:
    def refuse(problem: Problem) -> HttpResponse:
        form.add_error("nickname", str(problem.detail))
        return join_page(request, match, form)

    def respond(outcome: Outcome) -> HttpResponse:
        if outcome.refusal:
            return refuse(dispatch.problem_of(outcome))
        return enter(request, match.pk, decode(outcome.body)["token"])

    nickname = form.cleaned_data["nickname"]
    request.META["HTTP_IDEMPOTENCY_KEY"] = f"{form.cleaned_data['key']} {nickname}"
    try:
        return joining.hold_join(request, match, nickname, respond)
    except Problem as problem:
        return refuse(problem)


def enter(request: HttpRequest, match_id: int, token: str) -> HttpResponse:
    response = redirect("match", match_id)
    remember_seat(request, response, match_id, token)
    return response


@never_cache
def rejoin(request: HttpRequest, token: str) -> HttpResponse:
    """A link alone never takes a browser's own seat away: that needs a press of the button."""
    if (seat := seat_by_token(token)) is None:
        messages.error(
            request, _("This personal link no longer works. Ask the host for a new one.")
        )
        return redirect("home")
    present = seat_of_browser(request, seat.match_id)
    if present in (None, seat) or request.method == "POST":
        return enter(request, seat.match_id, token)
    return render(request, "games/change_seat.html", {"seat": seat, "present": present})


@match_page(Role.SEAT)
def own_seat(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    token = viewer.own_seat.token
    context = {
        "token": token,
        "link": public_url(request, reverse("rejoin", args=[token])),
        "api": public_url(request, f"/api/v1/matches/{viewer.match.pk}/"),
    }
    return render_match(request, viewer, "games/seat.html", context)
