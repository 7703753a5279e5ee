"""Every symbol and date that a seat sees or sends passes through here."""

import datetime
import re
from collections.abc import Callable, Mapping
from typing import Any
from weakref import WeakKeyDictionary

from apps.engine.history import ActionKind, Asset
from apps.engine.market import MarketData
from apps.games.blind import BlindMarket
from apps.games.models import Match

ISO_DATE = re.compile(r"[12][0-9]{3}-[01][0-9]-[0-3][0-9]")
LAST_ORDINAL = datetime.date.max.toordinal()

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


class Disguising(Translator):
    """A blind market has aliases already. Dates are shifted, also inside a bond's identity."""

    market: BlindMarket

    def symbol(self, identity: str) -> str:
        return identity if identity in self.market.column else with_dates(identity, self.date)

    def identity(self, shown: str) -> str:
        return with_dates(super().identity(shown), self.real_date)

    def real_date(self, shown: datetime.date) -> datetime.date:
        return days_later(shown, -self.market.shift.days)

    def date(self, real: datetime.date) -> datetime.date:
        return days_later(real, self.market.shift.days)


class Revealing(Translator):
    """After a blind match: true names and dates, beside the prices that it was played at."""

    market: BlindMarket

    def __init__(self, market: BlindMarket) -> None:
        self.market = market
        self.shown = {alias: truth.asset.symbol for alias, truth in market.truths.items()}
        self.identities = {symbol: alias for alias, symbol in self.shown.items()}

    def name(self, asset: Asset) -> str:
        return self.market.truths[asset.symbol].asset.name


def translator_for(match: Match, market: MarketData, day: int) -> Translator:
    if not isinstance(market, BlindMarket):
        return Translator(market, day)
    return Revealing(market) if match.has_ended else Disguising(market, day)


def days_later(day: datetime.date, days: int) -> datetime.date:
    return datetime.date.fromordinal(min(max(1, day.toordinal() + days), LAST_ORDINAL))


def with_dates(text: str, change: Callable[[datetime.date], datetime.date]) -> str:
    try:
        return ISO_DATE.sub(lambda iso: str(change(datetime.date.fromisoformat(iso[0]))), text)
    except ValueError:
        return ""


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
