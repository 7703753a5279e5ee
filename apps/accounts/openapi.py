"""The OpenAPI schema, from each method's contract. Slow to import, so only its view does."""

import re
from functools import cache
from inspect import getdoc
from typing import Any, Union, get_args

import msgspec
from django.utils import translation
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.settings import patched_settings
from rest_framework.serializers import BaseSerializer

from apps.accounts.contract import Contract

PREFIX = "/api/v1/"
SETTINGS = {
    "TITLE": "Pregão",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "DESCRIPTION": (
        "Send `Authorization: Bearer TOKEN`, with a host's token or a seat's. Money is a decimal"
        ' string and dates are ISO. An error is `{"code", "detail"}`: 400 if malformed, 409 if the'
        " rules refuse it. A 408 means that the outcome is unknown: send a write to a match again"
        " under the same `Idempotency-Key`, and it takes effect once."
    ),
    "PREPROCESSING_HOOKS": ["apps.accounts.openapi.only_the_api"],
    "POSTPROCESSING_HOOKS": [],
    "COMPONENT_SPLIT_REQUEST": True,
    "APPEND_COMPONENTS": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
}
IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "schema": {"type": "string", "maxLength": 255},
}


class Error(msgspec.Struct):
    code: str
    detail: str  # In the language of Accept-Language.
    fields: Any = None


def only_the_api(endpoints: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    return [each for each in endpoints if each[0].startswith(PREFIX)]


class ContractSchema(AutoSchema):
    def __init__(self, pending: list[tuple[Any, dict[str, Any]]]) -> None:
        super().__init__()
        self.pending = pending

    @property
    def handler(self) -> Any:
        return getattr(self.view, self.method.lower())

    @property
    def contract(self) -> Contract:
        return self.handler.contract

    @property
    def words(self) -> list[str]:
        return re.findall(r"\w+", self.path.removeprefix(PREFIX))

    def get_operation_id(self) -> str:
        return "_".join([self.method.lower(), *self.words])

    def get_tags(self) -> list[str]:
        parts = self.path.removeprefix(PREFIX).split("/")
        return [f"match: {parts[2]}" if parts[0] == "matches" and parts[3:] else parts[0]]

    def get_summary(self) -> str:
        return re.split(r"(?<=\.)\s", self.get_description())[0].replace("`", "")

    def get_description(self) -> str:  # type: ignore[override]
        return getdoc(self.handler) or ""

    def get_auth(self) -> list[Any]:
        return [{"token": []}] if self.view.authentication_classes else []

    def get_response_serializers(self) -> None:
        """Or it would guess, and complain."""

    def get_override_parameters(self) -> list[Any]:
        return list(self.contract.query)

    def _get_parameters(self) -> list[Any]:
        is_held = self.method != "GET" and self.handler.__annotations__["return"].__name__ == "Held"
        return [*super()._get_parameters(), *[IDEMPOTENCY_KEY] * is_held]

    def _get_request_body(self, direction: str = "request") -> dict[str, Any] | None:
        if (body := self.contract.body) is None:
            return None
        return {"required": True, "content": {"application/json": {"schema": self._schema(body)}}}

    def _get_response_bodies(self, direction: str = "response") -> dict[str, Any]:
        declared, success = self.contract, dict[str, Any](description="Success")
        if declared.reply is not None:
            success["content"] = {declared.media_type: {"schema": self._schema(declared.reply)}}
        error = {"application/json": {"schema": self._schema(Error)}}
        return {
            str(declared.status): success,
            "default": {"description": "Error", "content": error},
        }

    def _schema(self, kind: Any) -> dict[str, Any]:
        if isinstance(kind, Union):  # type: ignore[arg-type]
            kind = get_args(kind)  # msgspec takes no union of untagged structs.
        if isinstance(kind, tuple):
            return {"anyOf": [self._schema(each) for each in kind]}
        if isinstance(kind, type) and issubclass(kind, BaseSerializer):
            kind = kind()
        if child := getattr(kind, "child", None):
            return {"type": "array", "items": self._schema(child), "minItems": 1}
        if isinstance(kind, BaseSerializer):
            return self._map_serializer(kind, "request")
        to_be_filled: dict[str, Any] = {}
        self.pending.append((kind, to_be_filled))
        return to_be_filled


class Generator(SchemaGenerator):
    def create_view(self, callback: Any, method: str, request: Any = None) -> Any:
        view = super().create_view(callback, method, request)
        view.schema = ContractSchema(self.pending)
        return view

    def parse(self, input_request: Any, public: bool) -> dict[str, Any]:
        """msgspec must see all the types at once, to tell apart those that share a name."""
        self.pending: list[tuple[Any, dict[str, Any]]] = []
        paths = super().parse(input_request, public)
        schemas, self.structs = msgspec.json.schema_components(
            [kind for kind, _ in self.pending], ref_template="#/components/schemas/{name}"
        )
        for (_, to_be_filled), schema in zip(self.pending, schemas, strict=True):
            to_be_filled.update(schema)
        return paths


@cache
def document() -> dict[str, Any]:
    with translation.override("en"), patched_settings(SETTINGS):
        generator = Generator()
        schema = generator.get_schema(public=True)
    schema["components"].setdefault("schemas", {}).update(generator.structs)
    return schema
