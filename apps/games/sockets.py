from django.http import HttpRequest

from apps.games.access import Role, viewer_of
from apps.games.classroom.talk import members_topic
from apps.games.frames import PORTFOLIO_PARTS
from apps.realtime.consumers import Admission, socket_path


def admit(request: HttpRequest, match_id: int) -> Admission:
    viewer = viewer_of(request, match_id, Role.AUDIENCE)
    keys = ["host", f"host:{viewer.host_id}"] if viewer.is_host else []
    if viewer.seat:
        parts = ["mine", *(PORTFOLIO_PARTS.keys() & set(request.GET.getlist("with")))]
        keys += [f"{part}:{viewer.seat.portfolio}" for part in parts]
    topics = (viewer.match.topic, *([members_topic(viewer.match)] if viewer.name else []))
    return Admission(topics, viewer.name, tuple(keys), watch="bars")


socket_patterns = [socket_path("ws/matches/<int:match_id>/", admit)]
