"""For Python 3.14.0 to 3.14.4 only. Later ones went back to a collector that needs no help."""

import asyncio
import gc
import sys
from itertools import count

YOUNG_COLLECTION_S = 0.5
FULL_COLLECTION_S = 300


async def tame_the_collector() -> None:
    """It stops every thread for each pass over the heap, every few seconds under a school's load.

    Slowed down, it lets the cycles that each request leaves pile up, and then takes 100 ms over
    them. Small collections by the clock, and a full one now and then, cost far less.
    """
    if sys.version_info < (3, 14, 5):
        gc.set_threshold(2000, 1000)
        for turn in count(1):
            await asyncio.sleep(YOUNG_COLLECTION_S)
            gc.collect(0 if turn % (FULL_COLLECTION_S / YOUNG_COLLECTION_S) else 2)
