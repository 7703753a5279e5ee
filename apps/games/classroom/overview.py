"""What a host sees of the class, and what players see of each other."""

from django.core.exceptions import PermissionDenied
from django.db.models import Count
from django.http import Http404
from django.utils.translation import gettext as _

from apps.engine import records
from apps.games import present, store
from apps.games.access import Viewer
from apps.games.classroom import shapes
from apps.games.classroom.options import Room
from apps.games.models import Match
from apps.games.ranking import Ranking
from apps.games.scene import Scene
from apps.realtime.presence import presence

LATEST_TRADES = 50


def roster(match: Match) -> list[shapes.RosterRow]:
    seats = list(match.seats.filter(removed=False).order_by("id"))
    ranking, here = Ranking(match, seats), set(presence.members(match.topic))
    orders = dict(match.orders.values_list("portfolio").annotate(orders=Count("*")))
    return [
        shapes.RosterRow(
            present.seat(seat),
            ranking.of(seat.portfolio),
            f"seat:{seat.pk}" in here,
            orders.get(seat.portfolio, 0),
        )
        for seat in seats
    ]


def trades(viewer: Viewer, portfolio: int | None = None) -> list[shapes.Trade]:
    """The latest orders with their authors, the newest first. Only a portfolio's own players see
    an open one: a host may be playing too, and may have the console on a projector."""
    rows = viewer.match.orders.all()
    if portfolio is not None:
        rows = rows.filter(portfolio=portfolio)
    if not viewer.seat or viewer.seat.portfolio != portfolio:
        rows = rows.exclude(status="open")
    orders = store.states(rows.order_by("-number")[:LATEST_TRADES], records.Order)
    authors = viewer.match.seats.filter(pk__in={each.author for each in orders if each.author})
    names: dict[int | None, str] = dict(authors.values_list("id", "nickname"))
    scene = viewer.public_scene
    return [shapes.Trade(names.get(each.author, ""), present.order(scene, each)) for each in orders]


def is_insider(viewer: Viewer, portfolio: int) -> bool:
    return viewer.is_host or viewer.own_seat.portfolio == portfolio


def holdings(viewer: Viewer, portfolio: int) -> shapes.Holdings:
    match = viewer.match
    if not (is_insider(viewer, portfolio) or Room.of(match).public_portfolios):
        raise PermissionDenied(_("Portfolios are private in this match."))
    seats = list(match.seats.filter(removed=False).order_by("id"))
    if (standing := Ranking(match, seats).of(portfolio)) is None:
        raise Http404
    held = present.portfolio(Scene.read(match, portfolio), portfolio)
    members = [seat.nickname for seat in seats if seat.portfolio == portfolio]
    return shapes.Holdings(standing, members, held.cash, held.fixed_income, held.positions)
