"""A match's events start runs, and its clock waits for the players' flows that trade each day.

The runs are stored in the transaction of what caused them, so each event starts exactly one.
"""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import msgspec

from apps.engine.records import Changes, Order
from apps.flows import orchestrator, rows, triggers
from apps.flows.bots.hook import Bots
from apps.flows.bots.options import BotOptions
from apps.flows.bots.patience import Patience, tell_benched
from apps.flows.models import Flow, Run
from apps.flows.triggers import DAY, Event
from apps.flows.values import plain
from apps.games import present
from apps.games.hooks import DayHook, day_hook
from apps.games.models import Seat
from apps.games.running import RunningMatch
from apps.realtime.inbox import Message, inbox

_lock = threading.Lock()  # Matches' threads write, and the loop reads.
_awaited_by: dict[str, MatchEvents] = {}  # By run id.


def _run_ended(message: Message) -> None:
    with _lock:
        hook = _awaited_by.pop(message["run"], None)
    if hook:
        hook.match.soon(lambda: hook.stop_waiting_for(message["run"]))


inbox.listen(orchestrator.RUN_ENDED, _run_ended)


@day_hook
class MatchEvents(DayHook):
    def __init__(self, match: RunningMatch) -> None:
        super().__init__(match)
        self.days: list[int] = []
        self.ended = False
        self.awaited: dict[int, str | None] = {}  # By flow: today's run, once it is stored.
        self.waits_until = 0.0
        self.traders: list[Flow] = []  # Those that were awaited today.
        self.patience: dict[tuple[int, int], Patience] = defaultdict(Patience)
        self.benched: set[tuple[int, int]] = set()  # A new version gets a new chance.

    @cached_property
    def listeners(self) -> list[Flow]:
        """Read at most once for each commit."""
        return rows.listeners(self.match.row.pk)

    def after_day(self) -> None:
        self.days.append(self.match.game.day)
        if self.traders:
            self._count_misses()
        if self.listeners and self.match.game.day < self.match.game.last_day:
            self._wait_for_traders()

    on_start = after_day

    def on_end(self) -> None:
        self.ended = True

    def hold_s(self) -> float:
        return max(0, self.waits_until - time.monotonic()) if self.awaited else 0

    def stop_waiting_for(self, run_id: str) -> None:
        self.awaited = {flow: run for flow, run in self.awaited.items() if run != run_id}

    def close(self) -> None:
        with _lock:
            for run_id in filter(None, self.awaited.values()):
                _awaited_by.pop(run_id, None)
        self.awaited, self.traders = {}, []

    def _seat_of(self, flow: Flow) -> Seat | None:
        return self.seats.get(flow.seat_id or 0)

    @cached_property
    def seats(self) -> dict[int, Seat]:
        return {seat.pk: seat for seat in self.match.seats if not seat.removed}

    def _wait_for_traders(self) -> None:
        options = BotOptions.of(self.match.row)
        for flow in self.listeners if options.allowed else ():
            trades = DAY in flow.definition.events and flow.definition.has_step(
                "command", "subflow"
            )
            if trades and (seat := self._seat_of(flow)):
                self.match.hook(Bots).mark(seat)
                if (flow.pk, flow.version) not in self.benched:
                    self.traders.append(flow)
        self.awaited = {flow.pk: None for flow in self.traders}
        self.waits_until = time.monotonic() + options.budget_s

    def _count_misses(self) -> None:
        for flow in self.traders:
            version = (flow.pk, flow.version)
            if self.patience[version].runs_out(missed=flow.pk in self.awaited):
                self.benched.add(version)
                if seat := self._seat_of(flow):
                    tell_benched(self.match, seat.portfolio, flow.definition.name or flow.slug)
        self.close()

    def before_commit(self, changes: Changes) -> None:
        days, ended, self.days, self.ended = self.days, self.ended, [], False
        filled = [order for order in changes.orders.values() if order.status == "filled"]
        if (days or ended or filled) and self.listeners:
            happened = list(self._events(days, filled, ended))
            runs: list[Run] = []
            self.match.write(lambda: runs.extend(self._store(happened)))
            self.match.after_commit(lambda: triggers.send(runs))
        for remembered in ("listeners", "seats"):
            vars(self).pop(remembered, None)

    def _store(self, happened: list[tuple[Event, int | None]]) -> Iterator[Run]:
        """The flows are read again, and locked: one deleted just now must not fail the day."""
        flows = Flow.objects.filter(match=self.match.row, listens=True).select_related("seat")
        for flow in flows.select_for_update(of=["self"], no_key=True).order_by("id"):
            events = [
                event
                for event, portfolio in happened
                if event["event"] in flow.definition.events
                and (portfolio is None or flow.seat is None or flow.seat.portfolio == portfolio)
            ]
            is_awaited = self.awaited.get(flow.pk, "") is None
            runs = triggers.admitted(flow, events, inbox.name if is_awaited else "")
            if is_awaited and (todays := [run.id for run in runs if run.trigger == DAY]):
                self.awaited[flow.pk] = todays[-1]
                with _lock:
                    _awaited_by[todays[-1]] = self
            yield from runs

    def _events(
        self, days: list[int], filled: list[Order], ended: bool
    ) -> Iterator[tuple[Event, int | None]]:
        """Each with the portfolio that it is private to, if any."""
        scene = self.match.scene

        def event(name: str, day: int, **more: Any) -> Event:
            date = scene.translator.date(scene.game.market.days[day])
            return plain({"event": name, "match": scene.match.pk, "date": date, **more})

        for day in days:
            yield event(DAY, day), None
        for each in filled:
            order = msgspec.structs.asdict(present.order(scene, each))
            said = event("order_filled", scene.game.day, portfolio=each.portfolio, order=order)
            yield said | {"date": said["order"]["closed_on"]}, each.portfolio
        if ended:
            yield event("match_ended", scene.game.day, reason=scene.match.end_reason), None
