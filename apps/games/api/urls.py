from django.urls import URLPattern, URLResolver, include, path

from apps.games.api import local, matches, trading

of_a_match: list[URLPattern | URLResolver] = [
    path("", matches.OneMatch.as_view()),
    path("snapshot/", matches.Snapshot.as_view()),
    path("seats/", matches.Seats.as_view()),
    path("start/", matches.Start.as_view()),
    path("speed/", matches.Speed.as_view()),
    path("step/", matches.Step.as_view()),
    path("stop/", matches.Stop.as_view()),
    path("quotes/", trading.Quotes.as_view()),
    path("bars/", trading.Bars.as_view()),
    path("ranking/", trading.Standings.as_view()),
    path("portfolio/", trading.Portfolio.as_view()),
    path("orders/", trading.Orders.as_view()),
    path("orders/preview/", trading.OrderPreview.as_view()),
    path("orders/<int:number>/", trading.OneOrder.as_view()),
    path("ledger/", trading.Ledger.as_view()),
    path("notices/", trading.Notices.as_view()),
    path("", include("apps.games.money.api")),
]

urlpatterns = [
    path("api/v1/matches/", matches.Matches.as_view()),
    path("api/v1/matches/<int:match_id>/", include(of_a_match)),
    path("api/local/matches/<int:match_id>/<slug:name>/", local.instruct),
]
