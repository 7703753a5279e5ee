"""100 players and 100 assets, with the clock uncapped, in the worker's own loop. Each player has
10 positions, 2 resting orders and 2 deposits, renewed as they mature, and gets contributions and
dividends; ten orders fill each day. Costs and taxes are on. Every day is stored, and frames with
all 100 seats' parts are made and sent to the hub. Timing runs from the commit that seats the
players to the end. backtrader rebalances one portfolio of the same assets monthly.

Age is measured on twenty years, as the median of three matches, without the ending. The first
deposits all start on one day and share their arithmetic, so years 1 to 5 are lighter work. They
are compared only in a match without deposits."""

import time
import uuid
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from statistics import median

from apps.accounts import hosts
from apps.engine.commands import Invest, PlaceOrders
from apps.engine.records import Changes, OrderType, Side, Ticket
from apps.games.api.serializers import NewMatch
from apps.games.hooks import DayHook
from apps.games.simulation import SeatPlayers, play_through
from apps.market.models import Market
from apps.realtime.inbox import inbox
from apps.realtime.presence import presence
from apps.realtime.runtime import runtime
from benchmarks import peer_backtrader
from benchmarks.harness import Figure
from benchmarks.markets import random_histories, store_market
from benchmarks.room import period_of

DAYS, FILLS_A_DAY = 2500, 10
LOCKED = ("cdb-cdi-3y", "cdb-prefixed-3y", "cdb-ipca-3y", "lca-cdi-2y", "poupanca")
committed_at: dict[int, float] = {}  # By day.


class Traders(DayHook):
    deposits = 2

    def on_start(self) -> None:
        for number in self.match.game.portfolios:
            held = [Ticket(self.symbol(number, each), Side.BUY, 200) for each in range(10)]
            resting = [
                Ticket(self.symbol(number, 0), Side.BUY, 100, OrderType.LIMIT, limit_micros=10_000),
                Ticket(
                    self.symbol(number, 1), Side.SELL, 100, OrderType.LIMIT, limit_micros=10**11
                ),
            ]
            self.match.apply(PlaceOrders(number, [*held, *resting]))
            for offer in ("cdb-daily-large", LOCKED[number % len(LOCKED)])[: self.deposits]:
                self.match.apply(Invest(number, offer, 10_000_00 + number))

    def after_day(self) -> None:
        game = self.match.game
        for turn in range(game.day * FILLS_A_DAY, (game.day + 1) * FILLS_A_DAY):
            lap, number = divmod(turn, len(game.portfolios))
            if len(game.portfolios[number].deposits) < self.deposits:  # One has matured.
                self.match.apply(Invest(number, LOCKED[turn % len(LOCKED)], 10_000_00 + turn))
            symbol = self.symbol(number, lap % 10)
            side = Side.SELL if game.held(game.portfolios[number], symbol) > 200 else Side.BUY
            self.match.apply(PlaceOrders(number, [Ticket(symbol, side, 10)]))

    def hold_s(self) -> float:
        return 0 if committed_at else 0.001  # The first day values every deposit, and is timed.

    def before_commit(self, changes: Changes) -> None:
        day = self.match.game.day
        self.match.after_commit(lambda: committed_at.update({day: time.perf_counter()}))

    def symbol(self, portfolio: int, slot: int) -> str:
        assets = self.match.game.market.assets
        return assets[(portfolio + 7 * slot) % len(assets)].symbol


class OnlyTraders(Traders):
    deposits = 0


class PacedTraders(Traders):
    def after_day(self) -> None:
        super().after_day()
        if self.match.target_day:
            self.match.run_at(100)


def days_per_second(market: Market, players: int, traders: type[Traders] = Traders) -> float:
    fields = {"name": "Benchmark", "cash": "1000000", "monthly_contribution": "1000"}
    match = NewMatch(data=fields | period_of(market)).create_for(hosts.find_or_create(hosts.OWNER))
    presence.add(match.topic, [f"mine:{number}" for number in range(min(players, 100))])
    runtime.pool.submit(inbox.join, match.topic).result()
    committed_at.clear()
    play_through(match, [SeatPlayers(players)], [traders])
    match.refresh_from_db()
    assert match.end_reason == "completed"
    return speed(min(committed_at), max(committed_at))


def speed(first: int, last: int) -> float:
    return (last - first) / (committed_at[last] - committed_at[first])


def ageing(market: Market, traders: type[Traders], earlier_quarter: int) -> float:
    """The cost of a day in a match's last quarter, against an earlier one."""
    ratios = []
    for _ in range(3):
        days_per_second(market, 100, traders)
        days = sorted(committed_at)[:-1]
        edges = [min(days, key=lambda day: abs(4 * day - at * days[-1])) for at in range(5)]
        speeds = [speed(*each) for each in pairwise(edges)]
        ratios.append(speeds[earlier_quarter] / speeds[-1])
    return median(ratios)


def crowded(days: int, paid_after: int, traders: type[Traders]) -> float:
    histories = random_histories(100, days, paid_after=paid_after)
    return days_per_second(store_market(uuid.uuid4().hex, histories), 5000, traders)


def run() -> Iterator[Figure]:
    histories = random_histories(100, DAYS)
    theirs = peer_backtrader.days_per_second(histories, peer_backtrader.MonthlyRebalance)
    yield Figure("backtrader, one portfolio rebalanced monthly", theirs, "days/s")
    with runtime.in_background([]):
        ours = days_per_second(store_market("wide", histories), 100)
        yield Figure("100 players × 100 assets", ours, "days/s", at_least=1000)
        yield Figure("That match, against backtrader", ours / theirs, "×", at_least=3)
        long = store_market("long", random_histories(100, 4950, first=date(2006, 1, 2)))
        yield Figure("A day's cost in years 16–20, against 6–10", ageing(long, Traders, 1), "×")
        yield Figure("Without deposits, against years 1–5", ageing(long, OnlyTraders, 0), "×")
        for what, days, paid_after in (
            ("One match of 5,000 seats, over two years", 500, 0),
            ("The same over ten years", DAYS, 0),
            ("Two years, with dividends paid 30 days late", 500, 30),
            ("Ten years, with dividends paid 30 days late", DAYS, 30),
        ):
            yield Figure(what, crowded(days, paid_after, Traders), "days/s", at_least=100)
        paced = crowded(DAYS, 30, PacedTraders)
        yield Figure("That last match, with its clock set to 100", paced, "days/s")
