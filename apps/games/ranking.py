"""Who leads: by time-weighted return, unless the match keeps another score."""

from collections.abc import Iterable

import numpy as np

from apps.engine.money import MICRO, to_reais
from apps.games import shapes
from apps.games.classroom.options import Room, Winning
from apps.games.models import Match, Seat

LEADERS = 50


class Ranking:
    def __init__(self, match: Match, seats: Iterable[Seat]) -> None:
        self.seats = {seat.portfolio: seat for seat in seats if not seat.removed}
        self.standings: dict[int, shapes.Standing | None] = {}
        growths = np.frombuffer(match.growths)
        self.worths = np.frombuffer(match.worths, np.int64).tolist()
        self.growths = growths.tolist()
        own_scores = np.frombuffer(match.scores)
        self.scores = own_scores.clip(max=1 if Winning.of(match).goal else None).round(4).tolist()
        rank_late = Room.of(match).rank_late
        unranked = set() if rank_late else {n for n, seat in self.seats.items() if seat.late}
        numbers = np.array(sorted(self.seats.keys() - unranked), np.intp)
        # Equal results differ in a float's last digits.
        scores = -(own_scores if self.scores else growths)[numbers].round(12)
        order = np.argsort(scores, kind="stable")
        ranks = np.searchsorted(scores[order], scores[order]) + 1
        self.ranks: dict[int, int | None] = dict(
            zip(numbers[order].tolist(), ranks.tolist(), strict=True)
        ) | dict.fromkeys(sorted(unranked))

    def __len__(self) -> int:
        return len(self.ranks)

    def of(self, portfolio: int) -> shapes.Standing | None:
        if portfolio not in self.standings:  # A frame asks for a leader's twice.
            self.standings[portfolio] = self._standing(portfolio)
        return self.standings[portfolio]

    def _standing(self, portfolio: int) -> shapes.Standing | None:
        if (seat := self.seats.get(portfolio)) is None:
            return None
        worth = to_reais(self.worths[portfolio])
        gain = MICRO * round((self.growths[portfolio] - 1) * 1e6)
        rank, name = self.ranks[portfolio], seat.team or seat.nickname
        score = self.scores[portfolio] if self.scores else None
        return shapes.Standing(rank, portfolio, name, worth, gain, seat.late, seat.bot, score)

    def leaders(self, most: int | None = LEADERS) -> list[shapes.Standing]:
        return [each for number in list(self.ranks)[:most] if (each := self.of(number))]
