"""Saving, importing and exporting flows, and the templates that ship."""

import json
import re

import pytest
from django.core.management import CommandError, call_command

from apps.flows import limits
from apps.flows.models import Flow, Owner
from apps.flows.pages import examples
from tests.clients import http_client
from tests.flows.studio import document, script
from tests.games.table import history, ok, started
from tests.servers import ROOT

HELLO = (examples.FOLDER / "blank.yaml").read_text(encoding="utf-8")


def imported(client, source):
    headers = {"Content-Type": "application/yaml"}
    return ok(client.post("/api/v1/flows/", content=source.encode(), headers=headers))


def test_an_exported_file_imports_as_the_same_flow(flow, host_api):
    saved = flow(script("a = 'ação'\na * 2"))
    file = host_api.get(f"{saved.api}export/").text
    ok(host_api.delete(saved.api))
    assert imported(host_api, file)["source"] == file
    assert saved.output() == "açãoação"


def test_mistakes_come_with_their_lines_and_nothing_is_saved(host_api):
    response = host_api.post("/api/v1/flows/", json={"source": HELLO.replace("token", "toke")})
    [mistake] = response.json()["errors"]
    assert (response.status_code, mistake["line"], mistake["place"]) == (400, 3, "auth")
    assert not Flow.objects.exists()


def test_a_slug_is_taken_once_and_flows_are_counted(flow, host_api, monkeypatch):
    monkeypatch.setattr(limits, "HOST", limits.HOST._replace(flows=2))
    first = flow(script("1"))
    assert host_api.post("/api/v1/flows/", json=first.document).json()["code"] == "slug_taken"
    assert host_api.put(flow(script("2")).api, json=first.document).json()["code"] == "slug_taken"
    third = host_api.post("/api/v1/flows/", json=document(script("3")))
    assert third.json()["code"] == "too_many_flows"


def test_strangers_have_no_flows(live):
    assert http_client().post("/api/v1/flows/", json=document(script("1"))).status_code == 401
    assert http_client().get("/flows/").headers["Location"].startswith("/sign-in/")


def test_runs_are_paged(flow, monkeypatch):
    monkeypatch.setattr("apps.flows.api.RUNS_IN_A_PAGE", 2)
    saved = flow(script("run['id']"))
    ids = [saved.output() for _ in range(3)]
    first = ok(saved.owner.get(f"{saved.api}runs/"))
    second = ok(saved.owner.get(first["next"]))
    assert [each["id"] for each in first["results"] + second["results"]] == ids[::-1]
    assert second["next"] is None


def test_the_command_imports_all_files_or_none_and_exports(db, tmp_path):
    good, bad = tmp_path / "good.yaml", tmp_path / "bad.yaml"
    good.write_text(HELLO, encoding="utf-8")
    bad.write_text(HELLO.replace("script", "scrip"), encoding="utf-8")
    with pytest.raises(CommandError, match=r"bad\.yaml: Line 7: .*Did you mean “script”"):
        call_command("flow", "import", str(good), str(bad))
    assert call_command("flow", "check", str(good)) == "No mistakes."
    assert call_command("flow", "list") == ""
    call_command("flow", "import", str(good))
    good.write_text(changed := HELLO.replace("Olá", "Oi"), encoding="utf-8")
    assert call_command("flow", "import", str(good)) == "hello\tversion 2\t/flows/public/hello/"
    assert call_command("flow", "export", "hello") == changed


@pytest.fixture
def game(host_api):
    """Ana made 10% on 100 shares, which is 1% of her cash."""
    table, _ = started(host_api, history("PETR4", [10, 11, 12]))
    ana = table.join("Ana")
    ana.buy("PETR4", 100)
    table.step(1)
    return table, ana


def test_the_webhook_template_places_an_order(game):
    _, ana = game
    shown = imported(
        ana.client, examples.source_for(Owner(seat_id=ana.seat["id"]), "order-webhook")
    )
    sale = {"id": "alert-7", "symbol": "PETR4", "side": "sell", "quantity": 40}
    for _ in range(2):
        assert http_client(shown["key"]).post(shown["url"], json=sale).status_code == 201
    assert ana.get("portfolio/")["positions"][0]["quantity"] == 60


def test_the_ranking_template_gives_json_and_csv(game, host_api, host):
    url = imported(host_api, examples.source_for(Owner(host.pk), "class-ranking"))["url"]
    response = http_client().get(url)
    assert ok(response) == [
        {"rank": 1, "nickname": "Ana", "net_worth": "10100.00", "return": "0.01"},
        {"rank": 2, "nickname": "Player", "net_worth": "10000.00", "return": "0"},
    ]
    assert response.headers["Access-Control-Allow-Origin"] == "*"
    table = http_client().get(url, params={"format": "csv", "top": 1}).text
    assert table == "rank,nickname,net_worth,return\r\n1,Ana,10100.00,0.01\r\n"


def test_the_summary_template_posts_to_a_chat(game, host_api, host, receiver):
    receiver.respond = lambda request: request.answer(204, b"")
    shown = imported(host_api, examples.source_for(Owner(host.pk), "nightly-summary"))
    ok(host_api.put("/api/v1/flows/secrets/DISCORD_WEBHOOK/", json={"value": receiver.url}))
    ok(host_api.post(f"/api/v1/flows/{shown['id']}/runs/"))
    assert json.loads(receiver.next_request().body)["content"].splitlines() == [
        "Class · 03/01/2020",
        "1. Ana: R$ 10.100,00 (+1,00%)",
        "2. Player: R$ 10.000,00 (+0,00%)",
    ]


def test_the_manuals_flows_do_what_it_says(game, host_api):
    _, ana = game
    manual = (ROOT / "docs/flows.md").read_text(encoding="utf-8")
    quote, dip = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    imported(ana.client, quote)
    answer = http_client().get("/flows/public/cost/PETR4/?quantity=3")
    assert ok(answer) == {"symbol": "PETR4", "cost": "33"}
    shown = imported(ana.client, dip)
    assert ok(ana.client.post(f"/api/v1/flows/{shown['id']}/runs/"))[0]["filled_quantity"] == 10
