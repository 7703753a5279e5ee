"""A portfolio beside the CDI, the index and inflation, from its own first day and with its own
contributions."""

from functools import cached_property

import numpy as np

from apps.engine import statistics, yardsticks
from apps.engine.calendar import count_banking_days
from apps.engine.game import Game
from apps.engine.history import Integers
from apps.engine.records import Portfolio
from apps.engine.statistics import Floats, Summary
from apps.reports import books

YARDSTICKS = {
    "cdi": yardsticks.cdi_growth,
    "index": yardsticks.index_growth,
    "inflation": yardsticks.inflation_growth,
}


class Period:
    """The days that a portfolio played, which are the same for all that opened together."""

    def __init__(self, game: Game, opened: int, contributions: Integers) -> None:
        self.game, self.opened = game, opened
        self.payments = contributions[opened:].copy()
        self.payments[0] = game.setup.cash_cents

    @classmethod
    def of(cls, game: Game, portfolio: Portfolio, contributions: Integers) -> Period:
        return cls(game, books.day_in(game, portfolio.opened_on), contributions)

    @cached_property
    def growths(self) -> dict[str, Floats]:
        """Of the yardsticks that the market has. Inflation ends some weeks before the others."""
        game = self.game
        days = game.first_day + self.opened, game.day
        found = {name: grow(game.market, *days) for name, grow in YARDSTICKS.items()}
        return {name: growth for name, growth in found.items() if growth is not None}

    def invested_in(self, growth: Floats) -> Floats:
        """The centavos that each day would have held, with each payment put in as it came."""
        return growth * np.cumsum(self.payments[: len(growth)] / growth)

    def summarise(self, growths: Floats) -> Summary:
        first = self.game.market.days[self.game.first_day + self.opened]
        days = count_banking_days(first, self.game.today)
        return statistics.summarise(growths, days, self.growths.get("cdi"))
