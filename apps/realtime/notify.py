"""The only bridge from sync code to sockets."""

import logging
from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec

from apps.realtime.inbox import Letter, inbox

logger = logging.getLogger(__name__)


class Event(NamedTuple):
    topic: str  # Letters, digits, dots and hyphens.
    name: str
    seq: int | None = None  # Its number in the topic. One that only some sockets get has none.


def notify(
    event: Event, payload: Any, to: str | None = None, *, parts: Mapping[str, Any] | None = None
) -> None:
    """Sends one frame to the topic's sockets, or only to those with the key `to`. Never raises.

    `parts` are by key too: a socket with the key "mine:3" gets that part in the field "mine".
    """
    try:
        shared = {"topic": event.topic, "event": event.name, "seq": event.seq, "data": payload}
        # Encoded here, once and off the loop.
        frame = {
            "type": "frame",
            "topic": event.topic,
            "to": to,
            "text": _encode(shared),
            "parts": {
                key: f',"{key.partition(":")[0]}":{_encode(part)}'
                for key, part in (parts or {}).items()
            },
        }
        inbox.post([Letter(event.topic, frame, to_group=True)])
    except Exception as error:
        logger.warning("Could not send %s: %r", event, error)


def expel(topic: str, key: str | None = None) -> None:
    """Closes for good the topic's sockets, or those with a key, whose access has ended."""
    inbox.post([Letter(topic, {"type": "expel", "topic": topic, "to": key}, to_group=True)])


def _encode(value: Any) -> str:
    return msgspec.json.encode(value).decode()
