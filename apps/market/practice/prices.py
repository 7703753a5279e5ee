"""Each day's return is the market's, the sector's and the company's own, in a calm or wild mood."""

from decimal import Decimal

import numpy as np
from numpy.random import Generator

from apps.engine.calendar import Days, trading_calendar
from apps.engine.history import Action, ActionKind, Asset, AssetKind, History
from apps.engine.money import MICROS_PER_CENT
from apps.market.practice.companies import INDEX, INDEX_FUND, PROPERTY_FUNDS, SHARES
from apps.market.practice.economy import YEAR
from apps.market.quotes import Floats

PREMIUM = 0.045 / YEAR
FUND_FEE = 0.002 / YEAR
CALM_DAYS, WILD_DAYS, WILDNESS = 220, 45, 2.1
CRASHES_A_YEAR = 0.18
SPLIT_ABOVE, GROUP_BELOW = 120, 2


def generate_histories(rng: Generator, days: Days, cdi: Floats) -> list[History]:
    mood, market = _market(rng, len(days))
    sectors = {
        sector: 0.007 * _shocks(rng, mood)
        for sector in sorted({asset.sector for asset in (*SHARES, *PROPERTY_FUNDS)})
    }
    histories, returns = [], []
    for asset in (*SHARES, *PROPERTY_FUNDS):
        risk = 0.4 if asset.kind is AssetKind.FII else 1
        own = rng.uniform(0.007, 0.018) * _shocks(rng, mood)
        swing = rng.uniform(0.6, 1.4) * market + sectors[asset.sector] + own
        returns.append(np.maximum(cdi + risk * swing, -0.6))
        histories.append(_company(rng, asset, days, returns[-1], risk * mood))
    index = np.mean(returns[: len(SHARES)], axis=0)
    level = rng.uniform(60, 120) * np.cumprod(1 + index)
    fund = level * (1 - FUND_FEE) ** np.arange(len(days))
    splits = tuple(_split(rng, days, fund, np.zeros(len(days)), 3))
    histories.append(_bars(rng, INDEX, days, 1000 * level, index, 0.5 * mood, ()))
    histories.append(_bars(rng, INDEX_FUND, days, fund, index, 0.5 * mood, splits))
    return histories


def _market(rng: Generator, count: int) -> tuple[Floats, Floats]:
    spells = rng.geometric([1 / CALM_DAYS, 1 / WILD_DAYS], (count // 20 + 5, 2)).ravel()
    wild = np.searchsorted(np.cumsum(spells), np.arange(count)) % 2 == 1
    # A crash may come on any day, and every day pays for that risk: no day is a better bet.
    crashes = rng.random(count) < CRASHES_A_YEAR / YEAR
    wild |= np.convolve(crashes, np.ones(WILD_DAYS))[:count] > 0
    mood = np.where(wild, WILDNESS, 1.0)
    falls = crashes * rng.uniform(0.1, 0.2, count) - 0.15 * CRASHES_A_YEAR / YEAR
    return mood, PREMIUM + 0.009 * _shocks(rng, mood) - falls


def _shocks(rng: Generator, mood: Floats) -> Floats:
    """Fat-tailed, with a deviation of one when calm."""
    return mood * np.clip(rng.standard_t(5, len(mood)), -10, 10) * (3 / 5) ** 0.5


def _company(rng: Generator, asset: Asset, days: Days, returns: Floats, mood: Floats) -> History:
    is_fund = asset.kind is AssetKind.FII
    every = 21 if is_fund else int(rng.choice([63, 126]))
    yearly = rng.uniform(0.07, 0.1) if is_fund else max(0, rng.uniform(-0.015, 0.08))
    paid = np.zeros(len(days))
    paid[rng.integers(1, every) :: every] = yearly * every / YEAR
    price = rng.uniform(70, 110) if is_fund else rng.uniform(8, 70)
    closes = price * np.cumprod((1 + returns) * (1 - paid))
    splits = _split(rng, days, closes, paid, 3 if is_fund else 1)
    kinds = [ActionKind.FII_INCOME] if is_fund else [ActionKind.DIVIDEND, ActionKind.JCP]
    ex_days = np.flatnonzero(paid)
    pay_days = np.busday_offset(days[ex_days], 10, busdaycal=trading_calendar())
    amounts = np.rint(1e4 * paid[ex_days] * closes[ex_days - 1]).astype(int).tolist()
    payouts = [
        Action(kinds[turn % len(kinds)], ex_date, Decimal(amount).scaleb(-4), pay_date)
        for turn, (ex_date, pay_date, amount) in enumerate(
            zip(days[ex_days].tolist(), pay_days.tolist(), amounts, strict=True)
        )
        if amount
    ]
    actions = tuple(sorted([*splits, *payouts], key=lambda action: action.ex_date))
    return _bars(rng, asset, days, closes, returns, mood, actions)


def _split(rng: Generator, days: Days, closes: Floats, paid: Floats, leeway: int) -> list[Action]:
    """Keeps the price in a handy range, changing `closes` in place."""
    splits, day = [], 0
    while (outside := (closes[day:] > SPLIT_ABOVE * leeway) | (closes[day:] < GROUP_BELOW)).any():
        seen = day + int(outside.argmax())
        new, held = (1, 10) if closes[seen] < GROUP_BELOW else (int(rng.integers(2, 6)), 1)
        day = seen + int(rng.integers(10, 30))
        day += bool(day < len(days) and paid[day])
        if day >= len(days):
            break
        closes[day:] *= held / new
        splits.append(Action(ActionKind.SPLIT, days[day].item(), new_shares=new, per_held=held))
    return splits


def _bars(
    rng: Generator,
    asset: Asset,
    days: Days,
    closes: Floats,
    returns: Floats,
    mood: Floats,
    actions: tuple[Action, ...],
) -> History:
    count = len(days)
    opens = closes / (1 + returns) ** rng.uniform(0.5, 1, count)
    reach = 1 + 0.007 * mood * np.abs(rng.standard_normal((2, count)))
    highs, lows = np.maximum(opens, closes) * reach[0], np.minimum(opens, closes) / reach[1]
    prices = np.maximum(1, np.rint(100 * np.stack([opens, highs, lows, closes]))).astype(np.int64)
    reais = rng.uniform(30e6, 400e6) * rng.lognormal(0, 0.3, count) * (1 + 20 * np.abs(returns))
    volume = 100 * np.ceil(reais / closes / 100).astype(np.int64)
    open_, high, low, close = prices * MICROS_PER_CENT
    return History(asset, days, open_, high, low, close, volume, actions)
