"""A ladder of federal bonds, which yield the rates that are expected until each matures.

These are the Treasury's formulas in floats, for all days at once: the engine's exact ones would
take seconds. A test holds the two together.
"""

from collections.abc import Iterator
from datetime import date, timedelta

import numpy as np
from numpy.random import Generator

from apps.engine.calendar import Days, banking_calendar, trading_calendar
from apps.engine.fixed_income import pricing
from apps.engine.fixed_income.indexes import Indexes, published_month
from apps.engine.history import BondHistory, BondKind, Integers
from apps.engine.money import MICROS_PER_CENT
from apps.market.practice.economy import (
    INFLATION_MEMORY_YEARS,
    USUAL_INFLATION,
    USUAL_REAL_RATE,
    YEAR,
    Economy,
    wander,
)
from apps.market.quotes import Floats

# Month and day of maturity, years between maturities, and years on offer.
LADDER = {
    BondKind.LFT: (3, 1, 3, 6),
    BondKind.LTN: (1, 1, 3, 6),
    BondKind.NTN_F: (1, 1, 10, 11),
    BondKind.NTN_B_PRINCIPAL: (5, 15, 8, 16),
    BondKind.NTN_B: (8, 15, 15, 20),
}
LAST_QUOTE, LAST_OFFER = timedelta(7), timedelta(60)  # Before maturity.
TO_THE_15TH = np.timedelta64(14, "D")
SPREAD, LFT_SPREAD = 0.0012, 0.0001
TERM_PREMIUM = 0.01
CENTRAL_BANK_LAG_YEARS = 0.45


def generate_bonds(rng: Generator, economy: Economy, days: Days) -> list[BondHistory]:
    days = days[days >= np.datetime64(pricing.TESOURO_DIRETO_OPENED)]
    if not len(days):
        return []
    desk = _Desk(rng, economy, days)
    return [desk.quote(kind, maturity, rows) for kind, maturity, rows in _ladder(days)]


def _ladder(days: Days) -> Iterator[tuple[BondKind, date, slice]]:
    first, last = days[0].item().year, days[-1].item().year
    for kind, (month, day, every, life) in LADDER.items():
        for year in range(first - first % every, last + life + 1, every):
            maturity, issue = date(year, month, day), date(year - life, month, day)
            begin, end = days.searchsorted(np.array([issue, maturity - LAST_QUOTE], "M8[D]"))
            if begin < end:
                yield kind, maturity, slice(begin, end)


def _average_left(years: Floats, memory_years: float) -> Floats:
    """How much of a fading deviation there is, on average, over that many years."""
    return -np.expm1(-years / memory_years) * memory_years / years


class _Desk:
    def __init__(self, rng: Generator, economy: Economy, days: Days) -> None:
        self.days, rows = days, economy.days.searchsorted(days)
        self.inflation, self.wanted = economy.inflation[rows], economy.wanted[rows]
        self.cdi = economy.cdi[rows]
        self.priced_for = np.busday_offset(days, 1, busdaycal=trading_calendar())
        is_same_day = days >= np.datetime64(pricing.SALES_SETTLE_SAME_DAY)
        self.sale_settlement = np.where(is_same_day, days, self.priced_for)
        self.premium = TERM_PREMIUM + wander(rng, len(days), 0.012, 6)
        indexes = Indexes(economy.rates)
        daily = np.array(list(economy.rates.selic.values()), float)
        grown = np.cumprod(np.r_[1, 1 + daily])[rows]
        self.lft_vna = float(indexes.lft_vna(days[0].item())) * grown / grown[0]
        self.selic = daily[rows]
        months, month_of = np.unique((days - TO_THE_15TH).astype("M8[M]"), return_inverse=True)
        begins = months.astype("M8[D]") + TO_THE_15TH
        self.fifteenth = begins[month_of]
        self.period = ((months + np.timedelta64(1, "M")).astype("M8[D]") - months)[month_of]
        known = [
            (indexes.ntn_b_vna(day), economy.rates.ipca[published_month(day)])
            for day in begins.tolist()
        ]
        self.ntn_b_vna, self.ipca = np.array(known, float)[month_of].T

    def quote(self, kind: BondKind, maturity: date, rows: slice) -> BondHistory:
        days = self.days[rows]
        rate = self._yield(kind, (np.datetime64(maturity) - days).astype(float) / 365, rows)
        buy_rate = rate.round(4)
        sell_rate = buy_rate + (LFT_SPREAD if kind is BondKind.LFT else SPREAD)
        buy = self._price(kind, maturity, rows, buy_rate, self.priced_for[rows])
        buy[days > np.datetime64(maturity - LAST_OFFER)] = 0
        sell = self._price(kind, maturity, rows, sell_rate, self.sale_settlement[rows])
        millionths = np.rint(1e6 * np.stack([buy_rate, sell_rate])).astype(np.int64)
        return BondHistory(kind, maturity, days, millionths[0], millionths[1], buy, sell)

    def _yield(self, kind: BondKind, years: Floats, rows: slice) -> Floats:
        premium = self.premium[rows] * (1 - _average_left(years, 3))
        if kind is BondKind.LFT:
            return premium / 20
        usual, left = (
            USUAL_INFLATION + USUAL_REAL_RATE,
            _average_left(years, INFLATION_MEMORY_YEARS),
        )
        behind = (self.cdi - self.wanted)[rows] * _average_left(years, CENTRAL_BANK_LAG_YEARS)
        nominal = usual + (self.wanted[rows] - usual) * left + behind + premium
        if kind not in pricing.INDEXED:
            return nominal
        inflation = USUAL_INFLATION + (self.inflation[rows] - USUAL_INFLATION) * left
        return (1 + nominal) / (1 + inflation) - 1

    def _price(
        self, kind: BondKind, maturity: date, rows: slice, rate: Floats, settlement: Days
    ) -> Integers:
        value = _present_value(kind, maturity, settlement, rate)
        if kind is BondKind.LFT:
            lag = np.busday_count(self.days[rows], settlement, busdaycal=banking_calendar())
            value *= self.lft_vna[rows] * (1 + self.selic[rows]) ** lag
        elif kind in pricing.INDEXED:
            elapsed = (settlement - self.fifteenth[rows]) / self.period[rows]
            value *= self.ntn_b_vna[rows] * (1 + self.ipca[rows]) ** elapsed
        else:
            value *= float(pricing.FACE_VALUE)
        return (100 * value).astype(np.int64) * MICROS_PER_CENT


def _present_value(kind: BondKind, maturity: date, settlement: Days, rate: Floats) -> Floats:
    """Of a face value of one."""
    coupons = pricing.coupon_dates(kind, maturity, settlement[0].item(), maturity)
    payments = np.array([*coupons, maturity], "M8[D]")
    flows = np.full(len(payments), float(pricing.coupon(kind, pricing.FACE_VALUE)) / 1000)
    flows[-1] = 1
    since_first = np.busday_count(settlement[0], settlement, busdaycal=banking_calendar())
    du = (
        np.busday_count(settlement[0], payments, busdaycal=banking_calendar())
        - since_first[:, None]
    )
    return (np.exp(-np.log1p(rate)[:, None] * du / YEAR) * (payments > settlement[:, None])) @ flows
