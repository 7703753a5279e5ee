"""The one socket consumer. An app says who may hear which topics, and the hub does the rest."""

import io
import logging
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

import msgspec
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.contrib.auth import get_user
from django.core.exceptions import DisallowedHost, PermissionDenied
from django.core.handlers.asgi import ASGIRequest
from django.http import Http404, HttpRequest
from django.urls import URLPattern, path
from django.utils.functional import SimpleLazyObject
from rest_framework.exceptions import APIException

from apps.realtime.health import is_well
from apps.realtime.hub import ACCESS_ENDED, TRY_AGAIN, hub
from apps.realtime.presence import presence
from apps.realtime.runtime import runtime

logger = logging.getLogger(__name__)

# Daphne buffers without bound for a client that does not read. So a ping follows each stretch of
# text, and a client that leaves too many unanswered is dropped.
PING_EVERY_CHARS = 256 * 1024
MAX_UNANSWERED_PINGS = 8
MAX_MESSAGE_CHARS = 1024
MAX_MESSAGES_BETWEEN_KEEP_ALIVES = 1000
TOO_SLOW, TOO_MUCH = 4408, 4429
PING = '{"event":"ping"}'


@dataclass(frozen=True)
class Admission:
    topics: tuple[str, ...]  # Presence is told for the first.
    member: str = ""  # Shown as present, and a key for `notify(to=)`.
    keys: tuple[str, ...] = ()  # For `notify(to=)` and for a frame's parts.
    watch: str = ""  # The client's {"watch": "X"} gives it the key "<watch>:X".


class FromClient(msgspec.Struct):
    pong: bool = False
    watch: str | None = None


def socket_path(route: str, admit: Callable[..., Admission]) -> URLPattern:
    """`admit(request, **kwargs)` runs in a thread, and refuses by raising as a view would."""
    return path(route, TopicConsumer.as_asgi(admit=admit))


class TopicConsumer(AsyncWebsocketConsumer):
    channel_layer_alias = None  # No channel of its own: the hub's serves every socket.

    def __init__(self, admit: Callable[..., Admission]) -> None:
        super().__init__()
        self.admit = admit
        self.topics: tuple[str, ...] = ()
        self.keys: set[str] = set()
        self.watch_prefix = self.watched = ""
        self.knows_presence = False
        self.chars_since_ping = self.unanswered_pings = self.messages_heard = 0

    async def dispatch(self, message: dict[str, Any]) -> None:
        # The stock one first hops to a thread, to close database connections that we never open.
        await getattr(self, message["type"].replace(".", "_"))(message)

    async def connect(self) -> None:
        if not is_well():
            await self.close()
            return
        try:
            admission = await runtime.pool.run(self._admit)
            if admission is None:
                # A browser cannot tell a refused handshake from an outage, and would retry.
                await self.accept()
                await self.close(ACCESS_ENDED)
            elif runtime.stopping.is_set():
                await self.close()
            else:
                await self._enter(admission)
        except Exception as error:
            logger.warning("Could not open a socket: %r", error)
            await self.drop(TRY_AGAIN)

    async def _enter(self, admission: Admission) -> None:
        await self.accept()
        self.topics, self.watch_prefix = admission.topics, admission.watch
        self.keys = {*admission.keys, f"@{admission.member}" if admission.member else "visitor"}
        await hub.subscribe(self)
        await self.write('{"event":"hello"}')

    def _admit(self) -> Admission | None:
        request: HttpRequest = ASGIRequest({**self.scope, "method": "GET"}, io.BytesIO())
        sessions = import_module(settings.SESSION_ENGINE)
        request.session = sessions.SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
        request.user = SimpleLazyObject(lambda: get_user(request))  # type: ignore[assignment]
        try:
            if is_own_origin(request):
                return self.admit(request, **self.scope["url_route"]["kwargs"])
        except APIException, DisallowedHost, Http404, PermissionDenied:
            pass
        return None

    async def disconnect(self, code: int) -> None:
        await hub.unsubscribe(self)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        self.messages_heard += 1
        too_many = self.messages_heard > MAX_MESSAGES_BETWEEN_KEEP_ALIVES
        if too_many or len(text_data or bytes_data or "") > MAX_MESSAGE_CHARS:
            await self.drop(TOO_MUCH)
            return
        try:
            message = msgspec.json.decode(text_data or "", type=FromClient)
        except msgspec.DecodeError as error:
            problem = {"event": "error", "data": {"code": "malformed", "detail": str(error)}}
            await self.write(msgspec.json.encode(problem).decode())
            return
        if message.pong:
            self.unanswered_pings = max(0, self.unanswered_pings - 1)
        if message.watch is not None and self.watch_prefix:
            await self._watch(f"{self.watch_prefix}:{message.watch}")

    async def _watch(self, key: str) -> None:
        if self.watched:
            self.keys.discard(self.watched)
            for topic in self.topics:
                presence.remove(topic, [self.watched])
        self.watched = key
        self.keys.add(key)
        await hub.add_keys(self, [key])

    def answers_to(self, key: str) -> bool:
        return key in self.keys or f"@{key}" in self.keys

    async def write(self, text: str) -> None:
        try:
            await self.base_send({"type": "websocket.send", "text": text})
        except Exception:  # It closed just now, which must not cost the others their frame.
            await hub.unsubscribe(self)
            return
        self.chars_since_ping += len(text)
        if self.chars_since_ping > PING_EVERY_CHARS:
            self.chars_since_ping = 0
            self.unanswered_pings += 1
            too_slow = self.unanswered_pings > MAX_UNANSWERED_PINGS
            await (self.drop(TOO_SLOW) if too_slow else self.write(PING))

    async def keep_alive(self) -> None:
        self.messages_heard = 0
        await self.write(PING)

    async def drop(self, code: int) -> None:
        try:
            await self.close(code)
        finally:
            await hub.unsubscribe(self)


def is_own_origin(request: HttpRequest) -> bool:
    """Browsers send cookies with any site's socket, but always name that site."""
    host, origin = request.get_host(), request.headers.get("Origin")
    return origin is None or urlsplit(origin).netloc == host or origin in settings.PUBLIC_ORIGINS
