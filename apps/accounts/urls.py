from django.contrib.auth.views import LogoutView
from django.urls import path

from apps.accounts import api_docs, views
from apps.accounts.public_link_api import PublicLinkView

urlpatterns = [
    path("api/v1/public-link/", PublicLinkView.as_view()),
    path("sign-in/", views.sign_in, name="sign_in"),
    path("sign-in/<slug:secret>/", views.sign_in_by_link, name="sign_in_by_link"),
    path("password/", views.password, name="password"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("api/schema/", api_docs.schema, name="api_schema"),
    path("api/docs/", api_docs.page, name="api_docs"),
]
