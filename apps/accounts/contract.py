"""What a REST method takes and gives. The OpenAPI schema is built from these declarations."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rest_framework.serializers import Serializer


@dataclass(frozen=True, slots=True)
class Contract:
    reply: Any
    status: int
    body: Any
    query: tuple[type[Serializer], ...]
    media_type: str


def contract[F: Callable[..., Any]](
    reply: Any = None,
    *,
    status: int = 200,
    body: Any = None,
    query: tuple[type[Serializer], ...] = (),
    media_type: str = "application/json",
) -> Callable[[F], F]:
    """Describes an APIView's method, whose docstring is the prose. It checks nothing.

    `reply` is any type that msgspec knows, or None for no content. `body` is such a type too, or
    a serializer's class, or `Kind(many=True)`, or a tuple of alternatives.
    """

    def declare(method: F) -> F:
        method.contract = Contract(reply, status, body, query, media_type)  # type: ignore[attr-defined]
        return method

    return declare
