"""A match as it stood on any of its days."""

from copy import copy
from datetime import date

import numpy as np

from apps.engine.money import PRICE_SCALE, to_price
from apps.games.ranking import Ranking
from apps.reports import books, present, shapes
from apps.reports.present import Reading

LATEST_TRADES = 5


class TimeTravel(Reading):
    def traded_symbols(self) -> list[str]:
        """The most traded first."""
        columns, counts = np.unique(self.debrief.trades["column"], return_counts=True)
        return [self._symbol(each) for each in columns[np.argsort(-counts, kind="stable")].tolist()]

    def moment(self, shown: date, symbol: str = "") -> shapes.Moment:
        game, curves = self.debrief.game, self.debrief.curves
        day = books.day_in(game, self.scene.translator.real_date(shown))
        day = min(max(day, 0), len(curves.worths) - 1)
        then = copy(self.match)
        then.worths, then.growths = curves.worths[day].tobytes(), curves.growths[day].tobytes()
        then.scores = self.debrief.scores[day]
        then.today = game.market.days[game.first_day + day]
        seats = [each for each in self.seats if self._opened(each.portfolio) <= day]
        trades = self._trades(symbol)
        trades = trades[trades["day"] <= day]
        latest = trades[np.lexsort((trades["order"], trades["day"]))[: -LATEST_TRADES - 1 : -1]]
        return shapes.Moment(
            self.scene.translator.date(then.today),
            Ranking(then, seats).leaders(None),
            [self._trade(*each) for each in latest.tolist()],
        )

    def tape(self, symbol: str = "") -> shapes.Tape:
        dates = present.dates(self.scene, np.arange(len(self.debrief.curves.worths)))
        trades, portfolios = self._trades(symbol), len(self.debrief.accounts)
        moves = 2 * trades["day"] + (trades["quantity"] < 0)
        moves, movers = np.divmod(np.unique(moves * portfolios + trades["portfolio"]), portfolios)
        moves, firsts, counts = np.unique(moves, return_index=True, return_counts=True)
        names = {each.portfolio: each.nickname for each in self.ranking.leaders(None)}
        marks = [
            shapes.Mark(dates[move // 2], "sell" if move % 2 else "buy", count, names[mover])
            for move, mover, count in np.stack([moves, movers[firsts], counts], 1).tolist()
        ]
        return shapes.Tape(symbol, dates, self._closes(symbol), marks)

    def _closes(self, symbol: str) -> list[float | None]:
        """A market with no index gets the average growth of the portfolios in its place."""
        game, growth = self.debrief.game, self.debrief.growth
        column = (
            self._column(symbol) if symbol else game.market.column.get(game.market.benchmark or "")
        )
        if column is None:
            growths = self.debrief.curves.growths
            closes = 100 * growths.sum(axis=1) / np.count_nonzero(growths, axis=1).clip(min=1)
        else:
            shares = growth.shares[:, column] / growth.shares[-1, column]
            closes = game.market.close[game.first_day : game.day + 1, column] * shares / PRICE_SCALE
        return [each or None for each in closes.round(4).tolist()]

    def _trades(self, symbol: str) -> books.Trades:
        trades = self.debrief.trades
        shown = np.isin(
            trades["portfolio"], [each.portfolio for each in self.seats if not each.removed]
        )
        return trades[shown & (trades["column"] == self._column(symbol)) if symbol else shown]

    def _trade(
        self, portfolio: int, day: int, column: int, quantity: int, _: int, price: int, order: int
    ) -> shapes.PastTrade:
        standing = self.ranking.of(portfolio)
        assert standing
        return shapes.PastTrade(
            present.dates(self.scene, np.array([day]))[0],
            standing.nickname,
            self._symbol(column),
            "buy" if quantity > 0 else "sell",
            abs(quantity),
            to_price(price),
            self.debrief.orders[order].reason,
        )

    def _opened(self, portfolio: int) -> int:
        return self.debrief.accounts[portfolio].period.opened

    def _column(self, shown: str) -> int:
        return self.debrief.game.market.column[self.scene.translator.identity(shown)]

    def _symbol(self, column: int) -> str:
        return self.scene.translator.symbol(self.debrief.game.market.assets[column].symbol)
