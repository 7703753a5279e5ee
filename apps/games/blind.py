"""A blind match plays on a disguised copy of its market, so no true symbol or price can slip out.

Only the dates stay true, since taxes and calendars follow them. The translator shifts those.
"""

import hashlib
from collections.abc import Iterable
from datetime import date, timedelta
from decimal import Decimal
from itertools import count
from typing import NamedTuple

import msgspec
import numpy as np

from apps.engine.history import Action, ActionKind, Asset, AssetKind, History, Integers
from apps.engine.market import MarketData
from apps.engine.money import MICROS_PER_CENT, PRICE_SCALE, round_half_up, to_micros, to_price
from apps.engine.rules import Setup

# The same for every match: the length of the charts would otherwise tell the year.
HISTORY_BEFORE_START = timedelta(365)
SHOWN_STARTS = np.arange("2101-01", "2106-01", dtype="M8[M]")
LETTERS = "BCDGHJLMNRSTXZ"  # They spell nothing.
ENDINGS = {AssetKind.STOCK: "7", AssetKind.ETF: "17", AssetKind.FII: "27", AssetKind.BDR: "37"}
STARTING_REAIS, STARTING_POINTS = (15, 90), (2_000, 9_000)


class Truth(NamedTuple):
    asset: Asset
    factor: float  # A price as played, over the true one.


class BlindMarket(MarketData):
    def __init__(self, true: MarketData, setup: Setup) -> None:
        first = max(true.days[0], setup.start - HISTORY_BEFORE_START)
        self.shift = date_shift(setup)
        self.truths: dict[str, Truth] = {}  # By alias.
        alias_of, histories = aliases(true.assets, setup.seed), []
        for history in true.histories:
            rows = slice(*np.searchsorted(history.days, as_days(first, setup.end + timedelta(1))))
            if rows.start < rows.stop:
                truth = Truth(history.asset, price_factor(history, setup))
                self.truths[alias := alias_of[history.asset.symbol]] = truth
                histories.append(disguised(history, rows, alias, truth.factor))
        super().__init__(histories, first, setup.end, true.rates, true.bonds)


def as_days(*days: date) -> np.ndarray:
    return np.array(days, "M8[D]")


def drawn(seed: int, *purpose: object) -> int:
    """A hash, unlike a library's generator, gives the same match in every version."""
    return int.from_bytes(hashlib.sha256(repr((seed, *purpose)).encode()).digest()[:8])


def aliases(assets: Iterable[Asset], seed: int) -> dict[str, str]:
    assets = list(assets)
    taken, indexes, found = {each.symbol[:4] for each in assets}, count(1), {}
    for asset in assets:
        if asset.kind is AssetKind.INDEX:
            found[asset.symbol] = f"IND{next(indexes)}"  # In order: the first is the benchmark.
            continue
        roots = (spell(drawn(seed, asset.symbol, each), 4 + each // 20) for each in count())
        taken.add(root := next(each for each in roots if each not in taken))
        found[asset.symbol] = root + ENDINGS[asset.kind]
    return found


def spell(number: int, letters: int) -> str:
    base = len(LETTERS)
    return "".join(LETTERS[number // base**place % base] for place in range(letters))


def price_factor(history: History, setup: Setup) -> float:
    """From the price at the start, or at a later listing: it tells nothing of the future."""
    row = max(0, int(np.searchsorted(history.days, np.datetime64(setup.start), "right")) - 1)
    least, most = STARTING_POINTS if history.asset.kind is AssetKind.INDEX else STARTING_REAIS
    draws = (drawn(setup.seed, "price", history.asset.symbol, each) for each in count())
    cents = (100 * least + each % (100 * (most - least)) for each in draws)
    factors = (each * MICROS_PER_CENT / history.close.item(row) for each in cents)
    return next(each for each in factors if not 0.9 < each < 1.1)


def disguised(history: History, rows: slice, alias: str, factor: float) -> History:
    days, volume = history.days[rows], history.volume[rows]
    prices = (history.open, history.high, history.low, history.close)
    opening, high, low, close = (scaled_prices(each[rows], factor) for each in prices)
    actions = tuple(
        scaled_action(each, factor)
        for each in history.actions
        if each.kind is not ActionKind.RENAME and each.ex_date > days[0].item()
    )
    asset = Asset(alias, history.asset.kind, "", history.asset.sector)
    volume = np.where(volume > 0, three_digits(volume / factor), 0)
    return History(asset, days, opening, high, low, close, volume, actions)


def scaled_prices(micros: Integers, factor: float) -> Integers:
    """Rounded, or the steps between prices would show the size of a true centavo."""
    exact = micros * factor
    in_cents = np.rint(exact / MICROS_PER_CENT).astype(np.int64) * MICROS_PER_CENT
    return np.where(exact >= PRICE_SCALE, in_cents, three_digits(exact))


def three_digits(values: np.ndarray) -> Integers:
    """And never less than 1."""
    unit = 10 ** np.searchsorted(10 ** np.arange(3, 18), values, "right")
    return np.maximum(1, np.rint(values / unit).astype(np.int64) * unit)


def scaled_action(action: Action, factor: float) -> Action:
    if action.kind is ActionKind.DELISTING and action.per_share:
        per_share = to_price(scaled_prices(np.array([to_micros(action.per_share)]), factor).item())
    else:
        per_share = round_half_up(action.per_share * Decimal(factor), 6)
    return msgspec.structs.replace(action, per_share=per_share)


def date_shift(setup: Setup) -> timedelta:
    """Whole weeks, so that weekends stay, and just over whole months, so that months stay apart.

    A true month's first day always falls early in a shown month, which can therefore name it.
    """
    start, margin = np.datetime64(setup.start, "M"), np.timedelta64(24, "M")
    months = np.arange(start - margin, np.datetime64(setup.end, "M") + margin)
    least_days = [
        int(((months + ahead).astype("M8[D]") - months.astype("M8[D]")).astype(int).max())
        for ahead in SHOWN_STARTS - start
    ]
    closest = sorted(least_days, key=lambda days: -days % 7)[: len(SHOWN_STARTS) // 3]
    days = closest[drawn(setup.seed, "dates") % len(closest)]
    return timedelta(days + -days % 7)
