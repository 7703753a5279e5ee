from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

import msgspec
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.accounts import outbound
from apps.accounts.api import encode
from apps.flows import checks, replies
from apps.flows.checks import Field
from apps.flows.steps.kinds import Call, Refused, attempts, kind
from apps.flows.values import Invalid

if TYPE_CHECKING:
    from apps.flows.models import Owner

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
OURS = {"host", "content-length", "transfer-encoding", "connection"}


def url(value: Any) -> str:
    try:
        if "${" not in (value := checks.text(value)):
            outbound.check_url(value)
    except outbound.OutboundError as error:
        raise Invalid(error) from None
    return value


def header_name(value: Any) -> str:
    if (name := checks.header_name(value)).lower() in OURS:
        raise Invalid(_("A flow cannot set the header %s.") % name)
    return name


def permit(owner: Owner, match_id: int | None, fields: dict[str, Any]) -> None:
    if not owner.may_call_out():
        raise Refused(_("The host does not let players' flows call other sites."), "not_allowed")


@kind(
    "http",
    gettext_lazy("HTTP call"),
    {
        "url": Field(url, filled=True, escape=partial(quote, safe="")),
        "method": Field(checks.one_of(METHODS), None),
        "query": Field(checks.mapping_of(str, checks.text), {}, filled=True),
        "headers": Field(checks.mapping_of(header_name, replies.header_value), {}, filled=True),
        "body": Field(checks.anything, None, filled=True),
        **attempts(10),
    },
    headline="url",
    has_effect=True,
    sees_secrets=True,
    permit=permit,
)
def http(call: Call) -> dict[str, Any]:
    from requests.structures import CaseInsensitiveDict  # Loaded with the first call.

    fields, body = call.fields, call.fields["body"]
    headers = CaseInsensitiveDict({"Idempotency-Key": call.key})
    if body is not None:
        is_text = isinstance(body, str)
        headers["Content-Type"] = replies.CONTENT_TYPES["text" if is_text else "json"]
        body = body.encode() if is_text else encode(body)
    headers.update(fields["headers"])
    method = fields["method"] or ("GET" if body is None else "POST")
    address = _with_query(fields["url"], fields["query"])
    try:
        answer = outbound.fetch(
            method, address, headers=headers, body=body, timeout_s=fields["timeout"]
        )
    except outbound.OutboundError as error:
        raise Invalid(error, "unreachable") from None
    if answer.status >= 300:
        call.printed = _text(answer)
        raise Invalid(_("The other site answered %d.") % answer.status, "http_status")
    lower_case = {name.lower(): value for name, value in answer.headers.items()}
    return {"status": answer.status, "headers": lower_case, "body": _body(answer)}


def _with_query(address: str, query: dict[str, str]) -> str:
    address = address.partition("#")[0]
    return f"{address}{'&' if '?' in address else '?'}{urlencode(query)}" if query else address


def _body(answer: outbound.Fetched) -> Any:
    if "json" not in answer.headers.get("Content-Type", "") or not answer.body:
        return _text(answer)
    try:
        return msgspec.json.decode(_text(answer))
    except msgspec.MsgspecError, RecursionError:
        raise Invalid(_("The other site's answer is not the JSON that it claims.")) from None


def _text(answer: outbound.Fetched) -> str:
    try:
        return answer.body.decode("utf-8-sig")
    except UnicodeDecodeError:
        return answer.body.decode("cp1252", errors="replace")
