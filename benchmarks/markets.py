"""A generated market of any size, with quarterly dividends, rates and bonds."""

from datetime import date, timedelta
from decimal import Decimal

import numpy as np

from apps.engine.calendar import trading_days
from apps.engine.history import Action, ActionKind, Asset, History
from apps.market import catalogue, practice
from apps.market.models import Market

FIRST_DAY = date(2012, 1, 2)


def random_histories(
    assets: int,
    days: int,
    seed: int = 0,
    dividends: bool = True,
    paid_after: int = 0,
    first: date = FIRST_DAY,
) -> list[History]:
    """Dividends are paid that many days after their ex-date."""
    rng, calendar = np.random.default_rng(seed), trading_days(first, date(2060, 1, 1))[:days]
    histories = []
    for number in range(assets):
        close = rng.uniform(20, 80) * np.exp(rng.normal(0.0002, 0.015, days).cumsum())
        opening = close * rng.normal(1, 0.005, days)
        high = np.maximum(opening, close) * rng.uniform(1, 1.01, days)
        low = np.minimum(opening, close) * rng.uniform(0.99, 1, days)
        prices = [
            np.rint(each * 100).astype(np.int64) * 10_000 for each in (opening, high, low, close)
        ]
        actions = tuple(
            Action(
                ActionKind.DIVIDEND,
                calendar[day].item(),
                Decimal(f"{close[day] / 100:.4f}"),
                pay_date=calendar[day].item() + timedelta(paid_after),
            )
            for day in range(1 + number % 63, days, 63)
            if dividends
        )
        symbol = "X" + "".join(chr(65 + number // 26**place % 26) for place in (2, 1, 0)) + "3"
        volume = rng.integers(1_000_000, 9_000_000, days)
        histories.append(History(Asset(symbol), calendar, *prices, volume, actions))  # type: ignore[arg-type,call-arg]
    return histories


def store_market(name: str, histories: list[History]) -> Market:
    days = histories[0].days
    _, rates, bonds = practice.generate(days[0].item(), days[-1].item(), seed=0)
    return catalogue.save_market(name, histories, rates, bonds)
