"""B3's fees, and the spread and impact that a taker of liquidity pays. Rates are in millionths."""

from datetime import date
from functools import lru_cache

from apps.engine.calendar import in_force
from apps.engine.records import Side

MILLION = 1_000_000
HALF_SPREAD = 500
# Trading a whole day's volume would move the price by this much, in a straight line.
IMPACT = 100_000
VOLUME_SHARE_PERCENT = 10
DAY_TRADE_FEE = 230

FEES_SINCE = (
    (date.min, (50, 275)),
    (date(2021, 2, 2), (50, 250)),
    (date(2025, 8, 1), (50, 224, 26)),
)


@lru_cache(256)
def fee_rates(day: date) -> tuple[int, ...]:
    return in_force(FEES_SINCE, day)


def fee_cents(value_cents: int, rates: tuple[int, ...]) -> int:
    """Each part is truncated by itself."""
    return sum([value_cents * rate // MILLION for rate in rates])


def day_trade_fee_cents(value_cents: int) -> int:
    return value_cents * DAY_TRADE_FEE // MILLION


def taker_price(side: Side, price_micros: int, volume: int, traded: int, quantity: int) -> int:
    """The average over `quantity` shares that follow the `traded` of earlier in the day.

    It is the area under one line, so slices of an order add up to the whole order.
    """
    markup = 2 * volume * HALF_SPREAD + IMPACT * (2 * traded + quantity)
    slip = -(-price_micros * markup // (2 * volume * MILLION))
    return price_micros + slip if side is Side.BUY else max(1, price_micros - slip)


def takeable(side: Side, price_micros: int, volume: int, traded: int, limit_micros: int) -> int:
    """How many more shares can be taken before the last one would pass the limit."""
    room = limit_micros - price_micros if side is Side.BUY else price_micros - limit_micros
    reach = (room * MILLION - price_micros * HALF_SPREAD) * volume // (price_micros * IMPACT)
    return max(0, reach - traded)
