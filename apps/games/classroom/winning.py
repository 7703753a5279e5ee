"""The score by which a match is ranked, when that is not its return.

Each is a running sum over the days' closes, so a day costs the same however old the match is.
"""

from copy import deepcopy

import numpy as np

from apps.engine.game import Game
from apps.engine.money import to_cents
from apps.engine.records import Changes, DayClose
from apps.engine.statistics import DAYS_A_YEAR, FEWEST_RETURNS, Floats, daily_returns
from apps.engine.yardsticks import cdi_growth
from apps.games import store
from apps.games.classroom.options import Winning
from apps.games.hooks import DayHook, day_hook
from apps.games.running import RunningMatch

# Without it a deposit just above the CDI, which never swings, would beat every portfolio.
LEAST_RISK = 0.05


def grown(values: Floats, size: int, fill: float = 0) -> Floats:
    """For the portfolios that opened since."""
    return np.append(values, np.full(size - len(values), fill)) if size > len(values) else values


class RiskAdjusted:
    """The Sharpe ratio, with a floor under the risk and under the number of days."""

    def __init__(self) -> None:
        self.last = self.days = self.sums = self.squares = np.zeros(0)

    def add(self, close: DayClose, day: int, riskless: float) -> None:
        growths, known = np.frombuffer(close.growths), len(self.last)
        excess = daily_returns(np.stack([self.last, growths[:known]]))[0] - riskless
        self.days = grown(self.days + 1, len(growths))
        self.sums = grown(self.sums + excess, len(growths))
        self.squares = grown(self.squares + excess**2, len(growths))
        self.last = grown(growths[:known], len(growths), 1)  # A first day counts in the next.

    def scores(self) -> Floats:
        deviations = (self.squares - self.sums**2 / self.days.clip(min=1)).clip(min=0)
        risk = np.sqrt(deviations / (self.days - 1).clip(min=1) * DAYS_A_YEAR)
        return self.sums / self.days.clip(min=FEWEST_RETURNS) * DAYS_A_YEAR / risk.clip(LEAST_RISK)


class Goal:
    """Under 1, the part of the goal that is there. Over 1 once reached: the sooner, the more."""

    def __init__(self, goal_cents: int) -> None:
        self.goal_cents = goal_cents
        self.reached = self.progress = np.zeros(0)

    def add(self, close: DayClose, day: int, riskless: float) -> None:
        worths = np.frombuffer(close.worths, np.int64)
        reached = np.where(worths >= self.goal_cents, 1 + 1 / (day + 1), 0)
        self.reached = np.maximum(grown(self.reached, len(worths)), reached)
        self.progress = worths / self.goal_cents

    def scores(self) -> Floats:
        return np.where(self.reached, self.reached, self.progress)


def new_tally(winning: Winning) -> RiskAdjusted | Goal | None:
    if winning.by == "goal":
        return Goal(to_cents(winning.goal))
    return RiskAdjusted() if winning.by == "risk_adjusted" else None


def scores_by_day(winning: Winning, game: Game, closes: list[DayClose]) -> list[bytes]:
    """What `Match.scores` was at each close of a match."""
    if (tally := new_tally(winning)) is None:
        return [b""] * len(closes)
    riskless, scores = daily_cdi(game), []
    for day, close in enumerate(closes):
        tally.add(close, day, riskless[day])
        scores.append(tally.scores().tobytes())
    return scores


@day_hook
class Scorer(DayHook):
    def __init__(self, match: RunningMatch) -> None:
        super().__init__(match)
        self.tally = new_tally(Winning.of(match.row))
        if self.tally and not match.row.has_ended:
            self.riskless = daily_cdi(match.game)
            for close in store.closes(match.row)[:-1]:
                self.add(self.tally, close)

    def add(self, tally: RiskAdjusted | Goal, close: DayClose) -> None:
        game = self.match.game
        day = game.market.day_of(close.date) - game.first_day
        tally.add(close, day, self.riskless[day])

    def before_commit(self, changes: Changes) -> None:
        if not self.tally or not (changes.closes or changes.portfolios):
            return
        for close in changes.closes:
            self.add(self.tally, close)
        row, with_today = self.match.row, deepcopy(self.tally)
        if not row.has_ended:
            self.add(with_today, self.match.game.standings())
        row.scores = with_today.scores().tobytes()
        self.match.write(lambda: row.save(update_fields=["scores"]))


def daily_cdi(game: Game) -> list[float]:
    """Earned on the way to each day of the match."""
    growth = cdi_growth(game.market, game.first_day, game.last_day)
    if growth is None:
        return [0.0] * (game.last_day - game.first_day + 1)
    return [0.0, *daily_returns(growth).tolist()]
