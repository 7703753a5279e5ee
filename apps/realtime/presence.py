"""Which keys have a socket on which topic, in any process.

Each process tells the others its own keys when they change, and again every few seconds, so
those of a process that died are forgotten.
"""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterable

from apps.realtime.inbox import Letter, Message, inbox

GROUP = "presence"
REPEAT_S = 5
FORGET_S = 16


class Presence:
    def __init__(self) -> None:
        self.lock = threading.Lock()  # The loop writes, and threads read.
        self.own: dict[str, Counter[str]] = defaultdict(Counter)
        self.others: dict[str, dict[str, tuple[set[str], float]]] = defaultdict(dict)
        self.changed: set[str] = set()

    def keys(self, topic: str) -> set[str]:
        with self.lock:
            elsewhere = (keys for keys, _ in self.others.get(topic, {}).values())
            return set(self.own.get(topic, ())).union(*elsewhere)

    def members(self, topic: str) -> list[str]:
        """The keys that stand for people."""
        return sorted(key[1:] for key in self.keys(topic) if key.startswith("@"))

    def add(self, topic: str, keys: Iterable[str]) -> None:
        with self.lock:
            self.own[topic].update(keys)
            self.changed.add(topic)

    def remove(self, topic: str, keys: Iterable[str]) -> None:
        with self.lock:
            counts = self.own[topic]
            for key in keys:
                counts[key] -= 1
                if counts[key] <= 0:
                    del counts[key]
            if not counts:
                del self.own[topic]
            self.changed.add(topic)

    def report(self, topics: Iterable[str]) -> Letter:
        with self.lock:
            return self.letter({topic: list(self.own.get(topic, ())) for topic in topics})

    def letter(self, keys: dict[str, list[str]], *, whole: bool = True) -> Letter:
        message = {"type": "presence", "from": inbox.name, "keys": keys, "whole": whole}
        return Letter(GROUP, message, to_group=True)

    def hear(self, message: Message) -> set[str]:
        """Returns the topics that changed."""
        origin, changed = message["from"], set()
        with self.lock:
            for topic, keys in message["keys"].items() if origin != inbox.name else ():
                before, _ = self.others[topic].get(origin, (set(), 0))
                after = set(keys) if message["whole"] else before | set(keys)
                self.others[topic][origin] = (after, time.monotonic())
                if after != before:
                    changed.add(topic)
        return changed

    def forget_the_silent(self) -> set[str]:
        """Returns the topics that changed."""
        oldest, changed = time.monotonic() - FORGET_S, set()
        with self.lock:
            for topic, origins in list(self.others.items()):
                for origin in [each for each, (_, at) in origins.items() if at < oldest]:
                    del origins[origin]
                    changed.add(topic)
                if not origins:
                    del self.others[topic]
        return changed


presence = Presence()
