"""Every symbol and date that a seat sees or sends passes through here."""

import datetime
from collections.abc import Mapping
from typing import Any
from weakref import WeakKeyDictionary

from apps.engine.history import ActionKind, Asset
from apps.engine.market import MarketData
from apps.games.models import Match

_renames: WeakKeyDictionary[MarketData, list[tuple[int, str, str]]] = WeakKeyDictionary()


class Translator:
    """The engine knows a ticker by its last name, which may still lie in the future."""

    def __init__(self, market: MarketData, day: int) -> None:
        self.market = market
        self.shown = {
            symbol: former for ex_day, symbol, former in renames_in(market) if ex_day > day
        }
        self.identities = {former: symbol for symbol, former in self.shown.items()}

    def symbol(self, identity: str) -> str:
        return self.shown.get(identity, identity)

    def identity(self, shown: str) -> str:
        """An empty string for a name that is not known yet."""
        shown = shown.strip().upper()
        return self.identities.get(shown, "" if shown in self.shown else shown)

    def name(self, asset: Asset) -> str:
        return "" if asset.symbol in self.shown else asset.name

    def real_date(self, shown: datetime.date) -> datetime.date:
        return shown

    def facts(self, facts: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self._fact(name.rpartition("_")[2], value) for name, value in facts.items()}

    def _fact(self, kind: str, value: Any) -> Any:
        if kind == "date" and value:
            return self.date(datetime.date.fromisoformat(str(value))).isoformat()
        return self.symbol(value) if kind == "symbol" else value

    def date(self, real: datetime.date) -> datetime.date:
        return real


def translator_for(match: Match, market: MarketData, day: int) -> Translator:
    return Translator(market, day)


def renames_in(market: MarketData) -> list[tuple[int, str, str]]:
    """The latest first, so that in a dictionary the earliest name still ahead wins."""
    if (renames := _renames.get(market)) is None:
        renames = _renames[market] = [
            (day, symbol, action.former_symbol)
            for day in sorted(market.actions, reverse=True)
            for symbol, action in market.actions[day]
            if action.kind is ActionKind.RENAME
        ]
    return renames
