"""Chores that touch every socket. Done at once, they would stop the loop for each thousand."""

import asyncio
from collections.abc import AsyncIterator, Iterable

SLICES = 50


async def spread_over[T](seconds: float, items: Iterable[T]) -> AsyncIterator[T]:
    waiting = list(items)
    for first in range(SLICES):
        await asyncio.sleep(seconds / SLICES)
        for item in waiting[first::SLICES]:
            yield item
