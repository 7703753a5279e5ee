"""Hosts are Django users. The owner is the one whom `play` signs in."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.urls import reverse

from apps.accounts.models import Token

OWNER = "owner"


def find_or_create(username: str) -> User:
    """A new host has no password. Raises ValidationError for a name that Django would refuse."""
    User(username=username).clean_fields(exclude=["password"])
    is_owner = username == OWNER
    defaults = {"password": make_password(None), "is_staff": is_owner, "is_superuser": is_owner}
    return User.objects.get_or_create(username=username, defaults=defaults)[0]


def sign_in_path(user: User) -> str:
    return reverse("sign_in_by_link", args=[Token.issue(user, Token.Use.SIGN_IN)])


def invitation_path(user: User) -> str:
    """To send to someone. It waits for a click, or a chat's preview of it would use it up."""
    return f"{sign_in_path(user)}?invited"
