from typing import Any

from django import template

from apps.charts.access import person_in_match
from apps.charts.places import DeskPlace, MatchPlace, Person, Place
from apps.games.access import Viewer

register = template.Library()


def board_context(place: Place, person: Person, in_team: bool = False) -> dict[str, Any]:
    """For charts/board.html, and through it for static/charts/board.js."""
    at_desk = isinstance(place, DeskPlace)
    path = f"{'desks' if at_desk else 'matches'}/{next(iter(place.where.values()))}/"
    board = {
        "api": f"/api/v1/{path}",
        "socket": f"/ws/{path}" if at_desk else f"/ws/{path}charts/",
        "at_desk": at_desk,
        "averages": list(place.averages),
        "cluster_percent": place.cluster_percent,
        "own_keys": person.own_keys,
        "is_host": bool(person.host_key),
        "in_team": in_team,
        "can_order": person.key.startswith("seat:"),
        "can_pause": isinstance(place, MatchPlace) and bool(person.host_key) and not place.is_live,
    }
    return {"board": board}


@register.inclusion_tag("charts/board.html")
def match_board(viewer: Viewer) -> dict[str, Any]:
    """The chart with its tools, for a match's page."""
    mates = viewer.match.seats.filter(removed=False)
    in_team = bool(viewer.seat) and mates.filter(portfolio=viewer.own_seat.portfolio).count() > 1
    return board_context(MatchPlace(viewer.public_scene), person_in_match(viewer), in_team)
