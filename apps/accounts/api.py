"""What every REST endpoint shares: JSON in and out, and errors as {"code", "detail"}."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import IO, Any

import msgspec
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.functional import Promise
from django.utils.translation import gettext as _
from django.views.defaults import page_not_found
from rest_framework import exceptions
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.response import Response

MAX_BODY_BYTES = 1_000_000
MAX_PROBLEMS_SHOWN = 5


class Problem(exceptions.APIException):
    """409 by default: well formed, but refused by the rules."""

    def __init__(self, code: str, detail: str, status: int = 409) -> None:
        super().__init__(detail, code)
        self.status_code = status


def _as_text(value: object) -> str:
    if isinstance(value, str | Promise):  # Lazy translations, and DRF's kinds of str.
        return "".join([*str(value)])
    raise NotImplementedError(type(value))


encode = msgspec.json.Encoder(enc_hook=_as_text).encode
decode = msgspec.json.Decoder(float_hook=Decimal).decode


def json_response(data: Any, status: int = 200) -> HttpResponse:
    return HttpResponse(encode(data), "application/json", status)


def error_response(code: str, detail: str, status: int, **more: Any) -> HttpResponse:
    return json_response({"code": code, "detail": detail, **more}, status)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """A program that mistypes an address gets JSON, and a person a page."""
    if request.path.startswith("/api/"):
        return error_response("not_found", str(exceptions.NotFound.default_detail), 404)
    return page_not_found(request, exception)


class JsonParser(BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        body = stream.read(MAX_BODY_BYTES + 1)
        if len(body) > MAX_BODY_BYTES:
            detail = _("The body is larger than %(bytes)d bytes.") % {"bytes": MAX_BODY_BYTES}
            raise Problem("too_large", detail, 413)
        try:
            return decode(body)
        except (ValueError, ArithmeticError, RecursionError) as error:
            detail = _("The body is not valid JSON: %(cause)s") % {"cause": error}
            raise Problem("malformed", detail, 400) from None


class JsonRenderer(BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(self, data: Any, *_media_type_and_context: Any) -> bytes:
        return b"" if data is None else encode(data)


def handle_error(error: Exception, context: Any) -> Response | None:
    from rest_framework.views import exception_handler  # That module imports this one.

    if isinstance(error, Http404):
        error = exceptions.NotFound()
    elif isinstance(error, PermissionDenied):
        error = exceptions.PermissionDenied()
    response = exception_handler(error, context)
    if response is None:
        return None
    assert isinstance(error, exceptions.APIException)
    if isinstance(error, exceptions.ValidationError):
        response.data = {"code": "invalid", "detail": in_one_line(error), "fields": error.detail}
    else:
        response.data = {"code": error.get_codes(), "detail": error.detail}
    return response


def in_one_line(error: exceptions.ValidationError) -> str:
    return " ".join(list(_problems(error.detail, ()))[:MAX_PROBLEMS_SHOWN])


def _problems(detail: Any, where: tuple[str, ...]) -> Iterator[str]:
    if isinstance(detail, Mapping):
        for name, inner in detail.items():
            place = f"#{name + 1}" if isinstance(name, int) else name
            yield from _problems(inner, where if name == "non_field_errors" else (*where, place))
    elif isinstance(detail, list):
        for line, inner in enumerate(detail, 1):
            yield from _problems(inner, where if isinstance(inner, str) else (*where, f"#{line}"))
    else:
        yield f"{' '.join(where)}: {detail}" if where else str(detail)
