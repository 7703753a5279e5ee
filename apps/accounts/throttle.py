"""Rate limits, which are shared by all processes when there is a Redis."""

from functools import cache

from django.conf import settings
from django.http import HttpRequest
from limits import parse
from limits.storage import storage_from_string
from limits.strategies import FixedWindowRateLimiter

from apps.accounts.proxy import client_address


class Limit:
    def __init__(self, name: str, rate: str) -> None:
        self.name = name
        self.rate = parse(rate)

    def hit(self, who: object) -> bool:
        """Counts one use, and tells whether it was within the limit."""
        return limiter().hit(self.rate, self.name, str(who))

    def is_spent(self, who: object) -> bool:
        return not limiter().test(self.rate, self.name, str(who))


@cache
def limiter() -> FixedWindowRateLimiter:
    if settings.EMBEDDED:
        return FixedWindowRateLimiter(storage_from_string("memory://"))
    prefix = settings.REDIS_PREFIX
    storage = storage_from_string(settings.REDIS_URL, key_prefix=prefix, socket_timeout=2)
    return FixedWindowRateLimiter(storage)


def address_of(request: HttpRequest) -> str:
    return client_address(request)
