"""Django's HTTP handler, without a thread and a connection for each request.

The middleware and the view run in one hop on a small pool, and a held request waits outside
Django. Streamed responses are not supported.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import lru_cache
from typing import Any

from django.core import signals
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.db import close_old_connections
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.urls import ResolverMatch, URLResolver, get_resolver

from apps.realtime.health import database, is_outage, unavailable
from apps.realtime.held import MAX_HELD, Held, waits
from apps.realtime.inbox import inbox
from apps.realtime.probes import PROBES
from apps.realtime.runtime import runtime

logger = logging.getLogger(__name__)

OWN_HEADERS = {"content-type", "content-length"}
# These make a request a cycle, which only the collector would free, with every thread stopped.
POINT_BACK = ("user", "auser", "_messages")

type Receive = Callable[[], Awaitable[Any]]


class PooledHandler(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        signals.request_finished.disconnect(close_old_connections)  # The pool does it for each job.

    async def __call__(self, scope: Any, receive: Receive, send: Any) -> None:
        try:
            with await self.read_body(receive) as body:
                request, refusal = self.create_request(scope, body)
                response = await self.in_the_pool(request) if request else refusal
                assert response is not None
            while isinstance(response, Held):
                response = inherit(response, await hold(response, receive))
        except RequestAborted:
            return
        for name in POINT_BACK if request else ():
            vars(request).pop(name, None)
        await self.send_response(response, send)

    async def in_the_pool(self, request: HttpRequest) -> HttpResponseBase:
        if probe := PROBES.get(request.path):
            return probe()
        if not database.is_up:
            return unavailable()
        return await runtime.pool.run(self.respond, request)

    def respond(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        response.close()
        return response

    def resolve_request(self, request: HttpRequest) -> ResolverMatch:
        request.resolver_match = resolved(get_resolver(), request.path_info)
        return request.resolver_match


@lru_cache(maxsize=1024)
def resolved(resolver: URLResolver, path: str) -> ResolverMatch:
    """Django tries each pattern in turn, and lists those that failed."""
    match = resolver.resolve(path)
    match.tried = []
    return match


async def hold(held: Held, receive: Receive) -> HttpResponseBase:
    if waits.count >= MAX_HELD or runtime.stopping.is_set() or not inbox.is_up:
        return unavailable()
    try:
        # Registered first, or a fast reply would find nobody waiting.
        with waits.expect(held.key, held.timeout_s) as future:
            if held.letter:
                await inbox.send(held.letter)
            if held.begin and (response := await runtime.pool.run(held.begin)) is not None:
                return response
            message = await unless_disconnected(future, receive)
        if message and held.quick:
            return held.answer(message)
        return await runtime.pool.run(held.answer, message)
    except RequestAborted:
        raise
    except Exception as error:
        logger.error("A held request failed: %r", error, exc_info=not is_outage(error))
        return unavailable()


async def unless_disconnected[T](future: asyncio.Future[T], receive: Receive) -> T:
    def abort(listening: asyncio.Future[Any]) -> None:
        if not listening.cancelled() and not future.done():
            future.set_exception(RequestAborted())

    listening = asyncio.ensure_future(receive())
    listening.add_done_callback(abort)
    try:
        return await future
    finally:
        listening.cancel()


def inherit(held: Held, response: HttpResponseBase) -> HttpResponseBase:
    """What the middleware put on the placeholder belongs on the answer."""
    for name, value in held.items():
        if name.lower() not in OWN_HEADERS:
            response.setdefault(name, value)
    for name, cookie in held.cookies.items():
        response.cookies.setdefault(name, cookie)
    if content := getattr(response, "content", b""):
        response["Content-Length"] = len(content)
    return response
