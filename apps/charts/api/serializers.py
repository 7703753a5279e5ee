"""The form of what is sent, and its limits."""

from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from apps.accounts import ntfy
from apps.accounts.outbound import OutboundError
from apps.charts.models import Alert, Drawing
from apps.charts.places import LONGEST_AVERAGE, MOST_AVERAGES, WIDEST_CLUSTER_PERCENT
from apps.charts.tracks import DAY, INTERVALS
from apps.games.api.serializers import MAX_CASH, MAX_CONTRIBUTION, MAX_QUANTITY, Strict, money_field
from apps.market import feeds
from apps.market.feeds.base import LARGEST_PRICE
from apps.market.findings import DataError
from apps.market.symbols import parse_symbols

MAX_TEXT_CHARS = 500
MOST_SYMBOLS = 200
YEARS = range(1971, 3000)
TARGETS = ("above", "below", "price", "line", "average", "cluster")


def price_field(**options: Any) -> serializers.DecimalField:
    """An index's points go further than an order's price."""
    least, most = Decimal("1e-6"), Decimal(LARGEST_PRICE)
    return serializers.DecimalField(
        15, 6, min_value=least, max_value=most, required=False, **options
    )


def period_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=2, max_value=LONGEST_AVERAGE, **options)


class TimeField(serializers.CharField):
    """A date, or a moment with its time zone."""

    def run_validation(self, data: Any = serializers.empty) -> Any:
        text = super().run_validation(data)
        try:
            if len(text) <= len("2020-01-31"):
                when = date.fromisoformat(text)
            elif (moment := datetime.fromisoformat(text)).tzinfo:
                when = moment.astimezone(UTC)
            else:
                raise ValueError(text)
            YEARS.index(when.year)
        except ValueError, OverflowError:
            message = _("Give a date such as 2020-03-09, or a time such as 2020-03-09T13:05Z.")
            raise serializers.ValidationError(message) from None
        return when


class MarkFields(Strict):
    price = price_field()
    text = serializers.CharField(max_length=MAX_TEXT_CHARS, allow_blank=True, required=False)
    shared = serializers.ChoiceField(["private", "team", "room"], required=False)


class DrawingFields(MarkFields):
    time = TimeField(required=False)
    end_time = TimeField(required=False)
    end_price = price_field()


class NewDrawing(DrawingFields):
    symbol = serializers.CharField(max_length=48)
    kind = serializers.ChoiceField(Drawing.Kind.values)


class DrawingChange(DrawingFields):
    version = serializers.IntegerField()


class PreparedOrder(Strict):
    side = serializers.ChoiceField(["buy", "sell"])
    quantity = serializers.IntegerField(min_value=1, max_value=MAX_QUANTITY)
    limit_price = price_field(allow_null=True)


class AlertFields(MarkFields):
    above = price_field()
    below = price_field()
    direction = serializers.ChoiceField(Alert.Direction.values, required=False)
    order = PreparedOrder(required=False, allow_null=True)
    pause = serializers.BooleanField(required=False)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if len(given.keys() & set(TARGETS)) > 1:
            raise serializers.ValidationError(self.one_target())
        for side in given.keys() & {"above", "below"}:
            if given.setdefault("direction", side) != side:
                raise serializers.ValidationError({"direction": [_("It contradicts the price.")]})
            given["price"] = given.pop(side)
        return given

    def one_target(self) -> str:
        return _("Give exactly one of: %s.") % ", ".join(TARGETS)


class NewAlert(AlertFields):
    symbol = serializers.CharField(max_length=48)
    line = serializers.IntegerField(min_value=1, max_value=2**62, required=False)
    average = period_field(required=False)
    cluster = serializers.BooleanField(required=False)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        given = super().validate(given)
        if not (kinds := [kind for kind in Alert.Kind.values if given.get(kind)]):
            raise serializers.ValidationError(self.one_target())
        return given | {"kind": kinds[0]}


class AlertChange(AlertFields):
    version = serializers.IntegerField()
    armed = serializers.BooleanField(required=False)


class SymbolQuery(serializers.Serializer):
    symbol = serializers.CharField(max_length=48, required=False)


class VersionQuery(serializers.Serializer):
    version = serializers.IntegerField(required=False)


class PlotQuery(serializers.Serializer):
    symbol = serializers.CharField(max_length=48)
    interval = serializers.ChoiceField(INTERVALS, default=DAY)


class Address(Strict):
    address = serializers.CharField(max_length=ntfy.MAX_ADDRESS_CHARS, allow_blank=True)

    def validate_address(self, text: str) -> str:
        try:
            return text and ntfy.clean_address(text)
        except OutboundError as error:
            raise serializers.ValidationError(str(error)) from None


class DeskChange(Strict):
    name = serializers.CharField(max_length=80, required=False)
    feed = serializers.ChoiceField(list(feeds.NAMES), required=False)
    averages = serializers.ListField(child=period_field(), max_length=MOST_AVERAGES, required=False)
    cluster_percent = serializers.DecimalField(
        4, 2, min_value=Decimal("0.01"), max_value=WIDEST_CLUSTER_PERCENT, required=False
    )

    def validate_feed(self, name: str) -> str:
        if name not in feeds.offered():
            raise serializers.ValidationError(_("This server is not set up for that feed."))
        return name

    def validate_averages(self, periods: list[int]) -> list[int]:
        return sorted(set(periods))

    def validate_cluster_percent(self, percent: Decimal) -> float:
        return float(percent)


class NewDesk(DeskChange):
    name = serializers.CharField(max_length=80)


class Symbols(Strict):
    symbols = serializers.CharField(max_length=20 * MOST_SYMBOLS)

    def validate_symbols(self, text: str) -> tuple[str, ...]:
        try:
            return parse_symbols(text)
        except DataError as error:
            raise serializers.ValidationError(str(error)) from None


class NewLiveMatch(Strict):
    name = serializers.CharField(max_length=80)
    end = serializers.DateField()
    cash = money_field("0.01", MAX_CASH, default=Decimal(100_000))
    monthly_contribution = money_field("0", MAX_CONTRIBUTION, default=Decimal(0))
    rules = serializers.DictField(default=dict)
