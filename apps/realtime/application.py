"""The ASGI application: static files, then sockets or Django."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from channels.routing import URLRouter
from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.urls import re_path
from servestatic import ServeStaticASGI

from apps.realtime.consumers import TopicConsumer
from apps.realtime.handler import PooledHandler
from apps.realtime.runtime import runtime


class Application:
    def __init__(self) -> None:
        self.http = with_static_files(PooledHandler())
        self.sockets = URLRouter(
            [*socket_routes(), re_path("", TopicConsumer.as_asgi(admit=nobody))]
        )

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        await runtime.start()
        await (self.http if scope["type"] == "http" else self.sockets)(scope, receive, send)


def socket_routes() -> list[Any]:
    """The `socket_patterns` in each app's sockets.py."""
    names = (f"apps.{name}.sockets" for name in settings.OWN_APPS)
    return [
        each for name in names if find_spec(name) for each in import_module(name).socket_patterns
    ]


def nobody(_: object) -> None:
    return None


def with_static_files(handler: PooledHandler) -> ServeStaticASGI:
    """Served from where they lie, so that no install has a collectstatic step."""
    served = ServeStaticASGI(handler, max_age=0, autorefresh=settings.DEBUG)
    for finder in get_finders():
        for storage in getattr(finder, "storages", {}).values():
            prefix = getattr(storage, "prefix", None) or ""
            served.add_files(storage.location, f"{settings.STATIC_URL}{prefix}")
    return served
