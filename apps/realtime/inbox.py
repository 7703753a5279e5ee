"""This process's one channel on the layer. Frames, commands and replies all arrive through it."""

import asyncio
import logging
import os
import re
import socket
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.conf import settings

logger = logging.getLogger(__name__)

SEND_TIMEOUT_S = 2
HEARTBEAT_S = 1
SILENCE_S = 4

type Message = dict[str, Any]  # Only what MessagePack holds. Its "type" picks the listener.


class Letter(NamedTuple):
    to: str
    message: Message
    to_group: bool = False


class Inbox:
    def __init__(self) -> None:
        self.name = ""
        self.listeners: dict[str, Callable[[Message], Any]] = {"heartbeat": self._heard}
        self.heard_at = 0.0
        self.lost_messages = False  # Sockets anywhere may then be behind, and must reload.

    def listen(self, kind: str, listener: Callable[[Message], Any]) -> None:
        """DANGER: the listener runs on the event loop. It may hand work to a thread, no more."""
        self.listeners[kind] = listener

    @property
    def is_up(self) -> bool:
        """Redis keeps nothing for a subscriber that was away, so silence means lost messages."""
        return settings.EMBEDDED or time.monotonic() - self.heard_at < SILENCE_S

    def post(self, letters: Iterable[Letter]) -> None:
        """For threads. A letter that cannot go is logged: its receiver has a deadline."""
        if not self.is_up:
            self.lost_messages = True
            return
        try:
            async_to_sync(self.send)(*letters)
        except Exception as error:
            self.lost_messages = True
            logger.warning("Could not send on the channel layer: %r", error)

    def join(self, group: str) -> None:
        """For threads."""
        async_to_sync(get_channel_layer().group_add)(group, self.name)

    async def send(self, *letters: Letter) -> None:
        layer = get_channel_layer()
        for to, message, to_group in letters:
            async with asyncio.timeout(SEND_TIMEOUT_S):
                await (layer.group_send if to_group else layer.send)(to, message)

    async def open(self) -> None:
        host = re.sub(r"[^A-Za-z0-9-]", "-", socket.gethostname())[:24]
        self.name = await get_channel_layer().new_channel(f"inbox.{host}.{os.getpid()}.")
        self.heard_at = time.monotonic()

    async def read(self) -> None:
        layer = get_channel_layer()
        while True:
            message = await layer.receive(self.name)
            try:
                listener = self.listeners.get(message["type"])
                if listener and asyncio.iscoroutine(work := listener(message)):
                    await work
            except Exception:
                logger.exception("A listener failed on a %s message", message.get("type"))

    async def beat(self) -> None:
        while not settings.EMBEDDED:
            try:
                await self.send(Letter(self.name, {"type": "heartbeat"}))
            except Exception as error:
                logger.warning("Redis does not answer: %r", error)
            await asyncio.sleep(HEARTBEAT_S)

    def _heard(self, _: Message) -> None:
        self.heard_at = time.monotonic()


inbox = Inbox()
