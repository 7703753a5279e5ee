"""Secrets at rest. The key comes from the server's own, which is not in the database."""

import base64
from functools import cache

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from apps.flows.values import Invalid


def seal(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode()


def unseal(sealed: str) -> str:
    try:
        return _cipher().decrypt(sealed).decode()
    except InvalidToken:
        message = _("The server's key has changed, so this secret must be set again.")
        raise Invalid(message, "unreadable_secret") from None


@cache
def _cipher() -> Fernet:
    key = salted_hmac("flows.vault", "", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))
