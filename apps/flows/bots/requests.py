"""What a script asks for, read by the API's own serializers and turned into the same commands."""

from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

import msgspec
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.fields import empty

from apps.accounts.api import in_one_line
from apps.engine import commands, records
from apps.engine.money import to_cents
from apps.flows.sandbox import ScriptError
from apps.games import instructions
from apps.games.api.serializers import MAX_BASKET, NewOrder, Strict
from apps.games.money import api as money
from apps.games.money.instructions import by_identity
from apps.games.scene import Scene

MAX_A_DAY = 2 * MAX_BASKET

type Asked = Annotated[list[tuple[str, dict[str, Any]]], msgspec.Meta(max_length=MAX_A_DAY)]
_decode = msgspec.json.Decoder(Asked, float_hook=Decimal).decode


class Numbered(Strict):
    id = serializers.IntegerField(min_value=1, max_value=2**62)


class Redemption(Numbered, money.Redemption):
    pass


def order(scene: Scene, portfolio: int, ticket: records.Ticket) -> commands.Command:
    tickets = instructions.PlaceOrders(0, portfolio, [ticket]).command(scene).tickets
    return commands.PlaceOrders(portfolio, tickets)


def rebalance(scene: Scene, portfolio: int, given: Any) -> commands.Command:
    return commands.Rebalance(portfolio, by_identity(scene, given["weights"]), given["reason"])


def plan(scene: Scene, portfolio: int, given: Any) -> commands.Command:
    shares = by_identity(scene, given["shares"])
    return commands.SetPlan(portfolio, records.Plan(shares, given["offers"], given["reason"]))


def invest(_scene: Scene, portfolio: int, given: Any) -> commands.Command:
    return commands.Invest(portfolio, given["offer"], to_cents(given["amount"]))


def redeem(_scene: Scene, portfolio: int, given: Any) -> commands.Command:
    return commands.Redeem(portfolio, given["id"], given["amount"] and to_cents(given["amount"]))


def cancel(_scene: Scene, portfolio: int, given: Any) -> commands.Command:
    return commands.CancelOrder(portfolio, given["id"])


def cancel_bond_order(_scene: Scene, portfolio: int, given: Any) -> commands.Command:
    return commands.CancelBondOrder(portfolio, given["id"])


KINDS: dict[str, tuple[type[Strict], Callable[[Scene, int, Any], commands.Command]]] = {
    "order": (NewOrder, order),
    "cancel": (Numbered, cancel),
    "rebalance": (money.TargetWeights, rebalance),
    "plan": (money.NewPlan, plan),
    "invest": (money.Investment, invest),
    "redeem": (Redemption, redeem),
    "cancel_bond_order": (Numbered, cancel_bond_order),
}


NEED_A_REASON = ("order", "rebalance", "plan")


def serializer_for(kind: str, names: frozenset[str]) -> Strict:
    """Without the optional fields that were not given, which it would only visit and skip."""
    serializer = KINDS[kind][0]()
    for name, field in list(serializer.fields.items()):
        if name not in names and not field.required and field.default is empty:
            del serializer.fields[name]
    return serializer


class Request(NamedTuple):
    kind: str
    symbol: str  # As the script wrote it, if it wrote one.
    given: Any
    problem: str = ""  # What the API would have answered with a 400.

    def command(self, scene: Scene, portfolio: int) -> commands.Command:
        return KINDS[self.kind][1](scene, portfolio, self.given)


class Reader:
    """For one thread. Making a serializer takes far longer than using one."""

    def __init__(self, default_reason: str) -> None:
        self.default_reason = default_reason
        self.serializer = lru_cache(32)(serializer_for)

    def read(self, text: str) -> list[Request]:
        try:
            return [self._one(kind, fields) for kind, fields in _decode(text)]
        except ValueError, KeyError, ArithmeticError, RecursionError:
            raise ScriptError(_("The script's requests could not be read.")) from None

    def _one(self, kind: str, fields: dict[str, Any]) -> Request:
        symbol = str(fields.get("symbol", ""))[:48]
        if self.default_reason and kind in NEED_A_REASON and not fields.get("reason"):
            fields["reason"] = self.default_reason
        try:
            return Request(
                kind, symbol, self.serializer(kind, frozenset(fields)).run_validation(fields)
            )
        except serializers.ValidationError as error:
            return Request(kind, symbol, None, in_one_line(error))
