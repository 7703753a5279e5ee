"""All that is worked out about a match, for every portfolio at once. It holds true symbols and
dates, and no names: apps/reports/present.py decides what a reader sees."""

import threading
import time
from collections import OrderedDict
from dataclasses import dataclass

from apps.engine.game import Game
from apps.engine.records import Portfolio
from apps.engine.statistics import Summary
from apps.engine.yardsticks import HolderGrowth
from apps.games import store
from apps.games.classroom.options import Winning
from apps.games.classroom.winning import scores_by_day
from apps.games.database import consistent_read
from apps.games.models import Match
from apps.reports import accounting, books, habits, holding
from apps.reports.accounting import COSTS, Part
from apps.reports.comparisons import Period
from apps.reports.decisions import Judge
from apps.reports.luck import RandomPortfolios

KEPT = 4


@dataclass(frozen=True, slots=True)
class Account:
    """One portfolio's debrief."""

    portfolio: Portfolio
    period: Period
    random: RandomPortfolios
    worth_cents: int
    parts: dict[Part, int]
    summary: Summary
    percentile: float | None
    alternatives: dict[str, int]  # The net worth that each would have ended with.
    conduct: habits.Conduct
    habits: list[str]
    achievements: list[str]


class Debrief:
    """Threads share it, so nothing changes once it is made."""

    def __init__(self, match_id: int) -> None:
        self.began = time.monotonic()
        with consistent_read():
            self.match = match = Match.objects.get(pk=match_id)
            self.game: Game = store.load_game(match)
            game = self.game
            closes = store.closes(match)
            self.trades = books.trades(game, match)
            self.orders = books.orders(match)
            totals = books.totals(match.entries.all())
            # The first portfolio is the oldest, so it missed no contribution.
            contributions = books.contributions(game, match.entries.filter(portfolio=0))
            self.first_invested = holding.first_investments(totals)
            commands = holding.kept_commands(match, game, self.first_invested)
        self.curves = books.curves(closes, len(game.portfolios))
        self.scores = scores_by_day(Winning.of(match), game, closes)
        self.if_held = holding.worths_if_held(game, commands, self.orders, match.has_ended)
        columns = range(len(game.market.assets))
        self.growth = HolderGrowth(game.market, columns, game.first_day, game.day)
        self.judge = Judge(game, self.growth, self.orders)
        observer, portfolios = habits.Observer(game, self.growth, self.orders), game.portfolios
        one_of_each_day = {each.opened_on: each for each in portfolios.values()}
        randoms = {
            day: RandomPortfolios(Period.of(game, each, contributions), self.growth.total)
            for day, each in one_of_each_day.items()
        }
        self.accounts = [
            self._account(each, totals[number], randoms[each.opened_on], observer)
            for number, each in portfolios.items()
        ]

    def _account(
        self,
        portfolio: Portfolio,
        totals: list[books.Total],
        random: RandomPortfolios,
        observer: habits.Observer,
    ) -> Account:
        number, period = portfolio.number, random.period
        worths, worth = self.curves.worths[:, number], self.game.worth_cents(portfolio)
        parts = accounting.parts_of(self.game, portfolio, totals)
        summary = period.summarise(self.curves.growths[period.opened :, number])
        conduct = observer.conduct(books.trades_of(self.trades, number), worths, period.opened)
        alternatives = self._alternatives(number, random)
        average = habits.average_worth(worths[period.opened :])
        earned = habits.achievements(
            conduct,
            drawdown=summary.drawdown or 0,
            cost_share=-sum(parts[each] for each in COSTS) / average,
            earned_interest=parts[Part.INTEREST] > 0,
            beat_cdi=worth > alternatives.get("cdi", worth),
        )
        seen = habits.habits(conduct, number in self.first_invested)
        about = (worth, parts, summary, random.percentile(worth), alternatives, conduct)
        return Account(portfolio, period, random, *about, seen, earned)

    def _alternatives(self, number: int, random: RandomPortfolios) -> dict[str, int]:
        found, period = {}, random.period
        if number in self.first_invested:
            found["held"] = int(self.if_held[-1, number])
        for name in ("cdi", "index"):
            if name in period.growths:
                found[name] = round(period.invested_in(period.growths[name])[-1])
        if random.final is not None:
            found["random"] = round(random.final[len(random.final) // 2])
        return found


def version_of(match: Match) -> tuple[object, ...]:
    return match.today, match.counters_json, match.has_ended, match.data_revision


class Shelf:
    """The latest debrief of the few matches that were last asked for."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.debriefs: OrderedDict[str, Debrief] = OrderedDict()

    def find(self, match: Match, asked_at: float) -> Debrief | None:
        """One that began after the question serves too, so a running match is not worked out
        again for each reader in the queue."""
        with self.lock:
            debrief = self.debriefs.get(match.code)
            if debrief is None:
                return None
            self.debriefs.move_to_end(match.code)
        fresh = debrief.began > asked_at or version_of(debrief.match) == version_of(match)
        return debrief if fresh else None

    def make(self, match: Match, asked_at: float) -> Debrief:
        debrief = self.find(match, asked_at) or Debrief(match.pk)
        with self.lock:
            self.debriefs[match.code] = debrief
            if len(self.debriefs) > KEPT:
                self.debriefs.popitem(last=False)
        return debrief


shelf = Shelf()
