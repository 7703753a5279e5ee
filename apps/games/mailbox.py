import threading
from collections import Counter

from apps.games.envelopes import Envelope

MAX_WAITING = 5000
MAX_WAITING_PER_SENDER = 200


class Mailbox:
    """The instructions that wait for one match. The event loop fills it, and its thread reads."""

    def __init__(self) -> None:
        self.wake = threading.Event()
        self._lock = threading.Lock()
        self._waiting: dict[str, Envelope] = {}
        self._senders: Counter[str] = Counter()

    def __len__(self) -> int:
        return len(self._waiting)

    def put(self, envelope: Envelope) -> str:
        """Returns the code of a refusal if there is no room. One that is sent again waits once."""
        with self._lock:
            if envelope.wait in self._waiting:
                return ""
            if len(self._waiting) >= MAX_WAITING:
                return "unavailable"
            if envelope.sender and self._senders[envelope.sender] >= MAX_WAITING_PER_SENDER:
                return "too_many_requests"
            self._waiting[envelope.wait] = envelope
            self._senders[envelope.sender] += 1
        self.wake.set()
        return ""

    def take(self, most: int = MAX_WAITING) -> list[Envelope]:
        with self._lock:
            taken = [self._waiting.pop(wait) for wait in list(self._waiting)[:most]]
            self._senders -= Counter(envelope.sender for envelope in taken)
        return taken
