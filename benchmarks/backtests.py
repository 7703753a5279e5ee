"""Four strategies on 100 assets × 2,500 days, as a host's backtest and in backtrader.

Ours is timed from the request to the stored match and its report: the sandbox, fees, taxes and
dividends included. backtrader has none of those, and its quickest feed. Nothing was tuned to the
dip buyer. The breakout is played twice: on declared series, as backtrader's is, and by hand, with
`min` and `max` over each symbol's history.
"""

from collections.abc import Iterator

from apps.accounts import hosts
from apps.flows.bots import backtests, planning
from apps.flows.bots.script import source_of
from apps.flows.bots.serializers import NewBacktest
from apps.flows.bots.workshop import Workshop
from apps.games.api.base import checked
from apps.realtime.runtime import runtime
from benchmarks import peer_backtrader
from benchmarks.harness import Figure, seconds
from benchmarks.markets import random_histories, store_market

ASSETS, DAYS = 100, 2500

REBALANCE = """
def on_day(day):
    if day.new_month:
        rebalance({symbol: 0.95 / len(day.symbols) for symbol in day.symbols})
"""
BREAKOUT = """
closes = history(56)

def on_day(day):
    for symbol in day.symbols:
        past, held = closes[symbol], day.positions.get(symbol)
        if held and past[-1] < min(past[-21:-1]):
            sell(symbol, held)
        elif not held and past[-1] > max(past[:-1]):
            buy(symbol, int(5000 / past[-1]))
"""
BREAKOUT_ON_SERIES = """
high, low = highest(56), lowest(21)

def on_day(day):
    for symbol in day.symbols:
        held, close = day.positions.get(symbol), day.close[symbol]
        if held and close <= low[symbol]:
            sell(symbol, held)
        elif not held and close >= high[symbol]:
            buy(symbol, int(5000 / close))
"""
DIP_BUYER = """
strength, trend = rsi(14), ema(100)

def on_day(day):
    for order in day.orders:
        cancel(order["id"])
    for symbol in day.symbols:
        held, close = day.positions.get(symbol), day.close[symbol]
        if held and strength[symbol] > 55:
            sell(symbol, held)
        elif not held and strength[symbol] < 45 and close > trend[symbol]:
            buy(symbol, int(5000 / close), limit=round(0.995 * close, 2))
"""
STRATEGIES = {
    "Monthly rebalance": (REBALANCE, peer_backtrader.MonthlyRebalance),
    "20/50 average cross": (source_of("ma_cross"), peer_backtrader.AverageCross),
    "55/20 breakout": (BREAKOUT_ON_SERIES, peer_backtrader.Breakout),
    "The breakout by hand": (BREAKOUT, peer_backtrader.Breakout),
    "Dip buyer with limit orders": (DIP_BUYER, peer_backtrader.DipBuyer),
}


def backtest(code: str) -> None:
    given = checked(NewBacktest, {"code": code, "market": "wide", "cash": peer_backtrader.CASH})
    row = planning.begin(Workshop(hosts.find_or_create("owner").pk), given)
    backtests.play(row.pk)
    row.refresh_from_db()
    assert row.status == "done", row.report[:1000]
    assert row.match.orders.count() > 1000


def run() -> Iterator[Figure]:
    histories = random_histories(ASSETS, DAYS)
    store_market("wide", histories)
    with runtime.in_background([]):
        for name, (code, strategy) in STRATEGIES.items():
            ours = DAYS / seconds(lambda code=code: backtest(code))  # type: ignore[misc]
            theirs = peer_backtrader.days_per_second(histories, strategy)
            yield Figure(f"{name}: backtest", ours, "days/s")
            yield Figure(f"{name}: backtrader", theirs, "days/s")
            yield Figure(f"{name}: against backtrader", ours / theirs, "×", at_least=3)
