"""The home page, and making and deleting a match."""

from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.forms import Form
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from rest_framework.exceptions import ValidationError

from apps.games.access import Role, Viewer, match_page
from apps.games.api.serializers import NewMatch
from apps.games.creation import delete_match
from apps.games.models import Match, Seat
from apps.games.pages.forms import NewMatchForm
from apps.games.pages.slots import SECTIONS, Section

MATCHES_PER_PAGE = 30


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    return render_home(request)


def render_home(request: HttpRequest, status: int = 200, **more: Any) -> HttpResponse:
    tokens = [value for name, value in request.COOKIES.items() if name.startswith("seat_")]
    seats = Seat.objects.filter(
        token__in=[each for each in tokens if each.isprintable()], removed=False
    )
    context = {"seats": seats.select_related("match").order_by("-id"), **more}
    if request.user.is_authenticated:
        players = Count("seats", filter=Q(seats__removed=False))
        own = Q(host=request.user) | Q(pk__in=request.user.cohosted.values("pk"))
        hosted = Match.objects.filter(own, listed=True).annotate(players=players).order_by("-id")
        pages = Paginator(hosted.select_related("market"), MATCHES_PER_PAGE)
        context["matches"] = pages.get_page(request.GET.get("page"))
    return render(request, "games/home.html", context, status=status)


@login_required
def new_match(request: HttpRequest) -> HttpResponse:
    typed = request.POST if request.method == "POST" else None
    form = prepared(NewMatchForm, typed, request.GET)
    sections = [prepared(section, typed, request.GET) for section in SECTIONS]
    if all([each.is_valid() for each in (form, *sections)]):  # noqa: C419 Each shows its errors.
        try:
            return redirect("match", create(request, form, sections).pk)
        except ValidationError as error:
            for name, problems in cast(dict, error.detail).items():
                form.add_error(name if name in form.fields else None, problems)
    context = {"form": form, "sections": sections}
    return render(request, "games/new_match.html", context, status=400 if typed else 200)


def prepared[F: Form](kind: type[F], typed: QueryDict | None, query: QueryDict) -> F:
    """The query fills the form in, so that a link can suggest a match."""
    linked = kind(query)
    initial = {each.name: each.data for each in linked if each.html_name in query}
    return kind(typed, initial=initial)


def create(request: HttpRequest, form: NewMatchForm, sections: list[Section]) -> Match:
    rules = {name: value for section in sections for name, value in section.rules().items()}
    body = form.cleaned_data | {"rules": rules}
    for section in sections:
        section.adjust(body)
    match = NewMatch(data=body).create_for(cast(User, request.user))
    for section in sections:
        section.created(request, match)
    return match


@require_POST
@match_page(Role.OWNER)
def delete(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    delete_match(viewer.match)
    messages.success(request, _("The match was deleted."))
    return redirect("home")
