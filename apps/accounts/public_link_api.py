from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.permissions import IsAdminUser
from rest_framework.request import Request
from rest_framework.views import APIView

from apps.accounts.api import Problem, json_response
from apps.accounts.contract import contract
from apps.accounts.public_link import State, public_link


class OwnUrl(serializers.Serializer):
    url = serializers.CharField(max_length=300, allow_blank=True)


class PublicLinkView(APIView):
    """For the server's owner, since it opens the whole server to the internet."""

    permission_classes = [IsAdminUser]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if not settings.EMBEDDED:
            raise Problem("not_embedded", _("On this server the operator sets PREGAO_PUBLIC_URL."))

    @contract(State)
    def get(self, request: Request) -> HttpResponse:
        return json_response(public_link.state())

    @contract(State, status=202)
    def post(self, request: Request) -> HttpResponse:
        """Starts cloudflared. Read the state until `tunnel` is `on` or `failed`."""
        public_link.open_tunnel(int(request.META["SERVER_PORT"]))
        return json_response(public_link.state(), 202)

    @contract(State, body=OwnUrl)
    def patch(self, request: Request) -> HttpResponse:
        """Sets the address of a proxy of your own. An empty one removes it."""
        given = OwnUrl(data=request.data)
        given.is_valid(raise_exception=True)
        public_link.set_url(given.validated_data["url"])
        return json_response(public_link.state())

    @contract(State)
    def delete(self, request: Request) -> HttpResponse:
        """Stops cloudflared."""
        public_link.close_tunnel()
        return json_response(public_link.state())
