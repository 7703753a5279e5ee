from playwright.sync_api import expect

from tests.browser.matches import Table, wait_for_page
from tests.browser.pages import assert_accessible, screenshots
from tests.clients import http_client

EVERY_SHAPE = """\
slug: shapes
scope: public
auth: open
inputs:
  price: decimal
steps:
  - type: branch
    if: inputs["price"] > 10
    then:
      - type: script
        code: |
          print("expensive")
          [1, 2]
    else:
      - type: script
        code: "[0]"
  - id: shares
    type: for_each
    steps:
      - type: script
        code: 100 / item
  - type: parallel
    branches:
      pause: [{type: wait, seconds: 0.01}]
      total: [{type: script, code: sum(previous)}]
on_error:
  - type: script
    code: error
"""


def look(page, name):
    assert_accessible(page)
    screenshots(page, name)


def save(page):
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Version 1 was saved.")).to_be_visible()
    page.wait_for_load_state()


def test_a_host_writes_mends_tries_and_inspects_a_flow(host_page):
    page = host_page
    page.get_by_role("link", name="Flows").click()
    look(page, "flows-empty")
    page.get_by_role("link", name="New flow").click()
    page.wait_for_load_state()
    source = page.get_by_label("The flow, in YAML")
    source.fill(EVERY_SHAPE.replace("[1, 2]", "[1, 2 +]"))
    page.get_by_role("button", name="Line 13").click()
    assert source.evaluate("t => t.value.slice(t.selectionStart, t.selectionEnd)").endswith("+]")
    expect(page.locator("#gutter mark")).to_have_text("13")
    look(page, "flows-mistake")

    source.fill(EVERY_SHAPE)
    expect(page.locator(".flow-box")).to_have_count(9)
    save(page)
    page.get_by_label("Inputs, in JSON").fill('{"price": 11}')
    page.get_by_role("button", name="Run now").click()
    expect(page.locator("#tried > pre")).to_contain_text('"total": 150')
    expect(page.locator("#runs tr")).to_contain_text("Trial")
    look(page, "flows-editor")

    page.get_by_label("Inputs, in JSON").fill('{"price": 9}')
    page.get_by_role("button", name="Run now").click()
    expect(page.locator("#tried .note")).to_contain_text("ZeroDivisionError")
    page.get_by_role("link", name="Open this run").click()
    expect(page.locator(".flow-box.failed")).to_contain_text("100 / item")
    look(page, "flows-run")


def test_a_file_is_exported_and_imported(host_page, tmp_path):
    page = host_page
    page.goto("/flows/new/")
    save(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    download.value.save_as(tmp_path / "hello.yaml")
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Confirm").click()
    page.wait_for_url("**/flows/")
    page.get_by_role("button", name="Import a file").click()
    page.get_by_label("A flow in YAML or JSON").set_input_files(tmp_path / "hello.yaml")
    expect(page.locator(".drop output")).to_have_text("hello.yaml")
    page.get_by_role("button", name="Open the file").click()
    save(page)
    page.get_by_role("button", name="Run now").click()
    expect(page.locator("#tried > pre")).to_have_text("Olá, Pregão!")


def test_a_player_on_a_phone_trades_through_the_webhook_template(site, browsers):
    table = Table(site, browsers)
    page = table.join("Ana", phone=True)
    table.host("start")
    wait_for_page(page, "trade")
    page.goto(f"{table.path}seat/")
    page.get_by_role("link", name="Open your flows").click()
    page.get_by_role("link", name="Use this template").first.click()
    save(page)
    url, token = page.get_by_label("Address", exact=True), page.get_by_label("Token")
    quotes = page.request.get(f"/api/v1/matches/{table.match['id']}/quotes/").json()["results"]
    symbol = next(each["symbol"] for each in quotes if each["kind"] == "stock")
    caller = http_client(token.input_value(), site.url)
    reply = caller.post(url.input_value(), json={"symbol": symbol, "quantity": 1})
    assert (reply.status_code, reply.json()["status"]) == (201, "filled")
    page.get_by_role("button", name="Refresh").click()
    expect(page.locator("#runs")).to_contain_text("Succeeded")
    look(page, "flows-editor")
    page.locator("#runs a").click()
    look(page, "flows-run")
    page.goto(f"/flows/?match={table.match['id']}")
    page.get_by_label("Name").fill("CHAT")
    page.get_by_label("Secret", exact=True).fill("very-secret")
    page.get_by_role("button", name="Save the secret").click()
    expect(page.get_by_text("${secrets.CHAT}")).to_be_visible()
    look(page, "flows-list")


def test_the_host_lets_players_call_other_sites(site, browsers, host_page):
    table = Table(site, browsers)
    host_page.goto(f"{table.path}lobby/")
    with host_page.expect_response("**/flow-permissions/"):
        host_page.get_by_label("Players' flows may call other sites").check()
    host_page.reload()
    expect(host_page.get_by_label("Players' flows may call other sites")).to_be_checked()
