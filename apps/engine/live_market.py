"""A market that grows as it is played: the history that a match began with, and its sessions."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import msgspec
import numpy as np

from apps.engine.history import Action, History
from apps.engine.market import CLOSE, VOLUME, MarketData


class Session(msgspec.Struct):
    """One day so far: every symbol's bar (packed int64), and which of them were quoted."""

    day: date
    bars: bytes
    quoted: bytes
    actions: list[tuple[str, Action]]


class LiveMarket(MarketData):
    """DANGER: unlike its base it changes, so a game that records quotes needs one of its own."""

    def __init__(self, base: MarketData, sessions: Sequence[Session] = ()) -> None:
        vars(self).update(vars(base))
        self.base = base
        self.bars, self.actions = base.bars.copy(), dict(base.actions)
        self.close = self.bars[:, :, CLOSE]
        self.quoted = np.zeros(self.close.shape, np.bool_)
        self._histories = list(base.histories)
        self._stale = set(range(len(self.assets)))
        days = [self.day_of(session.day) for session in sessions]
        for session, day, until in zip(sessions, days, [*days[1:], None], strict=False):
            self.bars[day] = np.frombuffer(session.bars, np.int64).reshape(-1, 5)
            self.bars[day + 1 : until, :, :VOLUME] = self.close[day, :, None]
            self.quoted[day] = np.frombuffer(session.quoted, np.bool_)
            if session.actions:
                self.actions[day] = session.actions

    def copy(self) -> LiveMarket:
        days = np.flatnonzero(self.quoted.any(axis=1)).tolist()
        return LiveMarket(self.base, [self.session(day) for day in days])

    def session(self, day: int) -> Session:
        actions = list(self.actions.get(day, ()))
        return Session(
            self.days[day], self.bars[day].tobytes(), self.quoted[day].tobytes(), actions
        )

    def record(self, day: int, symbol: str, bar: Sequence[int], actions: Sequence[Action]) -> None:
        column = self.column[symbol]
        self.bars[day, column], self.quoted[day, column] = bar, True
        self.bars[day + 1 :, column, :VOLUME] = bar[CLOSE]
        if actions:
            self.actions[day] = [*self.actions.get(day, ()), *((symbol, each) for each in actions)]
        self._stale.add(column)

    def last_quoted(self, symbol: str) -> date:
        days = np.flatnonzero(self.quoted[:, self.column[symbol]])
        return self.days[days[-1]] if len(days) else date.min

    @property
    def histories(self) -> list[History]:  # type: ignore[override]
        for column in tuple(self._stale):  # Threads that only read may do this twice, harmlessly.
            self._histories[column] = self._grown(column)
            self._stale.discard(column)
        return self._histories

    def _grown(self, column: int) -> History:
        old, rows = self.base.histories[column], self.quoted[:, column]
        names = ("open", "high", "low", "close", "volume")
        columns: dict[str, Any] = {
            name: np.append(getattr(old, name), new)
            for name, new in zip(names, self.bars[rows, column].T, strict=True)
        }
        actions = [
            action
            for day in sorted(self.actions.keys() - self.base.actions.keys())
            for symbol, action in self.actions[day]
            if symbol == old.asset.symbol
        ]
        days = np.append(old.days, self.calendar[rows])
        return replace(old, days=days, actions=(*old.actions, *actions), **columns)
