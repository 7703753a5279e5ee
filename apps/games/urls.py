from django.urls import include, path

urlpatterns = [
    path("", include("apps.games.api.urls")),
    path("", include("apps.games.pages.urls")),
    path("matches/<int:match_id>/", include("apps.games.money.pages")),
    path("", include("apps.games.classroom.api.urls")),
    path("", include("apps.games.classroom.pages.urls")),
]
