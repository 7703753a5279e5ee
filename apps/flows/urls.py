from django.urls import include, path, re_path

from apps.flows import api, endpoint

rest = [
    path("", api.Flows.as_view()),
    path("secrets/", api.Secrets.as_view()),
    path("secrets/<slug:name>/", api.OneSecret.as_view()),
    path("<int:flow_id>/", api.OneFlow.as_view()),
    path("<int:flow_id>/export/", api.Export.as_view()),
    path("<int:flow_id>/key/", api.Key.as_view()),
    path("<int:flow_id>/runs/", api.Runs.as_view()),
    path("<int:flow_id>/runs/<slug:run_id>/", api.OneRun.as_view()),
]

urlpatterns = [
    path("", include("apps.flows.bots.urls")),
    # With or without the last slash: a webhook's sender does not follow a redirect.
    re_path(
        r"^flows/(?P<scope>public|internal|scheduler)/(?P<slug>[-a-zA-Z0-9_]+)(?:/(?P<path>.*))?$",
        endpoint.call,
    ),
    path("flows/runs/<slug:run_id>/", endpoint.result),
    path("flows/", include("apps.flows.pages.urls")),
    path("api/v1/flows/", include(rest)),
    path("api/v1/matches/<int:match_id>/flow-permissions/", api.MatchPermissions.as_view()),
]
