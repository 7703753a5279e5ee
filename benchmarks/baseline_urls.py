from django.contrib.admin.models import ADDITION, LogEntry
from django.urls import include, path
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response


class Note(serializers.Serializer):
    text = serializers.CharField(max_length=200)


@api_view(["POST"])
def one_write(request: Request) -> Response:
    note = Note(data=request.data)
    note.is_valid(raise_exception=True)
    text = note.validated_data["text"]
    row = LogEntry.objects.create(
        user_id=request.user.pk or 0, object_repr=text, action_flag=ADDITION
    )
    return Response({"id": row.pk}, 201)


urlpatterns = [path("baseline/", one_write), path("", include("project.urls"))]
