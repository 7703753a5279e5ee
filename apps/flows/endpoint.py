"""The HTTP initializer, at /flows/{scope}/{slug}/."""

import hashlib
import hmac
from collections.abc import Callable
from functools import wraps
from typing import Any

import msgspec
from django.core.exceptions import BadRequest, SuspiciousOperation
from django.http import HttpRequest, QueryDict
from django.http.multipartparser import MultiPartParserError
from django.http.response import HttpResponseBase
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from apps.accounts.api import Problem, error_response
from apps.accounts.authentication import bearer_token
from apps.flows import holding, inputs, limits, orchestrator, rows, secrets, vault
from apps.flows.definition import Definition
from apps.flows.library import decoded, methods_of
from apps.flows.models import Flow, Run
from apps.flows.owners import is_active, owner_of_token
from apps.flows.placeholders import fill
from apps.flows.values import Invalid, as_text, plain

FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
ERROR_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "60"},
    503: {"Retry-After": "1"},
}

type View = Callable[..., HttpResponseBase]


def answering_errors(view: View) -> View:
    @csrf_exempt  # No cookie counts here.
    @wraps(view)
    def respond(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        try:
            return view(request, **kwargs)
        except Invalid as error:
            status = 409 if error.code == "idempotency_key_reused" else 400
            return error_response(error.code, str(error), status)
        except Problem as error:
            response = error_response(str(error.get_codes()), str(error), error.status_code)
            for name, value in ERROR_HEADERS.get(error.status_code, {}).items():
                response[name] = value
            return response

    return respond


@answering_errors
def call(request: HttpRequest, scope: str, slug: str, path: str = "") -> HttpResponseBase:
    flow = rows.find(Flow, "slug", slug.lower())
    if flow is None or flow.definition.scope != scope or not flow.definition.enabled:
        raise Problem("not_found", _("There is no such flow."), 404)
    if scope == "scheduler":
        raise Problem("forbidden", _("Only its schedule starts this flow."), 403)
    definition = flow.definition
    authenticate(request, flow)
    if request.method not in (methods := methods_of(flow)):
        allowed = ", ".join(methods)
        response = error_response("method_not_allowed", _("This flow takes %s.") % allowed, 405)
        response["Allow"] = allowed
        return response
    given = extract(request, definition, [part for part in path.split("/") if part])
    run = orchestrator.new_run(flow, given, "http", idempotency_key(request, definition, given))
    holding.admit(flow)
    if definition.respond == "at_once":
        return holding.accepted(orchestrator.start(run).id)
    return holding.hold(run, definition.timeout)


@answering_errors
@require_safe
def result(request: HttpRequest, run_id: str) -> HttpResponseBase:
    run = (
        Run.objects.select_related("flow").defer("state", "log", "result").filter(id=run_id).first()
    )
    if run is None:
        raise Problem("not_found", _("There is no such run, or it is no longer kept."), 404)
    # An open or a signed flow's caller has no token. Only that caller was told the id.
    needs_token = run.definition.scope != "public" or run.definition.auth == "token"
    if needs_token or run.trigger != "http":
        is_owner = owner_of_token(bearer_token(request)) == run.flow.owner
        if not is_owner and not (run.trigger == "http" and has_flow_token(request, run.flow)):
            raise refusal()
    return holding.outcome(run_id, unfinished=holding.accepted)


def authenticate(request: HttpRequest, flow: Flow) -> None:
    definition = flow.definition
    if definition.scope == "internal":
        is_known = owner_of_token(bearer_token(request)) == flow.owner
    elif definition.auth == "hmac":
        expected = hmac.new(key_of(flow).encode(), body_of(request), hashlib.sha256).hexdigest()
        signature = request.headers.get(definition.signature_header, "").strip().lower()
        is_known = constant_time_compare(signature.removeprefix("sha256="), expected)
    else:
        is_known = definition.auth == "open" or has_flow_token(request, flow)
    if not is_known:
        raise refusal()
    if not is_active(flow.owner):
        raise Problem("not_found", _("There is no such flow."), 404)


def has_flow_token(request: HttpRequest, flow: Flow) -> bool:
    token = bearer_token(request) or request.GET.get("token", "")
    return flow.definition.scope == "public" and constant_time_compare(token, key_of(flow))


def key_of(flow: Flow) -> str:
    name = flow.definition.auth_secret
    try:
        return secrets.read(flow.owner, [name])[name] if name else vault.unseal(flow.sealed_key)
    except KeyError, Invalid:
        raise Problem("no_key", _("This flow's owner must set its key."), 503) from None


def refusal() -> Problem:
    return Problem("not_authenticated", _("The token or the signature is missing or wrong."), 401)


def idempotency_key(request: HttpRequest, definition: Definition, given: Any) -> str:
    key = request.META.get("HTTP_IDEMPOTENCY_KEY", "")
    if definition.idempotency_key:
        declared = fill(definition.idempotency_key, {"inputs": given})
        key = key if declared in (None, "") else as_text(declared)
    return checked_key(key)


def checked_key(key: str) -> str:
    if len(key) > limits.KEY_CHARS:
        message = _("An Idempotency-Key has at most %(limit)d characters.")
        raise Invalid(message % {"limit": limits.KEY_CHARS})
    return key


def extract(request: HttpRequest, definition: Definition, parts: list[str]) -> Any:
    in_path = [each.name for each in definition.inputs if each.source == "path"]
    if len(parts) > len(in_path):
        raise Problem("not_found", _("There is no such flow."), 404)
    is_signed = definition.scope == "public" and definition.auth == "hmac"
    query = {} if is_signed else request.GET.dict()
    if definition.scope == "public" and definition.auth == "token":
        query.pop("token", None)
    body = parsed_body(request)
    if not definition.inputs:
        return plain(query if body is None else body)
    fields = body if isinstance(body, dict) else {}
    sources: dict[str | None, Any] = {"body": fields, "query": query, None: query | fields}

    def find(each: inputs.Input) -> Any:
        if each.source == "path":
            return dict(zip(in_path, parts, strict=False)).get(each.name)
        return (request.headers if each.source == "header" else sources[each.source]).get(each.key)

    return plain(inputs.gathered(definition.inputs, find))


def body_of(request: HttpRequest) -> bytes:
    try:
        if len(request.body) <= limits.BODY_BYTES:
            return request.body
    except SuspiciousOperation:
        pass
    detail = _("The body is larger than %(bytes)d bytes.") % {"bytes": limits.BODY_BYTES}
    raise Problem("too_large", detail, 413)


def parsed_body(request: HttpRequest) -> Any:
    """Many senders label JSON as a form or as text, so what it is counts before its label."""
    if not (text := decoded(body_of(request)).strip()):
        return None
    try:
        return msgspec.json.decode(text)
    except (msgspec.MsgspecError, RecursionError) as error:
        if "json" in (request.content_type or "") or text[0] == "{":
            detail = _("The body is not valid JSON: %(cause)s") % {"cause": error}
            raise Invalid(detail, "malformed") from None
    try:
        if request.content_type == MULTIPART:
            return request.POST.dict()
        return QueryDict(text).dict() if request.content_type == FORM and "=" in text else text
    except BadRequest, MultiPartParserError, SuspiciousOperation:
        raise Invalid(_("The body is not a valid form."), "malformed") from None
