from django.urls import include, path

from apps.charts import views

urlpatterns = [
    path("", include("apps.charts.api.urls")),
    path("desk/", views.desk, name="desk"),
    path("desk/<int:desk_id>/", views.desk, name="desk"),
    path("desk/join/<slug:secret>/", views.invite, name="desk_invite"),
    path("desk/member/<slug:secret>/", views.come_back, name="desk_return"),
]
