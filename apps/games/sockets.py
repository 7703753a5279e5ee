from django.http import HttpRequest

from apps.games.access import viewer_of
from apps.games.frames import PORTFOLIO_PARTS
from apps.realtime.consumers import Admission, socket_path


def admit(request: HttpRequest, match_id: int) -> Admission:
    viewer = viewer_of(request, match_id)
    keys = ["host"] if viewer.is_host else []
    if viewer.seat:
        parts = ["mine", *(PORTFOLIO_PARTS.keys() & set(request.GET.getlist("with")))]
        keys += [f"{part}:{viewer.seat.portfolio}" for part in parts]
    return Admission((viewer.match.topic,), viewer.name, tuple(keys), watch="bars")


socket_patterns = [socket_path("ws/matches/<int:match_id>/", admit)]
