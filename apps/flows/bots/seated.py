"""A bot in its match's memory. All but `ScriptThread` belongs to the match's thread."""

import logging
import time
from concurrent.futures import Future
from queue import SimpleQueue

import msgspec
from django.utils import translation
from django.utils.translation import gettext as _

from apps.engine.commands import Tell
from apps.engine.live_market import LiveMarket
from apps.flows.bots import present
from apps.flows.bots.models import Bot
from apps.flows.bots.patience import Patience, tell_benched
from apps.flows.bots.pilot import Memory, Pilot
from apps.flows.bots.script import Briefing, Program, Script, Turn
from apps.flows.sandbox import ScriptError
from apps.games import store
from apps.games.running import RunningMatch
from apps.realtime.notify import Event, notify
from apps.realtime.runtime import runtime

logger = logging.getLogger(__name__)


class ScriptThread:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.waiting: SimpleQueue[tuple[Briefing, Future[Turn]] | None] = SimpleQueue()
        runtime.spawn(self._work, "bot")

    def begin(self, briefing: Briefing) -> Future[Turn]:
        self.waiting.put((briefing, turn := Future[Turn]()))
        return turn

    def close(self) -> None:
        """Returns at once."""
        self.waiting.put(None)

    def _work(self) -> None:
        while asked := self.waiting.get():
            try:
                turn = self.script.play(asked[0])
            except Exception:
                logger.exception("A bot failed through no fault of its script")
                turn = Turn(error=ScriptError(_("Something failed on the server.")))
            asked[1].set_result(turn)
        self.script.close()


class Seated:
    def __init__(self, match: RunningMatch, row: Bot) -> None:
        self.match, self.row, self.seat = match, row, row.seat
        self.program = msgspec.json.decode(row.program, type=Program) if row.program else None
        memory = msgspec.json.decode(row.memory, type=Memory)
        self.pilot = Pilot(memory, self.program.language if self.program else "", row.acted_day)
        self.patience = Patience()
        self.thread: ScriptThread | None = None
        self.turn: Future[Turn] | None = None
        self.due_at: float | None = None  # Of an outside program's answer.
        self.changed = False  # In more than the day on which it last acted.

    @property
    def is_active(self) -> bool:
        return self.row.status == Bot.Status.ACTIVE

    def begin_day(self, budget_s: float) -> None:
        if self.seat.removed:
            self.set_status(Bot.Status.STOPPED)
        elif self.program:
            self.thread = self.thread or ScriptThread(Script(self.program, self.match.game.rules))
            briefing = self.pilot.brief(self.match.scene, self.seat.portfolio, budget_s)
            if isinstance(briefing.market, LiveMarket):  # Quotes go on changing it.
                briefing.market = briefing.market.copy()
            self.turn = self.thread.begin(briefing)
        else:
            self.due_at = time.monotonic() + budget_s

    def close_day(self) -> None:
        if self.due_at is not None:
            self.due_at = None
            self._count_day(missed=True)

    def land(self, turn: Turn) -> None:
        self.turn, self.match.changed = None, True
        self.pilot.land(self.match, self.seat.portfolio, turn)
        if turn.error and not turn.error.fatal:
            self.set_status(Bot.Status.FAILED)
            with translation.override(self.pilot.language):
                facts = {"name": self.row.name, "error": str(turn.error)}
            self.match.apply(Tell(self.seat.portfolio, "bot_failed", facts))
        else:
            self._count_day(missed=bool(turn.error))

    def hear_done(self, day: int) -> None:
        """From an outside program."""
        self.pilot.acted_day, self.due_at, self.match.changed = day, None, True
        self._count_day(missed=False)

    def set_status(self, status: Bot.Status) -> None:
        self.row.status, self.patience = status, Patience()
        self.changed = self.match.changed = True
        self.close()

    def close(self) -> None:
        if self.thread:
            self.thread.close()
        self.thread = self.turn = self.due_at = None

    def save(self) -> None:
        self.row.memory = store.to_json(self.pilot.memory)
        self.changed = self.pilot.changed = False
        self.match.write(self.row.save)
        self.match.after_commit(self._announce)

    def _count_day(self, *, missed: bool) -> None:
        self.row.missed_days += missed
        self.changed |= missed
        if self.patience.runs_out(missed=missed):
            self.set_status(Bot.Status.BENCHED)
            tell_benched(self.match, self.seat.portfolio, self.row.name)

    def _announce(self) -> None:
        shown = present.bot(self.row, self.match.scene.translator)
        for to in ["host"] if self.row.is_rival else ["host", f"seat:{self.seat.pk}"]:
            notify(Event(self.match.row.topic, "bot"), shown, to=to)
