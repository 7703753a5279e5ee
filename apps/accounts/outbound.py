"""The one way to call an address that a user chose."""

from collections.abc import Mapping
from dataclasses import dataclass

MAX_RESPONSE_BYTES = 1_000_000
MAX_URL_CHARS = 4000


class OutboundError(Exception):
    """Its text is for the user. It names the host and never the path, which may be a secret."""


@dataclass(frozen=True)
class Fetched:
    status: int  # Any status is an answer. A redirect is not followed.
    headers: Mapping[str, str]  # Of either case.
    body: bytes


def fetch(
    method: str,
    url: str,
    *,
    headers: Mapping[str, str] | None = None,
    body: bytes | None = None,
    timeout_s: float = 10,
) -> Fetched:
    """Blocks for up to `timeout_s`, so never in a view or in a match's loop."""
    from apps.accounts.outbound_http import send

    return send(method, url, headers or {}, body, timeout_s)


def check_url(url: str) -> None:
    """For a form: the address's shape alone, with no connection."""
    from apps.accounts.outbound_http import prepared

    prepared("GET", url, {}, None)
