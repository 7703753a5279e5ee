"""The form of what is sent about strategies, bots and backtests."""

import math
from datetime import date
from decimal import Decimal
from typing import Any

import msgspec
from django.utils.translation import gettext as _
from rest_framework import serializers

from apps.engine.rules import Rules
from apps.flows.bots.options import LONGEST_BUDGET_S, SHORTEST_BUDGET_S
from apps.flows.bots.script import Params
from apps.flows.sandbox import MAX_CODE_CHARS
from apps.games import nicknames
from apps.games.api.serializers import MAX_CASH, MAX_CONTRIBUTION, Strict, money_field
from apps.market.models import PRACTICE

MAX_VARIANTS = 200
LARGEST_PARAM = 10**15
RULES = [name for name in Rules.__struct_fields__ if name != "blind"]


def code_field(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=MAX_CODE_CHARS, trim_whitespace=False, **options)


def read_params(given: dict[str, Any]) -> dict[str, Any]:
    plain = {name: float(v) if isinstance(v, Decimal) else v for name, v in given.items()}
    try:
        params = msgspec.convert(plain, Params)
        if all(isinstance(each, str) or abs(each) <= LARGEST_PARAM for each in params.values()):
            return params
    except msgspec.ValidationError:
        pass
    raise serializers.ValidationError(
        _("Give at most 20 parameters, each a number or a short text.")
    )


class NewStrategy(Strict):
    name = serializers.CharField(max_length=60)
    code = code_field()


class Source(Strict):
    code = code_field()


class ChosenScript(Strict):
    strategy = serializers.CharField(
        max_length=18, required=False, help_text="The id of a saved or a built-in strategy."
    )
    code = code_field(required=False, help_text="In place of `strategy`.")
    name = serializers.CharField(max_length=60, required=False)
    params = serializers.DictField(default=dict)

    def validate_params(self, given: dict[str, Any]) -> dict[str, Any]:
        return read_params(given)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if ("strategy" in given) == ("code" in given):
            raise serializers.ValidationError(
                {"strategy": _("Give either a strategy or its code.")}
            )
        return given


class NewRival(ChosenScript):
    def validate_name(self, typed: str) -> str:
        return nicknames.clean(typed)


class NewBacktestInMatch(ChosenScript):
    start = serializers.DateField(required=False, help_text="By default, as early as it can.")
    end = serializers.DateField(required=False, help_text="By default, as late as it can.")
    sweep = serializers.DictField(
        child=serializers.ListField(min_length=1, max_length=MAX_VARIANTS),
        default=dict,
        help_text="The values to try, by parameter.",
    )
    held_out_from = serializers.DateField(
        required=False, help_text="For a sweep. By default, the last 30% of the days are held out."
    )

    def validate_sweep(self, given: dict[str, list[Any]]) -> dict[str, list[Any]]:
        read_params({name: values[0] for name, values in given.items()})
        if math.prod(map(len, given.values())) > MAX_VARIANTS:
            message = _("A sweep tries at most %d combinations.") % MAX_VARIANTS
            raise serializers.ValidationError(message)
        return {
            name: [read_params({name: each})[name] for each in values]
            for name, values in given.items()
        }


class NewBacktest(NewBacktestInMatch):
    market = serializers.CharField(max_length=60, default=PRACTICE)
    cash = money_field("0.01", MAX_CASH, default=Decimal(100_000))
    monthly_contribution = money_field("0", MAX_CONTRIBUTION, default=Decimal(0))
    rules = serializers.DictField(default=dict)
    seed = serializers.IntegerField(
        min_value=0, max_value=2**31, default=0, help_text="Of the practice market and the banks."
    )

    def validate_rules(self, given: dict[str, Any]) -> dict[str, Any]:
        if unknown := sorted(given.keys() - RULES):
            message = _("There is no rule named %(name)s. The rules are: %(known)s.")
            known = ", ".join(RULES)
            raise serializers.ValidationError(message % {"name": unknown[0][:40], "known": known})
        return given


class NewBotOptions(Strict):
    allowed = serializers.BooleanField()
    budget_s = serializers.FloatField(min_value=SHORTEST_BUDGET_S, max_value=LONGEST_BUDGET_S)


class Done(Strict):
    done = serializers.IntegerField(
        min_value=0,
        max_value=(date.max - date.min).days,
        default=None,
        allow_null=True,
        help_text="The `day` that you have finished with. Leave it out of the first call.",
    )
