"""The trading screen."""

import json
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from tests.browser.matches import Table, send_order, wait_until_live

STATE = "import('/static/games/match.js').then(({match}) => match.state)"
NO_STORAGE = """for (const name of ["localStorage", "sessionStorage"])
    Object.defineProperty(window, name, {get() { throw new DOMException("", "SecurityError") }})"""
COUNT_SOCKETS = """window.socketsOpened = 0;
    window.WebSocket = class extends WebSocket { number = ++window.socketsOpened }"""


@pytest.fixture
def table(site, browsers):
    table = Table(site, browsers, end="2034-12-28", monthly_contribution="500")
    table.host("start")
    return table


def reais(locator):
    return Decimal(locator.inner_text().removeprefix("R$").replace(",", ""))


def shows_day(page, match):
    expect(page.locator("#tape progress")).to_have_js_property("value", match["day"])


def test_typing_and_focus_survive_frames_which_ask_the_server_for_nothing(table):
    page = table.join("Ipê")
    table.host("step", days=1)
    page.wait_for_load_state("networkidle")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.locator("#search").click()
    for letter in "banco":
        shows_day(page, table.host("step", days=1))
        page.keyboard.type(letter)
    expect(page.locator("#search")).to_have_value("banco")
    assert [url for url in asked if "/plot/" not in url] == []  # A split does reload the chart.
    assert len(asked) <= 1
    page.locator("#quantity").click()
    table.host("speed", days_per_second=20)
    for digit in "120":
        expect(page.locator("#today")).not_to_have_text(page.locator("#today").inner_text())
        page.keyboard.type(digit)
    expect(page.locator("#quantity")).to_have_value("120")


def test_frames_leave_the_page_with_what_a_fresh_read_gives(table):
    page = table.join("Ipê")
    send_order(page, "300")
    send_order(page, "100", kind="limit", limit_price="0.01")
    token = page.context.cookies()
    headers = {"Authorization": f"Bearer {next(c['value'] for c in token if 'seat' in c['name'])}"}
    deposit = {"offer": "cdb-daily", "amount": "5000"}
    table.api.post(
        f"/api/v1{table.path}fixed-income/", json=deposit, headers=headers
    ).raise_for_status()
    for days in (1, 1, 40, 1, 300, 1):
        shows_day(page, table.host("step", days=days))
        fresh = table.read(page, "snapshot")
        # At speed, a portfolio's details may come some frames after its day.
        expect(page.locator("#free-cash")).to_contain_text(
            f"{Decimal(fresh['mine']['portfolio']['free_cash']):,}"
        )
        held = page.evaluate(STATE)
        for part in ("standing", "portfolio", "orders"):
            assert held["mine"][part] == fresh["mine"][part]
        assert [(each["symbol"], each["close"]) for each in held["quotes"]] == [
            (each["symbol"], each["close"]) for each in fresh["quotes"]
        ]


def test_a_lost_frame_reloads_the_snapshot(table):
    page = table.join("Ipê")
    lost = []

    def relay(socket):
        def forward(text):
            message = json.loads(text)
            is_first_day = message["event"] == "frame" and "ticks" in message["data"] and not lost
            lost.append(text) if is_first_day else socket.send(text)

        socket.connect_to_server().on_message(forward)

    page.route_web_socket("**/ws/matches/**", relay)
    page.reload()
    wait_until_live(page)
    table.host("step", days=1)
    send_order(page, "1")
    expect(page.locator("#today")).to_have_text("Jan 3, 2030")
    assert lost
    assert (
        page.evaluate(STATE)["quotes"][0]["close"]
        == table.read(page, "quotes")["results"][0]["close"]
    )


def test_an_order_whose_reply_is_lost_is_placed_once(table):
    page = table.join("Ipê")

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/orders/", lose_the_reply, times=2)
    send_order(page, "100")
    assert [each["quantity"] for each in table.read(page, "orders")["results"]] == [100]


def test_the_ticket_shows_first_what_is_then_charged(table):
    page = table.join("Ipê")
    page.get_by_role("button", name="Max").click()
    expect(page.locator("#cost [data-bind=total]")).to_contain_text("R$9")
    total = reais(page.locator("#cost [data-bind=total]"))
    page.locator("#send").click()
    expect(page.locator("#toasts")).to_contain_text("Bought")
    portfolio = table.read(page, "portfolio")
    assert Decimal(portfolio["cash"]) == 100_000 - total
    assert Decimal(portfolio["cash"]) < 2 * Decimal(portfolio["positions"][0]["price"])
    page.locator("#quantity").fill("100")
    expect(page.locator("#cost")).to_contain_text("is missing")


