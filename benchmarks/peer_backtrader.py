"""backtrader on the same bars."""

from collections.abc import Sequence
from datetime import date

import backtrader
import pandas

from apps.engine.history import History
from apps.engine.money import PRICE_SCALE
from benchmarks.harness import seconds

CASH = 1_000_000


class MonthlyRebalance(backtrader.Strategy):
    month = 0

    def next(self) -> None:
        if (month := self.datas[0].datetime.date(0).month) != self.month:
            self.month = month
            for feed in self.datas:
                self.order_target_percent(feed, 0.95 / len(self.datas))


class AverageCross(backtrader.Strategy):
    """The rule of the built-in `ma_cross`."""

    def __init__(self) -> None:
        average = backtrader.indicators.SMA
        self.lines_of = [(f, average(f, period=20), average(f, period=50)) for f in self.datas]

    def next(self) -> None:
        cash, part = self.broker.getcash(), self.broker.getvalue() / len(self.datas)
        for feed, fast, slow in self.lines_of:
            if self.getposition(feed).size and round(fast[0], 9) < round(slow[0], 9):
                self.close(feed)
        for feed, fast, slow in self.lines_of:
            amount = min(cash, part)
            is_wanted = not self.getposition(feed).size and round(fast[0], 9) > round(slow[0], 9)
            if is_wanted and amount > 1.01 * feed.close[0]:
                self.buy(feed, size=int(amount / feed.close[0]))
                cash -= amount


class Breakout(backtrader.Strategy):
    """Buys a close above the 55 before it, and sells one below the 20 before it."""

    def __init__(self) -> None:
        highest, lowest = backtrader.indicators.Highest, backtrader.indicators.Lowest
        self.lines_of = [(f, highest(f, period=55), lowest(f, period=20)) for f in self.datas]

    def next(self) -> None:
        for feed, high, low in self.lines_of:
            held = self.getposition(feed).size
            if held and feed.close[0] < low[-1]:
                self.close(feed)
            elif not held and feed.close[0] > high[-1]:
                self.buy(feed, size=int(CASH / 200 / feed.close[0]))


class DipBuyer(backtrader.Strategy):
    """Bids for a day under the close of what is weak within a rise, and sells when it recovers."""

    def __init__(self) -> None:
        rsi, ema = backtrader.indicators.RSI_Safe, backtrader.indicators.EMA
        self.lines_of = [(f, rsi(f, period=14), ema(f, period=100)) for f in self.datas]
        self.bids: list[backtrader.Order] = []

    def next(self) -> None:
        while self.bids:
            self.cancel(self.bids.pop())
        for feed, strength, trend in self.lines_of:
            held, close = self.getposition(feed).size, feed.close[0]
            if held and strength[0] > 55:
                self.close(feed)
            elif not held and strength[0] < 45 and close > trend[0]:
                limit = {"price": round(0.995 * close, 2), "exectype": backtrader.Order.Limit}
                self.bids.append(self.buy(feed, size=int(5000 / close), **limit))


def cerebro_for(histories: Sequence[History], strategy: type) -> backtrader.Cerebro:
    cerebro = backtrader.Cerebro(stdstats=False)
    for history in histories:
        names = ("open", "high", "low", "close")
        columns = {name: getattr(history, name) / PRICE_SCALE for name in names}
        frame = pandas.DataFrame(
            columns | {"volume": history.volume}, pandas.to_datetime(history.days)
        )
        cerebro.adddata(
            backtrader.feeds.PandasDirectData(dataname=frame, openinterest=-1), history.asset.symbol
        )
    cerebro.broker.setcash(CASH)
    cerebro.addstrategy(strategy)
    return cerebro


def trades(histories: Sequence[History], strategy: type) -> list[tuple[date, str, str, int, int]]:
    """Filled at the close at which they were ordered, as Pregão fills them."""
    cerebro = cerebro_for(histories, strategy)
    cerebro.broker.set_coc(True)
    cerebro.run()
    filled = [order for order in cerebro.broker.orders if order.status == order.Completed]
    return [
        (
            backtrader.num2date(order.created.dt).date(),
            order.data._name,
            "buy" if order.isbuy() else "sell",
            abs(order.executed.size),
            round(order.executed.price * PRICE_SCALE),
        )
        for order in filled
    ]


def days_per_second(histories: Sequence[History], strategy: type) -> float:
    """With its quickest feed, and without its default observers."""
    return len(histories[0].days) / seconds(cerebro_for(histories, strategy).run)
