"""Money is integer centavos, and a price is integer millionths of a real."""

from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal

PRICE_SCALE = 1_000_000
MICROS_PER_CENT = PRICE_SCALE // 100
CENT, MICRO = Decimal("0.01"), Decimal("0.000001")


def truncate(value: Decimal, places: int) -> Decimal:
    return value.quantize(Decimal(1).scaleb(-places), ROUND_DOWN)


def round_half_up(value: Decimal, places: int) -> Decimal:
    return value.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)


def to_cents(reais: Decimal) -> int:
    """Truncates, as the rules do with every amount."""
    return int(reais * 100)


def to_reais(cents: int) -> Decimal:
    return CENT * cents


def to_micros(price: Decimal) -> int:
    return int(price * PRICE_SCALE)


def to_price(micros: int) -> Decimal:
    """Two decimal places, or as many more as the price has."""
    cents, rest = divmod(micros, MICROS_PER_CENT)
    return (MICRO * micros).normalize() if rest else to_reais(cents)


def purchase_cents(quantity: int, price_micros: int) -> int:
    """Rounds up, so that no trade at a price finer than a centavo makes money."""
    return -(-quantity * price_micros // MICROS_PER_CENT)


def sale_cents(quantity: int, price_micros: int) -> int:
    return quantity * price_micros // MICROS_PER_CENT


def share_of(cents: int, part: int, whole: int) -> int:
    """Truncates toward zero, so that a debt and a holding are divided alike."""
    return cents * part // whole if cents >= 0 else -(-cents * part // whole)
