"""Who leads, by time-weighted return."""

from collections.abc import Iterable
from decimal import Decimal

import numpy as np

from apps.engine.money import to_reais
from apps.games import shapes
from apps.games.models import Match, Seat

LEADERS = 50


class Ranking:
    def __init__(self, match: Match, seats: Iterable[Seat]) -> None:
        self.seats = {seat.portfolio: seat for seat in seats if not seat.removed}
        growths = np.frombuffer(match.growths)
        self.worths = np.frombuffer(match.worths, np.int64).tolist()
        self.growths = growths.tolist()
        numbers = np.array(sorted(self.seats), np.intp)
        scores = -growths[numbers].round(12)  # Equal results differ in a float's last digits.
        order = np.argsort(scores, kind="stable")
        ranks = np.searchsorted(scores[order], scores[order]) + 1
        self.ranks: dict[int, int] = dict(zip(numbers[order].tolist(), ranks.tolist(), strict=True))

    def __len__(self) -> int:
        return len(self.ranks)

    def of(self, portfolio: int) -> shapes.Standing | None:
        if (seat := self.seats.get(portfolio)) is None:
            return None
        worth = to_reais(self.worths[portfolio])
        gain = Decimal(round((self.growths[portfolio] - 1) * 1e6)).scaleb(-6)
        rank = self.ranks[portfolio]
        return shapes.Standing(rank, portfolio, seat.nickname, worth, gain, seat.late, seat.bot)

    def leaders(self, most: int | None = LEADERS) -> list[shapes.Standing]:
        return [each for number in list(self.ranks)[:most] if (each := self.of(number))]
