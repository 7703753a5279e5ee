"""One subscriber for each process, which writes ready-made text to that process's sockets.

DANGER: all of this runs on the event loop.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING

import msgspec
from channels.layers import get_channel_layer
from django.conf import settings

from apps.realtime.health import is_well
from apps.realtime.inbox import Letter, Message, inbox
from apps.realtime.pacing import spread_over
from apps.realtime.presence import GROUP, REPEAT_S, presence

if TYPE_CHECKING:
    from apps.realtime.consumers import TopicConsumer

logger = logging.getLogger(__name__)

TICK_S = 0.1
PING_S = 10
ACCESS_ENDED = 4403
TRY_AGAIN = 4503


class Hub:
    def __init__(self) -> None:
        self.sockets: dict[str, set[TopicConsumer]] = defaultdict(set)
        self.to_announce: set[str] = set()
        self.announced: dict[str, list[str]] = {}

    async def subscribe(self, socket: TopicConsumer) -> None:
        for topic in socket.topics:
            self.sockets[topic].add(socket)
        await self.add_keys(socket, socket.keys)
        for topic in socket.topics:
            await get_channel_layer().group_add(topic, inbox.name)

    async def unsubscribe(self, socket: TopicConsumer) -> None:
        topics, socket.topics = socket.topics, ()
        for topic in topics:
            self.sockets[topic].discard(socket)
            presence.remove(topic, socket.keys)
        for topic in topics:
            if not self.sockets[topic]:
                del self.sockets[topic]
                self.announced.pop(topic, None)
                await get_channel_layer().group_discard(topic, inbox.name)

    async def add_keys(self, socket: TopicConsumer, keys: Iterable[str]) -> None:
        for topic in socket.topics:
            presence.add(topic, keys)
        # At once: a worker makes a frame's parts only for the keys that it knows of.
        added = {topic: list(keys) for topic in socket.topics}
        await self._gossip(presence.letter(added, whole=False))

    async def deliver(self, frame: Message) -> None:
        text, parts, to = frame["text"], frame["parts"], frame["to"]
        opening = text[:-1]
        for socket in list(self.sockets.get(frame["topic"], ())):
            if to is None or socket.answers_to(to):
                own = [parts[key] for key in socket.keys if key in parts] if parts else None
                await socket.write("".join([opening, *own, "}"]) if own else text)

    async def expel(self, message: Message) -> None:
        for socket in list(self.sockets.get(message["topic"], ())):
            if message["to"] is None or socket.answers_to(message["to"]):
                await socket.drop(ACCESS_ENDED)

    async def drop_all(self) -> None:
        for socket in self.every_socket():
            await socket.drop(TRY_AGAIN)

    def every_socket(self) -> set[TopicConsumer]:
        return set().union(*self.sockets.values())

    def hear(self, message: Message) -> None:
        self.to_announce |= presence.hear(message)

    async def answer_roll_call(self, _: Message) -> None:
        await self._gossip(presence.report(self.sockets))

    async def open(self) -> None:
        await get_channel_layer().group_add(GROUP, inbox.name)
        await self._gossip(Letter(GROUP, {"type": "roll_call"}, to_group=True))

    async def keep_house(self) -> None:
        for tick in count(1):
            await asyncio.sleep(TICK_S)
            try:
                await self._tick(tick)
            except Exception as error:
                logger.warning("The hub's housekeeping failed: %r", error)

    async def keep_alive(self) -> None:
        while True:
            async for socket in spread_over(PING_S, self.every_socket()):
                with suppress(Exception):  # It has closed, and Redis may be away.
                    await socket.keep_alive()

    async def _tick(self, tick: int) -> None:
        if not is_well():
            await self.drop_all()  # They show "reconnecting", and reload when they are back.
            return
        if inbox.lost_messages:
            await self._ask_everyone_to_reload()
        changed, presence.changed = presence.changed, set()
        to_announce, self.to_announce = self.to_announce | changed, set()
        if tick % round(REPEAT_S / TICK_S) == 0:
            to_announce |= presence.forget_the_silent()
            changed |= self.sockets.keys()
        for topic in to_announce & self.sockets.keys():
            await self._announce(topic)
        if changed:
            await self._gossip(presence.report(changed))

    async def _ask_everyone_to_reload(self) -> None:
        await self.drop_all()
        await self._gossip(Letter(GROUP, {"type": "reload"}, to_group=True))
        inbox.lost_messages = False

    async def _announce(self, topic: str) -> None:
        members = presence.members(topic)
        news = members != self.announced.get(topic)
        self.announced[topic] = members
        event = {"topic": topic, "event": "presence", "seq": None, "data": {"present": members}}
        text = msgspec.json.encode(event).decode()
        for socket in list(self.sockets.get(topic, ())):
            if socket.topics[:1] == (topic,) and (news or not socket.knows_presence):
                socket.knows_presence = True
                await socket.write(text)

    async def _gossip(self, letter: Letter) -> None:
        if not settings.EMBEDDED:
            await inbox.send(letter)


hub = Hub()
inbox.listen("frame", hub.deliver)
inbox.listen("expel", hub.expel)
inbox.listen("reload", lambda _: hub.drop_all())
inbox.listen("presence", hub.hear)
inbox.listen("roll_call", hub.answer_roll_call)
