"""How late the event loop runs, as the drift of a short timer."""

import asyncio
import time

PROBE_S = 0.1


class LoopLag:
    def __init__(self) -> None:
        self.last_ms = self.worst_ms = 0.0

    async def probe(self) -> None:
        while True:
            due = time.perf_counter() + PROBE_S
            await asyncio.sleep(PROBE_S)
            self.last_ms = round(max(0, time.perf_counter() - due) * 1000, 2)
            self.worst_ms = max(self.worst_ms, self.last_ms)


lag = LoopLag()
