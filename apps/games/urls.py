from django.urls import include, path

urlpatterns = [
    path("", include("apps.games.api.urls")),
    path("", include("apps.games.pages.urls")),
    path("", include("apps.games.classroom.api.urls")),
]
