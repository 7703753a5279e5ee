"""How a player behaved, measured; and the habits and achievements that follow from it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from apps.engine.game import Game
from apps.engine.history import AssetKind, Integers
from apps.engine.money import MICROS_PER_CENT
from apps.engine.records import Order, OrderType, Origin
from apps.engine.statistics import DAYS_A_YEAR, Floats
from apps.engine.yardsticks import HolderGrowth
from apps.reports.books import Trades
from apps.reports.decisions import WAIT_DAYS

CHOSEN = (Origin.PLAYER, Origin.REBALANCE)  # The orders that a player sent.
LOOKBACK_DAYS = 10
PANIC_FALL, CHASE_RISE = -0.10, 0.15
HABIT_SHARE = 0.25  # Of the money that was sold, or bought.
HABIT_WEIGHT = 0.10  # Of the average net worth: one small trade is no habit.
OVERTRADING_TURNOVER, OVERTRADING_ORDERS = 4, 10
CONCENTRATED, DIVERSIFIED = 0.40, 0.25
SAMPLED_DAYS = 48
IN_THE_MARKET = 0.01  # Of net worth: a share left over is no position.
DEEP_FALL = -0.10
THRIFTY = 0.002
REASONED, FEWEST_REASONS = 0.8, 3


@dataclass(frozen=True, slots=True)
class Impulse:
    """Trades that followed a sharp move of the price."""

    count: int = 0
    share: float = 0
    regretted: int = 0  # The price had turned back three months later.
    weight: float = 0

    @property
    def is_habit(self) -> bool:
        return self.share >= HABIT_SHARE and self.weight >= HABIT_WEIGHT


@dataclass(frozen=True, slots=True)
class Conduct:
    orders: int = 0
    reasons: int = 0
    turnover: float = 0  # Sales in a year, over the average net worth.
    panic: Impulse = Impulse()
    chase: Impulse = Impulse()
    # Shares of net worth: in listed assets on a typical day, and in the largest but for ETFs on a
    # typical day of those with any.
    exposure: float = 0
    largest_share: float = 0
    largest_symbol: str = ""


class Observer:
    def __init__(self, game: Game, growth: HolderGrowth, orders: Mapping[int, Order]) -> None:
        self.assets, self.growth, self.orders = game.market.assets, growth, orders
        closes = game.market.close[game.first_day : game.day + 1]
        self.unit_cents = closes * growth.shares * growth.alive / MICROS_PER_CENT
        self.is_single = np.array([each.kind is not AssetKind.ETF for each in self.assets])

    def conduct(self, trades: Trades, worths: Integers, opened: int) -> Conduct:
        if not len(trades):
            return Conduct()
        numbers, places = np.unique(trades["order"], return_inverse=True)
        orders = [self.orders[each] for each in numbers.tolist()]
        planned = np.array([_was_planned(order) for order in orders])[places]
        chosen = [order for order in orders if order.origin in CHOSEN]
        before, after = self._moves(trades)
        sold, amounts = trades["quantity"] < 0, np.abs(trades["amount"])
        years = max(len(worths) - opened, WAIT_DAYS) / DAYS_A_YEAR
        average = average_worth(worths[opened:])
        return Conduct(
            len(chosen),
            sum(bool(order.reason) for order in chosen),
            float(amounts[sold].sum() / average / years),
            _impulse(trades, sold, ~planned & (before <= PANIC_FALL), after > 0, average),
            _impulse(trades, ~sold, ~planned & (before >= CHASE_RISE), after < 0, average),
            *self._concentration(trades, worths),
        )

    def _moves(self, trades: Trades) -> tuple[Floats, Floats]:
        total, day, column = self.growth.total, trades["day"], trades["column"]
        earlier = total[(day - LOOKBACK_DAYS).clip(min=0), column]
        later = total[(day + WAIT_DAYS).clip(max=len(total) - 1), column]
        return total[day, column] / earlier - 1, later / total[day, column] - 1

    def _concentration(self, trades: Trades, worths: Integers) -> tuple[float, float, str]:
        days = np.linspace(trades["day"][0], len(worths) - 1, SAMPLED_DAYS).round().astype(int)
        columns, places = np.unique(trades["column"], return_inverse=True)
        units = np.zeros((len(days), len(columns)))
        bought = trades["quantity"] / self.growth.shares[trades["day"], trades["column"]]
        np.add.at(units, (np.searchsorted(days, trades["day"]), places), bought)
        values = np.abs(units.cumsum(axis=0)) * self.unit_cents[np.ix_(days, columns)]
        shares = values / worths[days, None].clip(min=1)
        singles = shares * self.is_single[columns]
        exposures = shares.sum(axis=1)
        # A bet that ruined its player early was no less concentrated for the days after it.
        singles = singles[(exposures >= IN_THE_MARKET) & (worths[days] > 0)]
        if not len(singles):
            return float(np.median(exposures)), 0, ""
        largest = self.assets[columns[singles.sum(axis=0).argmax()]].symbol
        return float(np.median(exposures)), float(np.median(singles.max(axis=1))), largest


def average_worth(worths: Integers) -> float:
    """To divide by. A day in debt counts as nothing."""
    return max(1.0, float(worths.clip(min=0).mean()))


def _was_planned(order: Order) -> bool:
    """A price or a rule that was set beforehand is no impulse."""
    waited = order.type is not OrderType.MARKET and order.closed_on != order.placed_on
    return waited or order.origin is not Origin.PLAYER


def _impulse(
    trades: Trades, side: np.ndarray, hasty: np.ndarray, turned: np.ndarray, worth: float
) -> Impulse:
    hasty = hasty & side
    if not hasty.any():
        return Impulse()
    cents, whole = (abs(int(trades["amount"][each].sum())) for each in (hasty, side))
    count, regretted = (
        len(set(trades["order"][each].tolist())) for each in (hasty, hasty & turned)
    )
    return Impulse(count, cents / (whole or 1), regretted, cents / worth)


def habits(conduct: Conduct, invested: bool) -> list[str]:
    found = {
        "never_invested": not invested,
        "panic": conduct.panic.is_habit,
        "chasing": conduct.chase.is_habit,
        "overtrading": conduct.turnover >= OVERTRADING_TURNOVER
        and conduct.orders >= OVERTRADING_ORDERS,
        "concentration": conduct.largest_share >= CONCENTRATED,
    }
    return [name for name, is_so in found.items() if is_so]


def achievements(
    conduct: Conduct, *, drawdown: float, cost_share: float, earned_interest: bool, beat_cdi: bool
) -> list[str]:
    in_the_market = conduct.exposure >= DIVERSIFIED
    found = {
        "diversified": in_the_market and conduct.largest_share <= DIVERSIFIED * conduct.exposure,
        "steady": in_the_market and drawdown <= DEEP_FALL and not conduct.panic.count,
        "patient": in_the_market and conduct.turnover <= 1 and cost_share <= THRIFTY,
        "reasoned": conduct.reasons >= max(FEWEST_REASONS, REASONED * conduct.orders),
        "saver": earned_interest,
        "beat_cdi": beat_cdi,
    }
    return [name for name, is_so in found.items() if is_so]
