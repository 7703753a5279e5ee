"""Views that hold, for the tests beside this file."""

from django.http import JsonResponse
from django.urls import include, path

from apps.realtime.held import Held, reply
from apps.realtime.inbox import inbox


def wait(request, key):
    def answer(message):
        return JsonResponse({"got": message and message["text"]}, status=200 if message else 408)

    def begin():
        if "echo" in request.GET:
            inbox.post([reply(inbox.name, key, text=request.GET["echo"])])

    return Held(key, float(request.GET.get("timeout", 60)), answer, begin=begin)


urlpatterns = [path("wait/<key>/", wait), path("", include("project.urls"))]
