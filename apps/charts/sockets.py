from django.http import HttpRequest

from apps.charts import access
from apps.charts.places import topic_of
from apps.games.access import viewer_of
from apps.realtime.consumers import Admission, socket_path


def admit_to_desk(request: HttpRequest, desk_id: int) -> Admission:
    member = access.member_of(request, desk_id)
    return Admission((member.desk.topic,), member.key, watch="plot")


def admit_to_match(request: HttpRequest, match_id: int) -> Admission:
    viewer = viewer_of(request, match_id)
    keys = tuple(access.person_in_match(viewer).own_keys)
    return Admission((topic_of(viewer.match),), keys=keys, watch="plot")


socket_patterns = [
    socket_path("ws/desks/<int:desk_id>/", admit_to_desk),
    socket_path("ws/matches/<int:match_id>/charts/", admit_to_match),
]
