import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future


class SizedCache[T]:
    """Keeps the latest values up to a total size. Threads that ask together share one load."""

    def __init__(self, limit_bytes: int, size_of: Callable[[T], int]) -> None:
        self._limit_bytes, self._size_of = limit_bytes, size_of
        self._lock = threading.Lock()
        self._futures: OrderedDict[Hashable, Future[T]] = OrderedDict()
        self._sizes: dict[Hashable, int] = {}  # Of the loads that have finished.

    def get(self, key: Hashable, load: Callable[[], T]) -> T:
        mine: Future[T] = Future()
        with self._lock:
            future = self._futures.setdefault(key, mine)
            self._futures.move_to_end(key)
        if future is mine:
            try:
                mine.set_result(load())
            except BaseException as error:
                mine.set_exception(error)
                with self._lock:
                    del self._futures[key]
            else:
                self._admit(key, self._size_of(mine.result()))
        return future.result()

    def _admit(self, key: Hashable, size: int) -> None:
        with self._lock:
            self._sizes[key] = size
            for old in [each for each in self._futures if each in self._sizes and each != key]:
                if sum(self._sizes.values()) <= self._limit_bytes:
                    break
                del self._futures[old], self._sizes[old]
