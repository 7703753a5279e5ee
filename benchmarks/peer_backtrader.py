"""backtrader on the same bars."""

from collections.abc import Sequence

import backtrader
import pandas

from apps.engine.history import History
from apps.engine.money import PRICE_SCALE
from benchmarks.harness import seconds


class MonthlyRebalance(backtrader.Strategy):
    month = 0

    def next(self) -> None:
        if (month := self.datas[0].datetime.date(0).month) != self.month:
            self.month = month
            for feed in self.datas:
                self.order_target_percent(feed, 0.95 / len(self.datas))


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
    cerebro.broker.setcash(1_000_000)
    cerebro.addstrategy(strategy)
    return cerebro


def days_per_second(histories: Sequence[History], strategy: type) -> float:
    """With its quickest feed, and without its default observers."""
    return len(histories[0].days) / seconds(cerebro_for(histories, strategy).run)
