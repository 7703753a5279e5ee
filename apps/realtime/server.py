"""Daphne with the start and the orderly end that it lacks. Importing this installs its reactor."""

import asyncio
import gc
import sys
from collections.abc import Callable, Iterable
from typing import Any

from daphne.server import Server
from django.conf import settings
from django.core.management import CommandError
from django.urls import get_resolver
from twisted.internet import defer, reactor

from apps.realtime.application import Application
from apps.realtime.bodies import LimitedRequest
from apps.realtime.eager import EagerSocket
from apps.realtime.held import waits
from apps.realtime.pacing import spread_over
from apps.realtime.runtime import runtime

BACKLOG = 2048  # The default of 50 drops a class that connects at once.
CHECK_S = 4


class WebServer(Server):
    def __init__(
        self, interface: str, port: int, ready: Callable[[int], None], roles: Iterable[str]
    ) -> None:
        endpoint = f"tcp:port={port}:interface={interface}:backlog={BACKLOG}"
        super().__init__(
            Application(), [endpoint], ready_callable=self.on_listening, server_name=""
        )
        self.ready = ready
        self.roles = roles
        self.checking: asyncio.Task[None] | None = None
        self.failure: BaseException | None = None

    def serve(self) -> None:
        """Calls `ready(port)` in a thread once requests are answered, and runs until stopped."""
        get_resolver().url_patterns  # noqa: B018  Imports every view now, not on a request.
        allow_many_sockets()
        gc.collect()
        gc.freeze()  # A full collection would walk all the modules, with the loop stopped.
        self.run()
        if self.failure:
            raise CommandError(str(self.failure))

    def on_listening(self) -> None:
        build = self.http_factory.buildProtocol

        def build_limited(address: Any) -> Any:
            protocol = build(address)
            protocol.requestFactory = LimitedRequest
            return protocol

        self.http_factory.buildProtocol = build_limited
        self.ws_factory.protocol = EagerSocket
        self.booting = asyncio.ensure_future(self.boot())

    async def boot(self) -> None:
        try:
            await runtime.start(self.roles)
            await runtime.pool.run(self.ready, self.listening_addresses[0][1])
        except Exception as error:
            self.failure = error
            self.stop()

    def timeout_checker(self) -> None:
        """Daphne's own pings all the sockets that came together in one go."""
        self.checking = asyncio.ensure_future(self.check_timeouts())

    async def check_timeouts(self) -> None:
        while True:
            async for protocol in spread_over(CHECK_S, self.connections):
                if protocol in self.connections:
                    protocol.check_timeouts()

    def listen_error(self, failure: Any) -> None:
        self.failure = failure.value
        self.stop()

    def kill_all_applications(self) -> defer.Deferred[None]:
        """Daphne's step before shutdown. Its own would cancel requests that are still held."""
        for listener in self.listeners:
            listener.addCallback(lambda port: port and port.stopListening())
        return defer.Deferred.fromFuture(asyncio.ensure_future(self.wind_down()))

    def listen_success(self, port: Any) -> Any:
        super().listen_success(port)
        return port

    async def wind_down(self) -> None:
        for _ in range(0 if settings.EMBEDDED else 200):  # The proxy sends no more by now.
            await asyncio.sleep(0.01)
            if not runtime.pool.unfinished and not waits.count:
                break
        await runtime.stop()
        if self.checking:
            self.checking.cancel()
        running = [each.get("application_instance") for each in self.connections.values()]
        if unfinished := [task for task in running if task and not task.done()]:
            _, unfinished = await asyncio.wait(unfinished, timeout=2)  # type: ignore[assignment]
        for task in unfinished:
            task.cancel()


def allow_many_sockets() -> None:
    """A class would exhaust macOS's default of 256 open files, and a school Linux's 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = 10_240 if sys.platform == "darwin" else hard  # macOS refuses its own "unlimited".
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(most, hard)), hard))


def stop_with_the_reactor() -> None:
    """For a daphne that we did not start: its own command, or `runserver`."""

    def stop() -> defer.Deferred[None]:
        return defer.Deferred.fromFuture(asyncio.ensure_future(runtime.stop()))

    reactor.addSystemEventTrigger("before", "shutdown", stop)  # type: ignore[arg-type]
