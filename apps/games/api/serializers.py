"""The form of what is sent, and its limits. The rules of trading are the engine's."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from rest_framework import serializers

from apps.engine.money import to_cents, to_micros
from apps.engine.records import OrderType, Side, Ticket
from apps.games import nicknames
from apps.games.creation import create_match
from apps.games.models import Match
from apps.market import catalogue
from apps.market.models import PRACTICE, Market

MAX_CASH = Decimal(1_000_000_000)
MAX_CONTRIBUTION = Decimal(10_000_000)
MAX_AMOUNT = Decimal(100_000_000_000)
MAX_TRAIL_PERCENT = 90
EXPIRY_YEARS = range(1000, 9000)
MAX_PRICE = Decimal(1_000_000)
MAX_QUANTITY = 1_000_000_000
MAX_BASKET = 500
MAX_REASON_CHARS = 500
SLOWEST, FASTEST = 0.01, 1000
MAX_STEP_DAYS = 100_000
MAX_BARS = 10_000
OPTIONAL: dict[str, Any] = {"required": False, "allow_null": True}


class Strict(serializers.Serializer):
    """A misspelt field would otherwise be ignored, and a limit order go out at market."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := data.keys() - self.fields.keys()):
            raise serializers.ValidationError({min(unknown)[:40]: [_("There is no such field.")]})
        return super().to_internal_value(data)


