from django.http import HttpRequest
from django.middleware.csp import get_nonce
from django.middleware.csrf import get_token


def prepare_to_wait(request: HttpRequest) -> None:
    """A held page is rendered after the middleware has run, which must already have put the
    nonce in its header and the CSRF secret in its cookie."""
    str(get_nonce(request))
    get_token(request)
