"""The API's schema and its browsable page. Anyone may read them: players write bots too."""

import threading

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.accounts.api import json_response

_building = threading.Lock()  # drf-spectacular's settings are global while it works.


@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    with _building:
        from apps.accounts.openapi import document

        return json_response(document())


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/api_docs.html")
