"""This process's event loop, its threads, and the services that its roles call for."""

import asyncio
import logging
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import Context
from typing import Any, Protocol

from channels.layers import get_channel_layer
from django.conf import settings
from django.db import connection

from apps.realtime.garbage import tame_the_collector
from apps.realtime.health import database
from apps.realtime.held import waits
from apps.realtime.hub import hub
from apps.realtime.inbox import inbox
from apps.realtime.lag import lag
from apps.realtime.metrics import QUEUE_DEPTH, serve_metrics
from apps.realtime.threads import Pool

logger = logging.getLogger(__name__)

REQUEST_THREADS = 8
# A busy thread keeps the interpreter for this long. The default, 5 ms, is paid at each of the
# several hops that an order makes.
SWITCH_INTERVAL_S = 0.001
ALL_ROLES = ("web", "worker", "runner", "stream")


class Service(Protocol):
    """Both run in a thread. `start` returns soon, and `stop` once the service's threads ended."""

    def start(self) -> None: ...
    def stop(self) -> None: ...


class Runtime:
    def __init__(self) -> None:
        self.makers: list[tuple[str, Callable[[], Service]]] = []
        self.warm: dict[str, Callable[[], bool]] = {}
        self.services: list[Service] = []
        self.tasks: list[asyncio.Task[None]] = []
        self.starting: asyncio.Task[None] | None = None
        self.stopping = threading.Event()
        self.roles: frozenset[str] = frozenset()
        self.loop: asyncio.AbstractEventLoop
        self.pool: Pool

    def add_service(self, role: str, make: Callable[[], Service]) -> None:
        """From an app's `ready()`. An embedded server has every role."""
        self.makers.append((role, make))
        # An app's services start after those of the apps that it imports, and stop before them.
        self.makers.sort(key=lambda each: settings.OWN_APPS.index(each[1].__module__.split(".")[1]))

    def spawn[T](self, job: Callable[[], T], name: str) -> Future[T]:
        """A thread of its own for a long job, which should end when `stopping` is set."""
        pool = self.new_pool(1, name)
        future = pool.submit(job)
        future.add_done_callback(lambda _: pool.close())
        return future

    def new_pool(self, size: int, name: str) -> Pool:
        return Pool(self.loop, size, name)

    async def start(self, roles: Iterable[str] | None = None) -> None:
        """Only the first call starts anything: daphne has no lifespan, so each request calls."""
        if self.starting is None:
            self.loop = asyncio.get_running_loop()
            default = ALL_ROLES if settings.EMBEDDED else ["web"]
            self.roles = frozenset(default if roles is None else roles)
            self.starting = self.loop.create_task(self._start(), context=Context())
        if not self.starting.done():
            await asyncio.shield(self.starting)

    async def _start(self) -> None:
        sys.setswitchinterval(SWITCH_INTERVAL_S)
        self.loop.set_debug(settings.DEBUG)
        self.stopping.clear()
        self.pool = self.new_pool(REQUEST_THREADS, "request")
        try:
            await inbox.open()
            await hub.open()
            jobs = (inbox.read(), inbox.beat(), hub.keep_house(), hub.keep_alive(), lag.probe())
            self.tasks = [asyncio.create_task(job) for job in (*jobs, tame_the_collector())]
            if self.roles:  # Not in a command that only borrows the loop.
                serve_metrics()
            QUEUE_DEPTH.labels("requests").set_function(lambda: self.pool.waiting)
            if "web" in self.roles and connection.vendor != "sqlite":
                self.spawn(lambda: database.watch(self.stopping), "database-probe")
            for role, make in self.makers:
                if role in self.roles:
                    service = await self.pool.run(make)
                    await self.pool.run(service.start)
                    self.services.append(service)
        except Exception:
            await self.stop()
            raise

    async def stop(self) -> None:
        if self.starting is None or self.stopping.is_set():
            return
        self.stopping.set()
        while self.services:
            try:
                await self.pool.run(self.services.pop().stop)
            except Exception:
                logger.exception("A service failed to stop")
        await self._answer_everyone()
        for task in self.tasks:
            task.cancel()
        await asyncio.gather(*self.tasks, return_exceptions=True)
        await get_channel_layer().flush()
        self.pool.close()
        self.starting = None

    async def _answer_everyone(self) -> None:
        """Replies on their way get a moment to arrive. Then the rest are told their deadline."""
        for attempt in range(300):
            if attempt > 100:
                waits.expire_all()
            await asyncio.sleep(0.01)
            if not waits.count:
                break
        await hub.drop_all()

    @contextmanager
    def in_background(self, roles: Iterable[str] | None = None) -> Iterator[None]:
        """For a process that is not a server. Its own work still goes through `spawn()`."""
        loop = asyncio.new_event_loop()
        thread = threading.Thread(target=loop.run_forever, name="event-loop", daemon=True)
        thread.start()
        try:
            self.wait_for(self.start(roles), loop)
            yield
        finally:
            self.wait_for(self.stop(), loop)
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()

    def wait_for(self, coroutine: Any, loop: asyncio.AbstractEventLoop | None = None) -> Any:
        return asyncio.run_coroutine_threadsafe(coroutine, loop or self.loop).result()

    def serve(self, role: str, announce: Callable[[], object] = lambda: None) -> None:
        """Runs one role's services until Ctrl-C or SIGTERM."""
        told_to_stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: told_to_stop.set())
        with self.in_background([role]):
            announce()
            while not told_to_stop.wait(1):  # Windows delivers no signal to an endless wait.
                pass


runtime = Runtime()
