"""One strategy in its sandbox. It touches no game, so it may run in any one thread."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import msgspec
from django.utils import translation
from django.utils.translation import gettext as _

from apps.engine.market import MarketData
from apps.engine.rules import Rules
from apps.flows.bots.feed import Feed
from apps.flows.bots.needs import MAX_NEEDS, MAX_PERIOD, Need
from apps.flows.bots.requests import MAX_A_DAY, Reader, Request
from apps.flows.sandbox import Sandbox, ScriptError
from apps.games.translator import Translator

MAX_PARAMS = 20
MAX_STATE_CHARS = 100_000
# The sandbox times only the script's own work. This is for the trip there and back.
GRACE_S = 2
CHECK_S = 0.25  # A request's thread waits for it.
ANY_MOMENT = datetime(2000, 1, 3, tzinfo=UTC)

type Value = bool | int | float | Annotated[str, msgspec.Meta(max_length=100)]
type Params = Annotated[
    dict[Annotated[str, msgspec.Meta(max_length=40)], Value], msgspec.Meta(max_length=MAX_PARAMS)
]
type Needs = Annotated[list[Need], msgspec.Meta(min_length=1, max_length=MAX_NEEDS + 1)]


class Program(msgspec.Struct, frozen=True):
    code: str
    params: dict[str, Any] = {}
    language: str = "en"  # Of its errors and its log.


@dataclass(slots=True)
class Briefing:
    market: MarketData
    day: int
    translator: Translator
    buyable: frozenset[str]
    facts: dict[str, Any]
    look_up: Callable[[str], str]
    seed: str
    state: str
    budget_s: float


@dataclass(slots=True)
class Turn:
    requests: list[Request] = field(default_factory=list)
    state: str | None = None  # If it changed.
    printed: str = ""
    error: ScriptError | None = None  # After a fatal one it may try again, and after others not.


@cache
def source_of(name: str) -> str:
    return (Path(__file__).parent / "scripts" / f"{name}.py").read_text(encoding="utf-8")


def load(box: Sandbox, program: Program) -> tuple[dict[str, Any], list[Need]]:
    """Runs the top of the script, and gives the defaults of its parameters, and its needs."""
    limits = {
        "_MAX_NEEDS": MAX_NEEDS,
        "_MAX_PERIOD": MAX_PERIOD,
        "_MAX_ACTIONS": MAX_A_DAY,
    }
    box.call(source_of("prelude"), limits)
    box.call("_given = _values", {"_values": program.params})
    box.run(program.code + "\nNone")
    try:
        box.call("on_day and None")
    except ScriptError:
        raise ScriptError(_("The script must define on_day(day).")) from None
    defaults, needs = as_declared(box.call("[_params, _needs]"), tuple[Params, Needs])
    if unknown := sorted(program.params.keys() - defaults.keys()):
        raise ScriptError(_("The script has no parameter named “%s”.") % unknown[0])
    return defaults, needs


def parameters_of(program: Program) -> dict[str, Any]:
    """Raises ScriptError for a script that could not even begin."""
    with Sandbox(ANY_MOMENT, 0, CHECK_S) as box:
        return load(box, program)[0]


def as_declared(value: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise ScriptError(_("The script gave a value out of bounds: %s") % error) from None


class Script:
    feed: Feed
    sent: dict[str, Any]  # The facts that its sandbox has.

    def __init__(self, program: Program, rules: Rules) -> None:
        self.program = program
        self.box: Sandbox | None = None
        self.reader = Reader(default_reason="Script" if rules.reason_required else "")

    def play(self, briefing: Briefing) -> Turn:
        turn = Turn()
        if translation.get_language() != self.program.language:
            translation.activate(self.program.language)
        try:
            turn.requests, turn.state = self._play(briefing)
        except ScriptError as error:
            turn.error = error
        if self.box:
            turn.printed, self.box.printed = self.box.printed, ""
        if turn.error:
            self.close()
        return turn

    def close(self) -> None:
        if self.box:
            self.box.close()
        self.box = None

    def _play(self, briefing: Briefing) -> tuple[list[Request], str | None]:
        box = self._ready(briefing)
        ration = self.feed.ration(briefing.day, briefing.translator)
        news = {
            name: each
            for name, each in briefing.facts.items()
            if not is_same(self.sent.get(name, ...), each)
        }
        self.sent = briefing.facts
        began, given = time.monotonic(), [briefing.seed, news | ration.facts, *ration[1:]]
        result = box.call("_play(*_today)", {"_today": given}, {"_look_up": briefing.look_up})
        if time.monotonic() - began > briefing.budget_s + GRACE_S:
            raise ScriptError(_("The script ran for over %g s.") % briefing.budget_s, fatal=True)
        asked, state = as_declared(result, tuple[str, str | None])
        if state and len(state) > MAX_STATE_CHARS:
            raise ScriptError(_("The state is larger than %d characters.") % MAX_STATE_CHARS)
        return self.reader.read(asked), state

    def _ready(self, briefing: Briefing) -> Sandbox:
        now = at_the_close(briefing.facts["date"])
        if self.box and (self.box.seconds != briefing.budget_s):
            self.close()
        if self.box is None:
            self.box = Sandbox(now, 0, briefing.budget_s)
            self.needs = load(self.box, self.program)[1]
            self.box.call("_restore(_text)", {"_text": briefing.state})
            self.sent = {}
            self.feed = Feed(briefing.market, self.needs, briefing.buyable)
        elif self.feed.market is not briefing.market:  # Live data was appended.
            self.feed = Feed(briefing.market, self.needs, briefing.buyable)
        self.box.now = now
        return self.box


def is_same(old: object, new: object) -> bool:
    """Order counts too, or a restart would change the order of a script's loops."""
    return old is new or (not isinstance(new, dict) and old == new)


def at_the_close(day: date) -> datetime:
    return datetime(day.year, day.month, day.day, 18, tzinfo=UTC)
