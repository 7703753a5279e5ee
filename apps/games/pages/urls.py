from django.urls import include, path

from apps.games.pages import hosting, playing, seating, statement

of_a_match = [
    path("", playing.front_door, name="match"),
    path("lobby/", playing.lobby, name="match_lobby"),
    path("trade/", playing.trade, name="match_trade"),
    path("results/", playing.results, name="match_results"),
    path("statement/", statement.ledger, name="match_statement"),
    path("statement/orders/", statement.orders, name="match_orders"),
    path("seat/", seating.own_seat, name="match_seat"),
    path("delete/", hosting.delete, name="delete_match"),
]

urlpatterns = [
    path("", hosting.home, name="home"),
    path("matches/new/", hosting.new_match, name="new_match"),
    path("matches/<int:match_id>/", include(of_a_match)),
    path("join/", seating.join, name="join_by_code"),
    path("join/<str:code>/", seating.join, name="join"),
    path("rejoin/<slug:token>/", seating.rejoin, name="rejoin"),
]
