from django.urls import URLPattern, include, path

from apps.charts.api import board, desks, matches


def board_routes(where: type[board.BoardView]) -> list[URLPattern]:
    views = {
        "drawings/": board.Drawings,
        "drawings/<int:number>/": board.OneDrawing,
        "alerts/": board.Alerts,
        "alerts/<int:number>/": board.OneAlert,
        "notifications/": board.Notifications,
    }
    return [
        path(route, type(f"{view.__name__}{where.__name__}", (where, view), {}).as_view())  # type: ignore[attr-defined]
        for route, view in views.items()
    ]


of_a_desk = [
    path("", desks.OneDesk.as_view()),
    path("watchlist/", desks.Watchlist.as_view()),
    path("watchlist/<str:symbol>/", desks.OneListing.as_view()),
    path("members/<int:number>/", desks.OneMember.as_view()),
    path("matches/", desks.LiveMatches.as_view()),
    path("plot/", desks.Plot.as_view()),
    *board_routes(desks.AtDesk),
]
of_a_match = [path("plot/", matches.Plot.as_view()), *board_routes(matches.InMatch)]

urlpatterns = [
    path("api/v1/desks/", desks.Desks.as_view()),
    path("api/v1/desks/<int:desk_id>/", include(of_a_desk)),
    path("api/v1/matches/<int:match_id>/", include(of_a_match)),
]
