from importlib.util import find_spec

from django.conf import settings
from django.contrib import admin
from django.urls import include, path

handler404 = "apps.accounts.api.not_found"
urlpatterns = [
    path("admin/", admin.site.urls),
    path("language/", include("django.conf.urls.i18n")),
    *(
        path("", include(f"apps.{name}.urls"))
        for name in settings.OWN_APPS
        if find_spec(f"apps.{name}.urls")
    ),
]
