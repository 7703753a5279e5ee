"""What crosses into the sandbox of the market: each day's values, and names when they change."""

from typing import Any, NamedTuple

import numpy as np

from apps.engine.history import PAYOUTS, AssetKind
from apps.engine.market import MarketData
from apps.flows.bots.needs import Need, Series
from apps.games.translator import Translator

# Blocks start at fixed rows, so a bot that restarts computes the same bits.
BLOCK_DAYS = 256
INDEX_FUND = "BOVA11"


class Ration(NamedTuple):
    facts: dict[str, Any]  # Attributes of the script's `day`.
    rows: list[list[float]]  # For each need.
    keys: list[list[str]] | None = None  # The rows' symbols.
    windows: dict[int, list[list[float]]] | None = None  # Whole histories, by need.


class Feed:
    def __init__(self, market: MarketData, needs: list[Need], buyable: frozenset[str]) -> None:
        self.market, self.needs, self.buyable = market, needs, buyable
        self.series = Series(market, needs)
        self.rows = slice(0, 0)
        self.day = -2
        self.columns: list[Any] = []
        self.reshaping_days = {
            day
            for day, actions in market.actions.items()
            if any(action.kind not in PAYOUTS for _, action in actions)
        }

    def ration(self, day: int, translator: Translator) -> Ration:
        while day >= self.rows.stop:
            self._next_block()
        row, follows, self.day = day - self.rows.start, day == self.day + 1, day
        if follows and row and self.same_symbols[row - 1] and day not in self.reshaping_days:
            return Ration({}, self._values(row))
        return self._whole(row, translator)

    def _next_block(self) -> None:
        self.rows = slice(self.rows.stop, self.rows.stop + BLOCK_DAYS)
        self.block = self.series.block(self.rows)
        days = np.arange(len(self.market.days))[self.rows, None]
        self.known = np.isfinite(np.stack(self.block)) & (days < self.market.delisted_on)
        self.same_symbols = (self.known[:, 1:] == self.known[:, :-1]).all(axis=(0, 2)).tolist()

    def _values(self, row: int) -> list[list[float]]:
        pairs = zip(self.block, self.columns, strict=True)
        return [values[row][columns].tolist() for values, columns in pairs]

    def _whole(self, row: int, translator: Translator) -> Ration:
        known, names = self.known[:, row], [translator.symbol(a.symbol) for a in self.market.assets]
        # The engine's order is of true names, some of which still lie in the future.
        order = np.array(sorted(range(len(names)), key=names.__getitem__), np.intp)
        self.columns = [order[each[order]] for each in known]
        windows = {
            index: self.series.window(need, self.day)[:, self.columns[index]].T.tolist()
            for index, need in enumerate(self.needs)
            if need.kind == "history"
        }
        keys = [[names[column] for column in columns] for columns in self.columns]
        facts = self._about_the_symbols(names, order[known.all(axis=0)[order]].tolist())
        return Ration(facts, self._values(row), keys, windows)

    def _about_the_symbols(self, names: list[str], ready: list[int]) -> dict[str, Any]:
        assets = self.market.assets
        listed = [(assets[column], names[column]) for column in self.columns[0]]
        funds = {
            asset.symbol: name
            for asset, name in listed
            if asset.kind is AssetKind.ETF and asset.symbol in self.buyable
        }
        return {
            "symbols": [names[column] for column in ready if assets[column].symbol in self.buyable],
            "kind": {name: str(asset.kind) for asset, name in listed},
            "index": next(
                (n for asset, n in listed if asset.symbol == self.market.benchmark), None
            ),
            "index_fund": funds.get(INDEX_FUND) or next(iter(funds.values()), None),
        }
