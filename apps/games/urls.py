from django.urls import include, path

urlpatterns = [
    path("", include("apps.games.api.urls")),
]
