"""Where a class shows on the pages that every match has."""

from typing import Any, cast

from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from apps.accounts.public_link import public_link
from apps.games.access import Viewer
from apps.games.classroom import scenarios
from apps.games.classroom.options import Room, Turns, Winning
from apps.games.classroom.pages import forms
from apps.games.classroom.state import Pinned
from apps.games.models import Match
from apps.games.pages.labels import ORDER_TYPES
from apps.games.pages.slots import add_nav, add_slot, hosting


def banner(request: HttpRequest, viewer: Viewer) -> dict[str, Any]:
    asked, seat = Pinned.of(viewer.match).questions, viewer.seat
    answered = asked and seat and seat.answers.filter(question=asked).exists()
    return {"answered": asked if answered else 0}


def lessons(request: HttpRequest, viewer: Viewer) -> dict[str, Any]:
    presets = scenarios.presets_of(cast(User, request.user))
    return {"scenarios": scenarios.listed(), "presets": presets}


def sharing(request: HttpRequest, viewer: Viewer) -> dict[str, Any]:
    may_share = settings.EMBEDDED and getattr(request.user, "is_staff", False)
    return {"link": public_link.state() if may_share else None}


def rules(request: HttpRequest, viewer: Viewer) -> dict[str, Any]:
    match, trading = viewer.match, viewer.match.setup.rules
    return {
        "way_to_win": forms.WAYS_TO_WIN[Winning.of(match).by],
        "turn_length": forms.TURN_LENGTHS.get(Turns.of(match).length),
        "asset_kinds": [forms.ASSET_KINDS.get(each, each) for each in trading.asset_kinds],
        "order_types": [ORDER_TYPES[each] for each in trading.order_types],
    }


def forms_teams(viewer: Viewer) -> bool:
    return viewer.match.status == Match.Status.LOBBY and bool(Room.of(viewer.match).team_size)


def is_revealed(viewer: Viewer) -> bool:
    return viewer.match.has_ended and viewer.match.setup.rules.blind


add_nav("match_reveal", _("Reveal"), when=is_revealed, order=11)
add_nav("match_console", _("Console"), when=hosting, order=15)
add_nav("match_room", pgettext_lazy("of students", "Class"), order=76)
add_slot("head", "classroom/slots/head.html")
add_slot("banner", "classroom/slots/banner.html", context=banner)
add_slot("home", "classroom/slots/lessons.html", context=lessons)
add_slot("invite", "classroom/slots/sharing.html", context=sharing)
add_slot("lobby", "classroom/slots/teams.html", when=forms_teams, order=10)
add_slot("lobby", "classroom/slots/rules.html", context=rules)
