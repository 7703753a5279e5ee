from django.http import HttpRequest

from apps.charts import access
from apps.realtime.consumers import Admission, socket_path


def admit(request: HttpRequest, desk_id: int) -> Admission:
    member = access.member_of(request, desk_id)
    return Admission((member.desk.topic,), member.key, watch="bars")


socket_patterns = [socket_path("ws/desks/<int:desk_id>/", admit)]
