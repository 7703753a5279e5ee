from django.urls import include, path

from apps.flows.bots import pages
from apps.flows.bots.api import seats, workshops

urlpatterns = [
    path("strategies/", pages.strategies, name="strategies"),
    path("matches/<int:match_id>/strategies/", pages.match_strategies, name="match_strategies"),
    path("api/v1/", include(workshops.of_a_host)),
    path("api/v1/matches/<int:match_id>/", include([*workshops.of_a_match, *seats.urlpatterns])),
]
