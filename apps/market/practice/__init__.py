"""A fictional market, generated from a seed.

A share is expected to earn the CDI and a premium for its risk. Past prices tell how wild tomorrow
may be, never which way it goes, and each seed deals the companies' characters anew.
"""

from datetime import date, timedelta

import numpy as np

from apps.engine.calendar import trading_days
from apps.engine.history import BondHistory, History, Rates
from apps.market.practice.bonds import generate_bonds
from apps.market.practice.economy import generate_economy
from apps.market.practice.prices import generate_histories

FIRST_DAY, LAST_DAY = date(2000, 1, 3), date(2060, 12, 30)
HISTORY_BEFORE_START = timedelta(400)


def generate(start: date, end: date, seed: int) -> tuple[list[History], Rates, list[BondHistory]]:
    for_rates, for_shares, for_bonds = np.random.default_rng(abs(seed)).spawn(3)
    first = start - HISTORY_BEFORE_START
    economy = generate_economy(for_rates, first, end)
    days = trading_days(first, end)
    cdi = np.array([economy.rates.cdi[day] for day in days.tolist()], float)
    histories = generate_histories(for_shares, days, cdi)
    return histories, economy.rates, generate_bonds(for_bonds, economy, days)
