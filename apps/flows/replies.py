"""Output adapters: a run's result as a status, headers, and a body in JSON, text or CSV."""

import csv
import io
import re
from typing import Any

from django.http import HttpResponse
from django.utils.translation import gettext as _

from apps.accounts.api import encode, error_response
from apps.flows import checks
from apps.flows.checks import Field
from apps.flows.sandbox import MAX_RESULT_SIZE
from apps.flows.values import Invalid, as_text

# The reply comes from this site's own origin, so it may not set cookies, redirect or be a page.
HEADERS = (
    "Access-Control-Allow-Origin",
    "Cache-Control",
    "Content-Disposition",
    "Content-Language",
    "ETag",
    "Retry-After",
)
NOT_OURS = re.compile(r"x-(accel-|sendfile|lighttpd-|frame-options|content-type-options|run-id)")
FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
CONTENT_TYPES = {
    "json": "application/json",
    "text": "text/plain; charset=utf-8",
    "csv": "text/csv; charset=utf-8",
}
WITHOUT_BODY = (204, 205)


def status(value: Any) -> int:
    if (number := checks.between(200, 599, checks.integer)(value)) // 100 == 3:
        raise Invalid(_("A flow cannot redirect."))
    return number


def header_name(value: Any) -> str:
    name = checks.header_name(value)
    is_custom = name.lower().startswith("x-") and not NOT_OURS.match(name.lower())
    return name if is_custom else checks.one_of([*HEADERS, "X-…"])(name)


def header_value(value: Any) -> str:
    if not (value := checks.short_text(2000)(value)).isprintable():
        raise Invalid(_("A header has characters that HTTP does not allow."))
    return value


FIELDS = {
    "status": Field(status, 200, filled=True),
    "headers": Field(checks.mapping_of(header_name, header_value), {}, filled=True),
    "format": Field(checks.one_of(CONTENT_TYPES), "json", filled=True),
    "body": Field(checks.anything, "${previous}", filled=True),
}
DEFAULTS = {name: field.default for name, field in FIELDS.items()}


def check_table(rows: Any) -> None:
    """Before the run is called a success."""
    kinds = {type(row) for row in rows} if isinstance(rows, list) else {None}
    if kinds not in (set(), {dict}, {list}):
        raise Invalid(_("For CSV, the body must be a list of rows."))
    if kinds == {dict} and len(rows) * len(_columns(rows)) > MAX_RESULT_SIZE:
        raise Invalid(_("The result is larger than %d characters.") % MAX_RESULT_SIZE)


def response_for(run_id: str, result: dict[str, Any]) -> HttpResponse:
    if error := result.get("error"):
        response = error_response(
            error["code"], failure_text(error), 500, step=error["step"], run_id=run_id
        )
    else:
        body = b"" if result["status"] in WITHOUT_BODY else _body(result["format"], result["body"])
        content_type = CONTENT_TYPES[result["format"]]
        response = HttpResponse(body, content_type, result["status"], headers=result["headers"])
    response["X-Run-Id"] = run_id
    return response


def failure_text(error: dict[str, Any]) -> str:
    return f"{error['step']}: {error['message']}" if error["step"] else error["message"]


def _body(format: str, body: Any) -> bytes | str:
    if format == "csv":
        return _csv(body)
    return encode(body) if format == "json" else "" if body is None else as_text(body)


def _csv(rows: list[Any]) -> str:
    if rows and isinstance(rows[0], dict):
        columns = _columns(rows)
        rows = [columns, *([row.get(name) for name in columns] for row in rows)]
    out = io.StringIO()
    csv.writer(out).writerows(map(_cell, row) for row in rows)
    return out.getvalue()


def _columns(rows: list[dict[str, Any]]) -> list[str]:
    return list({name: None for row in rows for name in row})


def _cell(value: Any) -> str:
    text = "" if value is None else as_text(value)
    is_formula = (
        isinstance(value, str) and FORMULA.match(text) and not checks.NUMBER.fullmatch(text)
    )
    return f"'{text}" if is_formula else text
