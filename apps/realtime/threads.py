"""Sync threads that belong to the event loop.

DANGER: in a plain thread, `async_to_sync` makes a new loop for each call. The in-memory layer
then wakes nobody, and Redis reconnects every time. Entering through `sync_to_async` ties the
thread to this process's one loop.
"""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import Context
from typing import Any

from asgiref.sync import sync_to_async
from django.db import close_old_connections, connections

logger = logging.getLogger(__name__)
_thread = threading.local()


class Pool:
    """A fixed number of threads, each of which keeps its database connection."""

    connections_broke_at = 0.0  # Those that were opened before then are dead.

    def __init__(self, loop: asyncio.AbstractEventLoop, size: int, name: str) -> None:
        self.loop = loop
        self.size = size
        self.unfinished = 0
        self.executor = ThreadPoolExecutor(size, name)
        self.enter = sync_to_async(_run_job, thread_sensitive=False, executor=self.executor)

    async def run[T](self, job: Callable[..., T], *args: Any) -> T:
        self.unfinished += 1
        try:
            return await self.enter(job, args)
        finally:
            self.unfinished -= 1

    @property
    def waiting(self) -> int:
        return max(0, self.unfinished - self.size)

    def submit[T](self, job: Callable[..., T], *args: Any) -> Future[T]:
        """From any thread. The job starts with none of the caller's context."""
        future = Context().run(asyncio.run_coroutine_threadsafe, self.run(job, *args), self.loop)
        future.add_done_callback(_log_failure)
        return future

    def close(self) -> None:
        """Returns at once. The threads finish their jobs, close their connections and end."""
        each_takes_one = threading.Barrier(self.size, timeout=5)

        def disconnect() -> None:
            connections.close_all()
            with suppress(threading.BrokenBarrierError):
                each_takes_one.wait()

        for _ in range(self.size):
            self.executor.submit(disconnect)
        self.executor.shutdown(wait=False)


def _run_job(job: Callable[..., Any], args: tuple[Any, ...]) -> Any:
    if getattr(_thread, "used_at", 0) < Pool.connections_broke_at:
        connections.close_all()
    _thread.used_at = time.monotonic()
    try:
        return job(*args)
    finally:
        close_old_connections()  # Drops one that broke, so that the next job reconnects.


def _log_failure(future: Future[Any]) -> None:
    if not future.cancelled() and future.exception():
        logger.error("A background job failed", exc_info=future.exception())
