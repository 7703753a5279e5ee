"""Held requests: a view names what it waits for and returns, and a future waits in its place."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from asgiref.sync import async_to_sync
from django.http import HttpResponse
from django.http.response import HttpResponseBase

from apps.realtime.inbox import Letter, Message, inbox

logger = logging.getLogger(__name__)

MAX_HELD = 20_000


class Held(HttpResponse):
    """What a view returns to wait for the reply to `key`. Its headers and cookies carry over.

    Once the wait is registered, `letter` is sent and `begin` runs in a thread; `begin` may give
    the response at once. `answer` gets the reply, or None at the deadline, and may hold again.
    It runs in a thread, unless `quick` promises that making the response from a reply needs no
    database and takes microseconds.
    """

    def __init__(
        self,
        key: str,
        timeout_s: float,
        answer: Callable[[Message | None], HttpResponseBase],
        *,
        letter: Letter | None = None,
        begin: Callable[[], HttpResponseBase | None] | None = None,
        quick: bool = False,
    ) -> None:
        super().__init__(status=202)
        self.key = key
        self.timeout_s = timeout_s
        self.answer = answer
        self.letter = letter
        self.begin = begin
        self.quick = quick


class Waits:
    """DANGER: futures belong to the event loop. A thread resolves one only by `reply()`."""

    def __init__(self) -> None:
        self.futures: dict[str, set[asyncio.Future[Message | None]]] = defaultdict(set)
        self.count = 0

    @contextmanager
    def expect(self, key: str, timeout_s: float) -> Iterator[asyncio.Future[Message | None]]:
        loop = asyncio.get_running_loop()
        future: asyncio.Future[Message | None] = loop.create_future()
        deadline = loop.call_later(timeout_s, _settle, future, None)
        self.futures[key].add(future)
        self.count += 1
        try:
            yield future
        finally:
            self.count -= 1
            deadline.cancel()
            self.futures[key].discard(future)
            if not self.futures[key]:
                del self.futures[key]

    def resolve(self, message: Message) -> None:
        for future in self.futures.get(message["key"], ()):
            _settle(future, message)

    def expire_all(self) -> None:
        for futures in self.futures.values():
            for future in futures:
                _settle(future, None)


def _settle(future: asyncio.Future[Message | None], message: Message | None) -> None:
    if not future.done():
        future.set_result(message)


waits = Waits()
inbox.listen("reply", waits.resolve)


def reply(to: str, key: str, **body: Any) -> Letter:
    """Post it to wake every request that waits for `key` in the process whose inbox is `to`."""
    return Letter(to, {"type": "reply", "key": key, **body})


def ask(key: str, letter: Letter, timeout_s: float) -> Message | None:
    """The same wait for a command or a background thread, which it blocks. Never for a view."""

    async def exchange() -> Message | None:
        with waits.expect(key, timeout_s) as future:
            try:
                await inbox.send(letter)
            except Exception as error:  # It may have gone all the same, so it counts as lost.
                logger.warning("Could not send on the channel layer: %r", error)
            return await future

    return async_to_sync(exchange)()
