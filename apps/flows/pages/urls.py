from django.urls import path

from apps.flows.pages import views

urlpatterns = [
    path("", views.flows, name="flows"),
    path("new/", views.new, name="flow_new"),
    path("check/", views.check, name="flow_check"),
    path("secrets/", views.change_secret, name="flow_secrets"),
    path("<int:flow_id>/", views.edit, name="flow"),
    path("<int:flow_id>/try/", views.try_it, name="flow_try"),
    path("<int:flow_id>/export/", views.export, name="flow_export"),
    path("<int:flow_id>/key/", views.renew_key, name="flow_key"),
    path("<int:flow_id>/delete/", views.delete, name="flow_delete"),
    path("<int:flow_id>/runs/", views.runs, name="flow_runs"),
    path("<int:flow_id>/runs/<slug:run_id>/", views.run, name="flow_run"),
    path("<int:flow_id>/related/<slug:run_id>/", views.find_run, name="flow_related_run"),
]