def test_prices_are_typed_in_portuguese_and_an_order_is_cancelled_on_a_phone(table):
    page = table.join("Ipê", phone=True, language="pt-BR")
    send_order(page, "1.000", kind="limit", limit_price="0,5")
    [order] = table.read(page, "orders")["results"]
    assert (order["quantity"], order["limit_price"]) == (1000, "0.50")
    page.locator("[data-trade=buy]").click()
    page.locator("#quantity").fill("1")
    page.locator("#limit-price").fill("12.5")
    page.locator("#send").click()
    expect(page.locator("#cost")).to_contain_text("Digite um número como 1.234,56.")
    page.locator("#ticket").get_by_label("Fechar").click()
    page.get_by_role("button", name="Carteira").click()
    page.get_by_role("tab", name="Ordens").click()
    page.get_by_role("button", name="Cancelar").click()
    expect(page.locator("#free-cash")).to_have_text("R$ 100.000,00")
    assert [each["status"] for each in table.read(page, "orders")["results"]] == ["cancelled"]


def test_the_keyboard_alone_trades_and_sends_a_basket(table):
    page = table.join("Ipê")
    shares = [
        each["symbol"] for each in table.read(page, "quotes")["results"] if each["kind"] == "stock"
    ]
    page.keyboard.type(f"/{shares[3].lower()}\nb100\n")
    expect(page.locator("#portfolio tbody")).to_contain_text(shares[3])
    for symbol in shares[:2]:
        expect(page.locator("#quantity")).to_have_value("")
        page.keyboard.press("Escape")
        page.keyboard.type(f"/{symbol}\nb10")
        page.locator("#to-basket").press("Enter")
    page.reload()
    wait_until_live(page)
    page.locator("#tab-portfolio").press("ArrowRight")
    page.keyboard.press("ArrowRight")
    page.locator("#send-basket").press("Enter")
    expect(page.locator("#orders tbody tr")).to_have_count(3)
    held = {each["symbol"]: each["quantity"] for each in table.read(page, "portfolio")["positions"]}
    assert held == {shares[3]: 100, shares[0]: 10, shares[1]: 10}


def test_date_cash_chart_and_ticket_show_without_scrolling(table):
    page = table.join("Ipê", language="pt-BR")
    page.locator("#order-type").select_option("stop_limit")
    # A browser's own bars take about 130 of a laptop's 768 pixels.
    for height in (768, 638):
        page.set_viewport_size({"width": 1366, "height": height})
        for part in (
            "#today",
            "#free-cash",
            "[data-candle-chart]",
            "#quantity",
            "#limit-price",
            "#send",
        ):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        assert page.evaluate("document.documentElement.scrollHeight") == height


def test_the_chart_and_the_basket_work_where_storage_is_denied(table):
    page = table.join("Ipê")
    page.add_init_script(NO_STORAGE)
    page.reload()
    wait_until_live(page)
    expect(page.locator(".chart-legend")).to_be_visible()
    page.locator("#quantity").fill("100")
    page.locator("#to-basket").click()
    expect(page.locator("#basket [data-drop]")).to_have_count(1)


def test_the_socket_waits_for_a_slow_script_that_listens_to_it(table):
    page, held = table.join("Ipê"), []
    page.add_init_script(COUNT_SOCKETS)
    page.route("**/charts/in-match.js*", lambda route: held.append(route))
    with page.expect_request("**/charts/in-match.js*"):
        page.reload(wait_until="commit")
    page.locator("#match-state").wait_for(state="attached")
    page.evaluate(STATE)
    assert page.evaluate("socketsOpened") == 0
    with page.expect_response("**/drawings/"):
        held[0].continue_()
    assert page.evaluate("socketsOpened") == 1


def test_marks_that_cannot_be_read_are_no_script_error(table, browsers):
    page = table.join("Ipê")
    page.route("**/drawings/", lambda route: route.fulfill(status=404, json={"code": "not_found"}))
    with page.expect_response("**/drawings/") as refused:
        page.reload()
    refused.value.finished()
    send_order(page, "100")
    assert browsers.problems == []


def test_a_blind_match_shows_sectors_in_place_of_names(site, browsers):
    table = Table(site, browsers, rules={"blind": True})
    table.host("start")
    page = table.join("Ipê")
    bank = next(q for q in table.read(page, "quotes")["results"] if q["sector"] == "finance")
    row = page.locator(f"#quotes [data-key={bank['symbol']}]")
    row.click()
    expect(row).to_contain_text("Banks and finance")
    expect(page.locator("#quote")).to_contain_text("Banks and finance")
    first_paint = page.request.get(page.url, headers={"Accept-Language": "en"}).text()
    assert ">Banks and finance<" in first_paint


def test_a_long_nickname_does_not_hide_its_badge_in_the_ranking(table):
    table.host("step", days=1)
    page = table.join("Maria Eduarda de Albuquerque", phone=True, language="pt-BR")
    page.goto(f"{table.path}results/")
    expect(page.locator("#standings").get_by_text("entrou depois")).to_be_in_viewport(ratio=0.99)
