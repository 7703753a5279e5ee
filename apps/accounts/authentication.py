from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils.translation import gettext as _
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from apps.accounts.models import Token


def bearer_token(request: HttpRequest) -> str:
    scheme, _space, token = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def bad_token() -> AuthenticationFailed:
    return AuthenticationFailed(_("This token is not valid here."), "invalid_token")


def host_of(request: HttpRequest) -> User | None:
    """By the token if there is one, and otherwise by the session."""
    if secret := bearer_token(request):
        if token := Token.find(secret):
            return token.user
        raise bad_token()
    return request.user if isinstance(request.user, User) else None


class HostTokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User | None, None] | None:
        return (host_of(request), None) if bearer_token(request) else None

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"
