"""Who is asking, and what they are to a desk or to a match's charts."""

from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _
from rest_framework.exceptions import NotAuthenticated

from apps.accounts.authentication import bearer_token, host_of
from apps.charts.models import Member
from apps.charts.places import Person
from apps.games.access import Viewer

COOKIE_AGE_S = 365 * 24 * 3600


def cookie_name(desk_id: int) -> str:
    return f"desk_{desk_id}"


def find_member(request: HttpRequest, desk_id: int) -> Member | None:
    members = Member.objects.select_related("desk").filter(desk_id=desk_id)
    if (user := host_of(request)) and (member := next(iter(members.filter(user=user)), None)):
        return member
    secret = "" if bearer_token(request) else request.COOKIES.get(cookie_name(desk_id), "")
    return members.filter(secret=secret, user=None).first() if secret.isprintable() else None


def member_of(request: HttpRequest, desk_id: int) -> Member:
    if member := find_member(request, desk_id):
        return member
    raise Http404 if host_of(request) else NotAuthenticated


def is_owner(member: Member) -> bool:
    return member.user_id == member.desk.owner_id


def person_at_desk(member: Member) -> Person:
    return Person(member.key, member.nickname, host_key=member.key if is_owner(member) else "")


def person_in_match(viewer: Viewer) -> Person:
    host_key = f"host:{viewer.host_id}" if viewer.is_host else ""
    if seat := viewer.seat:
        return Person(f"seat:{seat.pk}", seat.nickname, f"team:{seat.portfolio}", host_key)
    if not host_key:
        raise Http404
    return Person(host_key, _("Host"), host_key=host_key)
