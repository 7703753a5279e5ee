from django.urls import path

from apps.realtime import views

urlpatterns = [path("api/status", views.status, name="status")]
