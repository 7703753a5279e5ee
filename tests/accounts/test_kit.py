import re

from django.template import Context, Template
from django.template.loader import render_to_string
from django.utils import translation

from tests.servers import ROOT


@translation.override("en")
def test_the_page_for_a_server_error_needs_no_request_or_database():
    assert "Everything that was confirmed to you is saved." in render_to_string("500.html")


def test_an_unknown_address_gets_a_page_in_the_visitors_language(client):
    reply = client.get("/nowhere/", headers={"host": "localhost", "accept-language": "pt-BR"})
    assert (reply.status_code, "Página não encontrada" in reply.text) == (404, True)


@translation.override("en")
def test_the_guides_live_list_has_its_rows_and_a_blank_one():
    guide = (ROOT / "docs/interface.md").read_text(encoding="utf-8")
    [example] = re.findall(r"```django\n(.*?)```", guide, re.DOTALL)
    rows = [{"id": 7, "total": "1200"}]
    page = Template("{% load pregao %}" + example).render(Context({"rows": rows}))
    assert re.findall(r'data-format="money">(.*?)<', page) == ["R$1,200.00", "–"]


def test_a_mistyped_api_address_is_answered_in_json(client):
    reply = client.get("/api/v1/matches/1/order/")
    assert (reply.status_code, reply.json()["code"]) == (404, "not_found")
