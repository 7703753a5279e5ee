import json
import re

from playwright.sync_api import expect

from tests.browser.matches import Table, wait_until_live
from tests.browser.pages import DESKTOP, PHONE, assert_accessible, screenshots


def visit(page, table, name):
    page.goto(f"{table.path}{name}/")
    wait_until_live(page)


def seat(site, browsers, rules=None, **options):
    table = Table(site, browsers, monthly_contribution="1000", rules=rules or {})
    table.host("start")
    return table, table.join("Ana", **options)


def send(page, table, what, body):
    token = page.locator("meta[name=csrf-token]").get_attribute("content")
    reply = page.request.post(
        f"/api/v1{table.path}{what}/", data=body, headers={"X-CSRFToken": token}
    )
    assert reply.ok, reply.text()


def shares(table, page):
    return [each for each in table.read(page, "quotes")["results"] if each["kind"] == "stock"]


def look(page, name):
    assert_accessible(page)
    screenshots(page, name)


def test_a_player_compares_invests_and_redeems(site, browsers):
    table, page = seat(site, browsers)
    visit(page, table, "fixed-income")
    before = page.locator("#offer-cdb-daily").text_content()
    page.get_by_label("If I invest").fill("20,000")
    expect(page.locator("#offer-cdb-daily")).not_to_have_text(before)
    page.locator("#offer-cdb-daily button").click()
    page.locator("#invest-amount").fill("300,000")
    expect(page.locator("#invest")).to_contain_text("The FGC would not insure")
    page.keyboard.press("Enter")
    expect(page.locator("#invest [role=alert]")).to_contain_text("R$200,000.00 is missing")
    look(page, "invest")
    page.locator("#invest-amount").fill("20,000")
    page.keyboard.press("Enter")
    expect(page.locator("#net-total")).to_have_text("R$20,000.00")
    page.locator("[id^=offer-ltn] button").first.click()
    page.keyboard.press("Enter")
    expect(page.locator("[id^=bond-order]")).to_contain_text("next morning")

    table.host("step", days=40)
    expect(page.locator("[id^=holding-]")).to_have_count(2)
    expect(page.get_by_label("If I invest")).to_have_value("20,000")
    look(page, "fixed-income")
    page.locator("#holding-1 button").click()
    expect(page.locator("#redeem")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator("[id^=holding-]")).to_have_count(1)


def test_a_phone_shows_the_shelf_and_explains_the_tax_in_portuguese(site, browsers):
    table, page = seat(site, browsers, phone=True, language="pt-BR")
    symbols = [each["symbol"] for each in shares(table, page)[:3]]
    send(page, table, "fixed-income", {"offer": "cdb-cdi-1y", "amount": "5000"})
    send(page, table, "rebalance", {"weights": dict.fromkeys(symbols, "30")})
    for weight in ("20", "0"):
        table.host("step", days=30)
        send(page, table, "rebalance", {"weights": dict.fromkeys(symbols, weight)})
    visit(page, table, "fixed-income")
    expect(page.locator("#holding-1")).to_contain_text("Carência até")
    look(page, "fixed-income")
    visit(page, table, "taxes")
    expect(page.locator("#month")).to_contain_text("Em aberto")
    table.host("step", days=25)
    expect(page.locator("#month")).not_to_contain_text("Em aberto")
    look(page, "taxes")
    page.set_viewport_size(DESKTOP)
    screenshots(page, "taxes")
    page.set_viewport_size(PHONE)
    page.get_by_role("link", name="Fevereiro de 2030").click()
    expect(page.locator("#month-title")).to_have_text("Fevereiro de 2030")
    visit(page, table, "weights")
    look(page, "weights")


def test_weights_rebalance_now_and_invest_each_contribution(site, browsers):
    table, page = seat(site, browsers)
    visit(page, table, "weights")
    for percent in ("40", "25.5"):
        page.locator("#rebalance [data-add-weight]").click()
        page.locator("#rebalance li input").last.fill(percent)
    expect(page.locator("#rebalance")).to_contain_text("34.50%")
    expect(page.locator("#rebalance tbody tr")).to_have_count(2)
    page.locator("#plan [data-add-weight]").click()
    page.locator("#plan select").select_option("poupanca")
    page.locator("#plan li input").fill("100")
    look(page, "weights")
    page.get_by_role("button", name="Rebalance").click()
    expect(page.locator("#toasts")).to_contain_text("Orders sent: 2.")
    page.get_by_role("button", name="Save the plan").click()
    expect(page.locator("#toasts")).to_contain_text("The plan was saved.")
    table.host("step", days=25)
    assert table.read(page, "portfolio")["fixed_income"] == "1000.00"


def test_the_advanced_ticket_and_the_shared_book(site, browsers):
    rules = {"shared_market": True, "short_selling": True, "margin": True}
    table, page = seat(site, browsers, rules)
    visit(page, table, "trade")
    symbol = page.locator("#quote h2").text_content()
    close = next(
        float(q["close"]) for q in table.read(page, "quotes")["results"] if q["symbol"] == symbol
    )
    page.get_by_text("More options").click()
    page.get_by_label("Or an amount").fill("5,000")
    page.get_by_label("Take the profit at").fill(f"{close * 1.05:.2f}")
    expect(page.locator("#cost")).to_contain_text(re.compile(r"R\$4,\d{3}\."))
    look(page, "advanced")
    page.locator("#send").click()
    page.get_by_role("tab", name="Order book").click()
    expect(page.locator("#asks")).to_contain_text(f"{close * 1.05:.2f}")

    page.locator("#quantity").fill("10")
    page.locator("#order-type").select_option("trailing_stop")
    page.get_by_label("Distance").fill("7.5")
    page.get_by_label("Valid through").fill("2030-02-01")
    look(page, "book")
    page.locator("#send").click()
    expect(page.locator("#quantity")).to_have_value("")
    last = table.read(page, "orders")["results"][-1]
    assert (last["trail_percent"], last["expires_on"]) == ("7.5", "2030-02-01")


def test_the_host_turns_on_short_selling_and_is_warned_of_collusion(site, host_page):
    host_page.goto("/matches/new/")
    host_page.get_by_text("Fixed income, borrowing and a shared market").click()
    expect(host_page.get_by_text("lets friends collude")).to_be_visible()
    host_page.get_by_label("Allow short selling").check()
    host_page.locator("[name=name]").fill("Class")
    host_page.keyboard.press("Enter")
    wait_until_live(host_page)
    rules = json.loads(host_page.locator("#match-state").text_content())["match"]["rules"]
    names = ("fixed_income", "short_selling", "margin", "shared_market")
    assert [rules[name] for name in names] == [True, True, False, False]
