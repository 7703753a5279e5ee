import re

import pytest
import schemathesis

from tests.routes import routes

METHODS = ("get", "post", "put", "patch", "delete")


def api_methods():
    for route in routes():
        if route.pattern.startswith("api/v1/"):
            view = getattr(route.view, "cls", None)
            assert view, f"{route.pattern} is no APIView, so the schema would miss it"
            path = "/" + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", route.pattern)
            yield from (
                (path, name, getattr(view, name)) for name in METHODS if hasattr(view, name)
            )


@pytest.fixture
def schema(client):
    return client.get("/api/schema/").json()


def test_every_method_of_the_api_declares_its_contract():
    methods = list(api_methods())
    assert len(methods) > 20
    assert [(path, name) for path, name, each in methods if not hasattr(each, "contract")] == []


def test_the_schema_is_valid_and_has_every_method(schema):
    schemathesis.openapi.from_dict(schema).validate()
    found = {(path, name) for path, methods in schema["paths"].items() for name in methods}
    assert found == {(path, name) for path, name, _ in api_methods()}


def test_an_order_is_described_with_its_limits_and_its_reply(schema):
    post = schema["paths"]["/api/v1/matches/{match_id}/orders/"]["post"]
    single, basket = post["requestBody"]["content"]["application/json"]["schema"]["anyOf"]
    assert single["properties"]["quantity"]["maximum"] == 10**9
    assert single["properties"]["side"]["enum"] == ["buy", "sell"]
    assert basket["items"] == single
    assert "Idempotency-Key" in [each["name"] for each in post["parameters"]]
    reply = post["responses"]["201"]["content"]["application/json"]["schema"]["anyOf"][0]["$ref"]
    assert "filled_quantity" in schema["components"]["schemas"][reply.split("/")[-1]]["required"]
