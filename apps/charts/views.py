"""The desk's pages. All else that it does goes through the API."""

from typing import Any, cast

import msgspec
from django import forms
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods

from apps.accounts.addresses import public_url
from apps.accounts.api import Problem
from apps.accounts.throttle import Limit, address_of
from apps.charts import access, desks, present
from apps.charts.boards import board_context
from apps.charts.models import Desk, Member
from apps.charts.places import DeskPlace
from apps.charts.words import FEED_PROBLEMS
from apps.engine.calendar import add_months
from apps.games import nicknames
from apps.market import feeds
from apps.market.practice.companies import PROPERTY_FUNDS, SHARES

JOINS = Limit("desk-joins", "100/hour")


class JoinForm(forms.Form):
    nickname = forms.CharField(label=gettext_lazy("Nickname"), max_length=200)

    def clean_nickname(self) -> str:
        return nicknames.clean(self.cleaned_data["nickname"])


@require_GET
@never_cache
def desk(request: HttpRequest, desk_id: int | None = None) -> HttpResponse:
    member = None if desk_id is None else access.find_member(request, desk_id)
    if member is None:
        return _own_desk(request, desk_id)
    row, person = member.desk, access.person_at_desk(member)
    context: dict[str, Any] = {
        **board_context(DeskPlace(row), person),
        "desk": msgspec.to_builtins(present.desk(row)),
        "suggestions": SHARES + PROPERTY_FUNDS if row.feed == feeds.REPLAY else (),
        "in_a_month": add_months(timezone.localdate(), 1),
        "member": member,
        "is_owner": access.is_owner(member),
        "others": Desk.objects.filter(members__user_id=request.user.pk or 0).exclude(pk=row.pk),
        "feeds": [(name, label, name in feeds.offered()) for name, label in feeds.NAMES.items()],
        "feed_name": feeds.NAMES[row.feed],
        "can_host_a_match": feeds.kind_of(row.feed).tells_actions,
        "problems": FEED_PROBLEMS,
        "invite_url": public_url(request, reverse("desk_invite", args=[row.invite])),
        "personal_url": public_url(request, reverse("desk_return", args=[member.secret])),
    }
    return render(request, "charts/desk.html", context)


@login_required
def _own_desk(request: HttpRequest, desk_id: int | None) -> HttpResponse:
    """A host's first visit makes their desk, on the replay feed."""
    if desk_id is not None:
        raise Http404
    user = cast(User, request.user)
    first = Desk.objects.filter(members__user=user).first() or desks.create(user, name=_("My desk"))
    return redirect("desk", first.pk)


@require_http_methods(["GET", "POST"])
@never_cache
def invite(request: HttpRequest, secret: str) -> HttpResponse:
    row = get_object_or_404(Desk, invite=secret)
    if access.find_member(request, row.pk):
        return redirect("desk", row.pk)
    form = JoinForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        user = request.user if isinstance(request.user, User) else None
        try:
            if not JOINS.hit(address_of(request)):
                raise Problem("too_many_requests", _("Too many changes. Wait a little."))
            return _seated(request, desks.join(row, form.cleaned_data["nickname"], user))
        except Problem as problem:
            form.add_error("nickname", str(problem.detail))
    return render(request, "charts/join.html", {"desk": row, "form": form})


@require_GET
@never_cache
def come_back(request: HttpRequest, secret: str) -> HttpResponse:
    return _seated(request, get_object_or_404(Member, secret=secret, user=None))


def _seated(request: HttpRequest, member: Member) -> HttpResponse:
    response = redirect("desk", member.desk_id)
    response.set_cookie(
        access.cookie_name(member.desk_id),
        member.secret,
        max_age=access.COOKIE_AGE_S,
        secure=request.is_secure(),
        httponly=True,
        samesite="Lax",
    )
    return response
