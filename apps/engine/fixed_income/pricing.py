"""The Treasury's own formulas for federal bonds. Rates are fractions: 10% a year is 0.10."""

from datetime import date
from decimal import Context, Decimal
from functools import lru_cache
from typing import Any

from apps.engine.calendar import (
    add_months,
    add_trading_days,
    count_banking_days_as_known,
    in_force,
)
from apps.engine.history import BondKind
from apps.engine.money import round_half_up, truncate

TESOURO_DIRETO_OPENED = date(2002, 1, 7)
# B3 settles Tesouro Direto, so lags count its days: the year's last weekday is none.
PURCHASE_LAG = ((TESOURO_DIRETO_OPENED, 2), (date(2018, 2, 5), 1))
SALES_SETTLE_SAME_DAY = date(2021, 9, 13)
FACE_VALUE = Decimal(1000)
NTN_F_COUPON = Decimal("48.80885")
NTN_B_COUPON_PERCENT = Decimal("2.956301")
PAYS_COUPONS = frozenset({BondKind.NTN_F, BondKind.NTN_B})
INDEXED = frozenset({BondKind.LFT, BondKind.NTN_B, BondKind.NTN_B_PRINCIPAL})
WIDE, NARROW = Context(prec=36), Context(prec=24)


def purchase_settlement(trade_date: date) -> date:
    return add_trading_days(trade_date, in_force(PURCHASE_LAG, trade_date))


def purchase_priced_for(trade_date: date) -> date:
    """The published price holds only later coupons. It was so when purchases settled T+2 too."""
    return add_trading_days(trade_date, 1)


def sale_settlement(trade_date: date) -> date:
    """Orders wait for the morning's price, so they always meet the same-day cut-off."""
    return add_trading_days(trade_date, 0 if trade_date >= SALES_SETTLE_SAME_DAY else 1)


@lru_cache(4096)
def _daily_growth(rate: Decimal) -> tuple[Decimal, Decimal]:
    logarithm = WIDE.divide(WIDE.ln(1 + rate), 252)
    return WIDE.exp(logarithm), logarithm


def compound(rate: Decimal, du: int) -> Decimal:
    """(1 + rate) ^ T14(du / 252).

    A fractional power is slow, so this takes a whole power of one day's growth and removes
    what truncating the exponent drops. Narrowing the result keeps exact powers exact.
    """
    daily, logarithm = _daily_growth(rate)
    dropped_days = Decimal(du * 10**14 % 252).scaleb(-14)
    return NARROW.multiply(WIDE.power(daily, du), 1 - dropped_days * logarithm)


@lru_cache(1024)
def _half_years_back(maturity: date) -> tuple[date, ...]:
    return tuple(add_months(maturity, -6 * n) for n in range(2 * (maturity.year - 1999), -1, -1))


def coupon_dates(kind: BondKind, maturity: date, after: date, through: date) -> list[date]:
    if kind not in PAYS_COUPONS:
        return []
    return [day for day in _half_years_back(maturity) if after < day <= through]


def coupon(kind: BondKind, vna: Decimal) -> Decimal:
    """What one bond pays each half year."""
    return NTN_F_COUPON if kind is BondKind.NTN_F else truncate(vna * NTN_B_COUPON_PERCENT / 100, 6)


def _discount(rate: Decimal, settlement: date, payment: date) -> Decimal:
    return compound(truncate(rate, 8), count_banking_days_as_known(settlement, payment))


def _present_value(kind: BondKind, settlement: date, maturity: date, rate: Decimal) -> Decimal:
    """A coupon dated on settlement is the seller's, so it is outside the price."""
    face = Decimal(100) if kind in INDEXED else FACE_VALUE
    if kind not in PAYS_COUPONS or settlement >= maturity:
        return face / _discount(rate, min(settlement, maturity), maturity)
    flow, places = (NTN_B_COUPON_PERCENT, 10) if kind in INDEXED else (NTN_F_COUPON, 9)
    return sum(
        (
            round_half_up(
                (flow + face * (day == maturity)) / _discount(rate, settlement, day), places
            )
            for day in coupon_dates(kind, maturity, settlement, maturity)
        ),
        Decimal(0),
    )


def quotation(kind: BondKind, settlement: date, maturity: date, rate: Decimal) -> Decimal:
    """An indexed bond's price, in percent of its VNA."""
    return truncate(_present_value(kind, settlement, maturity, rate), 4)


def unit_price(
    kind: BondKind, settlement: date, maturity: date, rate: Decimal, vna: Decimal = FACE_VALUE
) -> Decimal:
    if kind in INDEXED:
        return truncate(vna * quotation(kind, settlement, maturity, rate) / 100, 6)
    return truncate(_present_value(kind, settlement, maturity, rate), 6)


def amount_cents(hundredths: Any, retail_cents: Any) -> Any:
    """Bonds trade in hundredths, at the unit price truncated. It takes integers or arrays."""
    return hundredths * retail_cents // 100


def lft_vna_next_day(vna: Decimal, selic_target: Decimal) -> Decimal:
    return truncate(vna * compound(selic_target, 1), 6)


def last_fifteenth(day: date) -> date:
    return add_months(day.replace(day=15), 0 if day.day >= 15 else -1)


def ntn_b_vna(vna_on_the_15th: Decimal, day: date, projected_ipca: Decimal) -> Decimal:
    start = last_fifteenth(day)
    elapsed = Decimal((day - start).days) / (add_months(start, 1) - start).days
    growth = _fractional_power(1 + round_half_up(projected_ipca, 4), truncate(elapsed, 14))
    return truncate(vna_on_the_15th * growth, 6)


@lru_cache(4096)
def _fractional_power(base: Decimal, exponent: Decimal) -> Decimal:
    return base**exponent
