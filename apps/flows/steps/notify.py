from typing import Any

from django.utils.translation import gettext_lazy

from apps.accounts import ntfy
from apps.accounts.outbound import OutboundError
from apps.flows import checks
from apps.flows.checks import Field
from apps.flows.steps import http
from apps.flows.steps.kinds import Call, Refused, kind
from apps.flows.values import Invalid, as_text
from apps.games.database import writing


def address(value: Any) -> str:
    try:
        return value if "${" in (value := checks.text(value)) else ntfy.clean_address(value)
    except OutboundError as error:
        raise Invalid(error) from None


@kind(
    "notify",
    gettext_lazy("Notification"),
    {
        "to": Field(address, filled=True),
        "title": Field(checks.text, "Pregão", filled=True),
        "message": Field(as_text, "${previous}", filled=True),
    },
    headline="title",
    has_effect=True,
    sees_secrets=True,
    permit=http.permit,
)
def notify(call: Call) -> Any:
    """It only joins ntfy's queue, which does the sending and the retrying."""
    try:
        with writing():
            push = ntfy.send(call.fields["to"], call.fields["title"], call.fields["message"])
    except OutboundError as error:
        raise Invalid(error) from None
    if push.problem:
        raise Refused(push.problem, "too_many_messages")
    return call.names["previous"]
