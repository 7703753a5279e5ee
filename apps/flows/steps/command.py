"""Game commands. Each takes what its REST endpoint takes, and goes the same way to the worker."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec
from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext, gettext_lazy
from rest_framework import serializers as fields
from rest_framework.exceptions import ValidationError

from apps.accounts.api import Problem, in_one_line
from apps.engine.money import to_cents
from apps.flows import checks
from apps.flows.bots.instructions import MarkAsBot
from apps.flows.bots.options import BotOptions
from apps.flows.checks import Field
from apps.flows.steps.kinds import Call, Refused, attempts, kind
from apps.flows.values import Invalid
from apps.games import dispatch, instructions, shapes
from apps.games.access import Role, Viewer
from apps.games.api import serializers
from apps.games.api.base import checked
from apps.games.envelopes import Instruction
from apps.games.frames import announce_ending
from apps.games.money import api as money_api
from apps.games.money import instructions as money

if TYPE_CHECKING:
    from apps.flows.models import Owner


class Command(NamedTuple):
    role: Role
    instruction: Callable[[Viewer, Any], Instruction]
    output: Callable[[Any], Any] = lambda reply: reply


class OrderId(serializers.Strict):
    id = fields.IntegerField(min_value=1, max_value=2**62)


class HoldingToRedeem(OrderId, money_api.Redemption):
    pass


def place(viewer: Viewer, given: Any) -> Instruction:
    seat, tickets = viewer.own_seat, serializers.read_tickets(given)
    return instructions.PlaceOrders(seat.pk, seat.portfolio, tickets, isinstance(given, list))


def cancel(viewer: Viewer, given: Any) -> Instruction:
    seat = viewer.own_seat
    return instructions.CancelOrder(seat.pk, seat.portfolio, checked(OrderId, given)["id"])


def orders(reply: dict[str, Any]) -> Any:
    """With their money as Decimal."""
    if "results" in reply:
        return [orders(each) for each in reply["results"]]
    return msgspec.structs.asdict(msgspec.convert(reply, shapes.Order))


def invest(viewer: Viewer, given: Any) -> Instruction:
    seat, given = viewer.own_seat, checked(money_api.Investment, given)
    return money.Invest(seat.pk, seat.portfolio, given["offer"], to_cents(given["amount"]))


def redeem(viewer: Viewer, given: Any) -> Instruction:
    seat, given = viewer.own_seat, checked(HoldingToRedeem, given)
    cents = given["amount"] and to_cents(given["amount"])
    return money.Redeem(seat.pk, seat.portfolio, given["id"], cents)


def rebalance(viewer: Viewer, given: Any) -> Instruction:
    seat = viewer.own_seat
    return money.Rebalance(seat.pk, seat.portfolio, **checked(money_api.TargetWeights, given))


COMMANDS = {
    "order": Command(Role.SEAT, place, orders),
    "cancel": Command(Role.SEAT, cancel, orders),
    "rebalance": Command(Role.SEAT, rebalance, orders),
    "invest": Command(Role.SEAT, invest),
    "redeem": Command(Role.SEAT, redeem),
    "start": Command(Role.HOST, lambda _, given: instructions.Start()),
    "speed": Command(
        Role.HOST, lambda _, given: instructions.SetSpeed(**checked(serializers.Speed, given))
    ),
    "step": Command(
        Role.HOST, lambda _, given: instructions.Step(**checked(serializers.Step, given))
    ),
    "stop": Command(Role.HOST, lambda _, given: instructions.Stop()),
}


def permit(owner: Owner, match_id: int | None, fields: dict[str, Any]) -> None:
    viewer = owner.viewer(match_id)
    try:
        viewer.require(COMMANDS[fields["command"]].role)
    except PermissionDenied as error:
        raise Refused(error, "not_allowed") from None
    if viewer.seat and not BotOptions.of(viewer.match).allowed:
        raise Refused(gettext("This match allows no bots, so a flow cannot trade."), "not_allowed")


@kind(
    "command",
    gettext_lazy("Game command"),
    {
        "command": Field(checks.one_of(COMMANDS)),
        "with": Field(checks.anything, {}, filled=True),
        **attempts(dispatch.TIMEOUT_S, retries=2),
    },
    headline="command",
    has_effect=True,
    permit=permit,
)
def command(call: Call) -> Any:
    """Under the step's key, so that it takes effect once however often the step is tried."""
    viewer, chosen = call.viewer(), COMMANDS[call.fields["command"]]
    try:
        instruction = chosen.instruction(viewer, call.fields["with"])
        if viewer.seat and not viewer.seat.bot:
            dispatch.call(viewer.match, MarkAsBot(viewer.seat.pk), timeout_s=call.fields["timeout"])
        reply = dispatch.call(
            viewer.match,
            instruction,
            sender=viewer.name,
            key=call.key,
            timeout_s=call.fields["timeout"],
        )
    except ValidationError as error:
        raise Refused(in_one_line(error)) from None
    except Problem as problem:
        failure = Refused if problem.status_code == 409 else Invalid
        raise failure(problem.detail, str(problem.get_codes())) from None
    if isinstance(instruction, instructions.Stop):
        announce_ending(viewer.match.topic, "stopped")
    return chosen.output(reply)
