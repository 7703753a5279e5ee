from django.urls import include, path

from apps.games.classroom.pages import views

of_a_match = [
    path("console/", views.console, name="match_console"),
    path("console/activity/", views.activity, name="match_activity"),
    path("class/", views.room, name="match_room"),
    path("holdings/<int:number>/", views.holdings, name="match_holdings"),
    path("projector/", views.projector, name="match_projector"),
    path("reveal/", views.unmasking, name="match_reveal"),
]

urlpatterns = [
    path("matches/<int:match_id>/", include(of_a_match)),
    path("watch/<int:number>/<slug:token>/", views.watch, name="watch"),
    path("lessons/<slug:key>/", views.set_up_lesson, name="set_up_scenario"),
    path("presets/<int:preset>/", views.set_up_lesson, name="set_up_preset"),
]
