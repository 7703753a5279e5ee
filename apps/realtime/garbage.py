"""For Python 3.14.0 to 3.14.4 only. Later ones went back to a collector that needs no help."""

import asyncio
import gc
import sys

FULL_COLLECTION_S = 300


async def tame_the_collector() -> None:
    """It stops every thread for each pass over the heap, every few seconds under a school's load.

    Slowed down, it lets old garbage pile up. One full collection now and then costs far less.
    """
    if sys.version_info < (3, 14, 5):
        gc.set_threshold(2000, 1000)
        while True:
            await asyncio.sleep(FULL_COLLECTION_S)
            gc.collect()