def money_field(least: str, most: Decimal, **options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(15, 2, min_value=Decimal(least), max_value=most, **options)


def price_field(**options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(
        13, 6, min_value=Decimal("1e-6"), max_value=MAX_PRICE, **options
    )


def percent_field(least: str, most: int, **options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(5, 2, min_value=Decimal(least), max_value=most, **options)


def to_bp(percent: Decimal) -> int:
    return int(percent * 100)


class NewMatch(Strict):
    name = serializers.CharField(max_length=80)
    market = serializers.CharField(max_length=60, default=PRACTICE)
    start = serializers.DateField(default=None)  # Both are needed, unless the period is drawn.
    end = serializers.DateField(default=None)
    cash = money_field("0.01", MAX_CASH, default=Decimal(100_000))
    monthly_contribution = money_field("0", MAX_CONTRIBUTION, default=Decimal(0))
    rules = serializers.DictField(default=dict)

    def validate_market(self, name: str) -> Market:
        if market := catalogue.find_market(name):
            return market
        names = ", ".join(each.name for each in catalogue.playable_markets())
        message = _("There is no market with this name. The markets are: %(names)s.")
        raise serializers.ValidationError(message % {"names": names})

    def create_for(self, host: User, seed: int | None = None) -> Match:
        self.is_valid(raise_exception=True)
        given = dict(self.validated_data)
        cash, contribution = (
            to_cents(given.pop("cash")),
            to_cents(given.pop("monthly_contribution")),
        )
        return create_match(
            host, cash_cents=cash, contribution_cents=contribution, seed=seed, **given
        )


class NewSeat(Strict):
    code = serializers.CharField(max_length=40)
    nickname = serializers.CharField(max_length=200)

    def validate_nickname(self, typed: str) -> str:
        return nicknames.clean(typed)


class Speed(Strict):
    days_per_second = serializers.FloatField(min_value=0, max_value=FASTEST)

    def validate_days_per_second(self, value: float) -> float:
        if value and not value >= SLOWEST:
            message = _("Give 0 to pause, or at least %(least)s.")
            raise serializers.ValidationError(message % {"least": SLOWEST})
        return value


class Step(Strict):
    days = serializers.IntegerField(min_value=1, max_value=MAX_STEP_DAYS, default=1)


class BarsQuery(serializers.Serializer):
    symbol = serializers.CharField(max_length=48)
    until = serializers.DateField(required=False)
    limit = serializers.IntegerField(min_value=1, max_value=MAX_BARS, default=2500)
    adjusted = serializers.ChoiceField(["true", "false"], default="true")


NEEDED_BY = {
    "limit_price": {OrderType.LIMIT, OrderType.STOP_LIMIT, OrderType.OCO},
    "stop_price": {OrderType.STOP, OrderType.STOP_LIMIT, OrderType.OCO},
    "trail_percent": {OrderType.TRAILING_STOP},
}
ENTRIES = {OrderType.MARKET, OrderType.LIMIT, OrderType.STOP, OrderType.STOP_LIMIT}
TAKEN_BY = NEEDED_BY | {
    "expires_on": set(OrderType) - {OrderType.MARKET},
    "take_profit_price": ENTRIES,
    "stop_loss_price": ENTRIES,
}


class QuantityField(serializers.IntegerField):
    """DRF reads "1.000", a Brazilian's thousand, as 1."""

    def to_internal_value(self, data: Any) -> int:
        if isinstance(data, str) and data.strip().endswith(".000"):
            self.fail("invalid")
        return super().to_internal_value(data)


class NewOrder(Strict):
    symbol = serializers.CharField(max_length=48)
    side = serializers.ChoiceField([str(each) for each in Side])
    type = serializers.ChoiceField([str(each) for each in OrderType], default="market")
    quantity = QuantityField(min_value=1, max_value=MAX_QUANTITY, **OPTIONAL)
    amount = money_field("0.01", MAX_AMOUNT, **OPTIONAL)
    limit_price = price_field(**OPTIONAL)
    stop_price = price_field(**OPTIONAL)
    trail_percent = percent_field("0.01", MAX_TRAIL_PERCENT, **OPTIONAL)
    take_profit_price = price_field(**OPTIONAL)
    stop_loss_price = price_field(**OPTIONAL)
    expires_on = serializers.DateField(**OPTIONAL)
    reason = serializers.CharField(max_length=MAX_REASON_CHARS, default="", allow_blank=True)

    def validate_expires_on(self, day: date | None) -> date | None:
        if day and day.year not in EXPIRY_YEARS:
            raise serializers.ValidationError(_("This date is too far from today."))
        return day

    def validate(self, given: dict[str, Any]) -> Ticket:
        kind, given = OrderType(given["type"]), {k: v for k, v in given.items() if v is not None}
        if ("quantity" in given) == ("amount" in given):
            raise serializers.ValidationError(
                {"quantity": _("Give either a quantity or an amount.")}
            )
        for name, kinds in TAKEN_BY.items():
            if name in given and kind not in kinds:
                raise serializers.ValidationError(
                    {name: _("This type of order does not take this.")}
                )
            if name not in given and name in NEEDED_BY and kind in kinds:
                raise serializers.ValidationError({name: _("This type of order needs this.")})
        return Ticket(
            symbol=given["symbol"],
            side=Side(given["side"]),
            quantity=given.get("quantity", 0),
            type=kind,
            limit_micros=to_micros(given.get("limit_price", 0)),
            stop_micros=to_micros(given.get("stop_price", 0)),
            reason=given["reason"],
            amount_cents=to_cents(given.get("amount", 0)),
            trail_bp=to_bp(given.get("trail_percent", 0)),
            expires_on=given.get("expires_on"),
            take_profit_micros=to_micros(given.get("take_profit_price", 0)),
            stop_loss_micros=to_micros(given.get("stop_loss_price", 0)),
        )


def read_tickets(body: Any) -> list[Ticket]:
    """One order, or a list of them."""
    single, basket = _order_readers(get_language())
    if isinstance(body, list):
        return basket.run_validation(body)
    return [single.run_validation({} if body is None else body)]


@cache
def _order_readers(language: str) -> tuple[Any, Any]:
    """Making them costs more than using them. Their messages keep the first language they meet."""
    return NewOrder(), NewOrder(many=True, allow_empty=False, max_length=MAX_BASKET)  # type: ignore[call-arg]
