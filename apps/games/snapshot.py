"""All that a page starts from, read together with the number of the last frame."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest

from apps.accounts.addresses import public_url
from apps.engine import records
from apps.games import frames, notices, present, prices, shapes, store
from apps.games.access import Viewer
from apps.games.ranking import Ranking
from apps.games.scene import Scene

# What other modules add under `extras`. Their hooks' `frame()` keeps it up to date.
EXTRAS: dict[str, Callable[[Viewer, Scene], Any]] = {}


def snapshot(request: HttpRequest, viewer: Viewer) -> shapes.Snapshot:
    scene, seat = viewer.scene, viewer.seat
    seats = list(viewer.match.seats.filter(removed=False).order_by("id").defer("joined_at"))
    ranking = Ranking(viewer.match, seats)
    return shapes.Snapshot(
        seq=viewer.match.seq,
        match=describe(request, viewer),
        quotes=prices.quotes(scene),
        ranking=ranking.leaders(),
        players=len(ranking),
        seats=[present.seat(each) for each in seats],
        seat=present.seat(seat) if seat else None,
        is_host=viewer.is_host,
        mine=read_mine(scene, ranking, seat.portfolio) if seat else None,
        extras={name: read(viewer, scene) for name, read in EXTRAS.items()},
    )


def describe(request: HttpRequest, viewer: Viewer) -> shapes.Match:
    match, shown = viewer.match, present.match(viewer.public_scene)
    if viewer.is_host:
        shown.code, shown.invite_url = match.code, public_url(request, f"/join/{match.code}/")
        shown.market = match.market.name if match.market else None
    return shown


def read_mine(scene: Scene, ranking: Ranking, number: int) -> shapes.Mine:
    def latest(rows: Any) -> Any:
        return rows.filter(portfolio=number).order_by("-number")[: frames.LATEST_ROWS]

    match = scene.match
    closed = store.states(latest(match.orders.exclude(status="open")), records.Order)
    entries = store.entries(latest(match.entries))[::-1]
    told = notices.newest(match, number, frames.LATEST_ROWS)[::-1]
    return frames.mine(scene, ranking, number, closed, entries, told)
