"""What each order gained or lost, in hindsight, with payouts and costs.

One that opens a position is followed until those shares leave, first in, first out. One that
closes a position is compared with having waited three months.
"""

from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass

from apps.engine.game import Game
from apps.engine.money import MICROS_PER_CENT
from apps.engine.records import Order, Origin
from apps.engine.yardsticks import HolderGrowth
from apps.reports.books import Trades

WAIT_DAYS = 63
SHOWN = 3
DUST = 1e-9
FORCED = (Origin.DEBT, Origin.MARGIN)


@dataclass(slots=True)
class Decision:
    order: Order
    day: int
    until: int
    effect_cents: float
    closing: bool = False


@dataclass(slots=True)
class Lot:
    """Counted in shares of the match's first day, so that splits do not matter."""

    decision: Decision
    units: float  # Negative: sold short.
    stake_cents: float  # A unit's worth on a day is this times that day's total growth.


class Judge:
    def __init__(self, game: Game, growth: HolderGrowth, orders: Mapping[int, Order]) -> None:
        self.closes = game.market.close[game.first_day : game.day + 1]
        self.growth, self.orders, self.last = growth, orders, len(self.closes) - 1

    def best_and_worst(self, trades: Trades) -> tuple[list[Decision], list[Decision]]:
        chosen = (each for each in self.judge(trades) if each.order.origin not in FORCED)
        ranked = sorted(chosen, key=lambda each: each.effect_cents)
        best = [each for each in reversed(ranked[-SHOWN:]) if each.effect_cents >= 1]
        return best, [each for each in ranked[:SHOWN] if each.effect_cents <= -1]

    def judge(self, trades: Trades) -> list[Decision]:
        decisions: dict[int, Decision] = {}
        lots: dict[int, deque[Lot]] = defaultdict(deque)
        for _, day, column, quantity, amount, price, number in trades.tolist():
            if number not in decisions:
                order = self.orders[number]
                decisions[number] = Decision(order, day, day, -order.fee_cents)
            decisions[number].effect_cents += amount
            self._book(decisions[number], lots[column], day, column, quantity, price)
        for column, still_held in lots.items():
            for lot in still_held:
                self._settle(lot, lot.units, self.last, self.growth.total.item(self.last, column))
        return list(decisions.values())

    def _book(
        self, decision: Decision, lots: deque[Lot], day: int, column: int, quantity: int, price: int
    ) -> None:
        close, total = self.closes.item(day, column), self.growth.total.item(day, column)
        shares = self.growth.shares.item(day, column)
        new = Lot(decision, quantity / shares, shares * close / MICROS_PER_CENT / total)
        later = min(day + WAIT_DAYS, self.last)
        while lots and lots[0].units * new.units < 0 and abs(new.units) > DUST:
            closed = min(lots[0].units, -new.units, key=abs)
            self._settle(lots[0], closed, day, total * price / close)
            self._settle(new, -closed, later, self.growth.total.item(later, column))
            decision.closing = True
            if abs(lots[0].units) <= DUST:
                lots.popleft()
        if abs(new.units) > DUST:
            lots.append(new)

    @staticmethod
    def _settle(lot: Lot, units: float, day: int, growth: float) -> None:
        lot.decision.effect_cents += units * lot.stake_cents * growth
        lot.decision.until = max(lot.decision.until, day)
        lot.units -= units
