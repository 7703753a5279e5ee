"""What travels between a view and the worker that owns a match."""

from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from apps.realtime.held import reply
from apps.realtime.inbox import Letter

if TYPE_CHECKING:
    from apps.games.running import RunningMatch

MESSAGE_TYPE = "match_instruction"
WORKERS = "workers"
INSTRUCTIONS: dict[str, type[Instruction]] = {}


class Instruction(msgspec.Struct):
    """Something for a match's worker to do. Import a subclass's module in the app's `ready()`."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        assert INSTRUCTIONS.setdefault(cls.__name__, cls) is cls, cls.__name__

    def run(self, match: RunningMatch) -> Any:
        """Returns the reply's body, or raises a Refusal before it has changed anything.

        It may instead return a function, which gives the body after this commit's writes, or Until
        or Watch.
        """
        raise NotImplementedError


class Until(NamedTuple):
    """Answer with the clock once that day is committed, or the match has stopped short of it."""

    day: int


class Watch(NamedTuple):
    """Answer with the clock once that day is committed or the match ends, and move nothing."""

    day: int


class Outcome(msgspec.Struct, array_like=True):
    body: bytes = b"null"  # JSON: the reply, or a refusal's facts.
    refusal: str = ""
    until: int = 0
    watch: int | None = None

    def __bytes__(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @classmethod
    def read(cls, packed: bytes) -> Outcome:
        return msgspec.msgpack.decode(packed, type=cls)


class Envelope(msgspec.Struct):
    match: int
    name: str
    body: bytes
    sender: str
    key: str  # It takes effect once, however often it is sent.
    deadline: float  # Unix time after which it is never started.
    reply_to: str = ""
    wait: str = ""  # Names the request that waits.

    def open(self) -> Instruction:
        return msgspec.json.decode(self.body, type=INSTRUCTIONS[self.name])

    def answer(self, outcome: Outcome) -> Letter:
        return reply(self.reply_to, self.wait, outcome=bytes(outcome))

    def refuse(self, code: str) -> Letter:
        return self.answer(Outcome(b"{}", code))
