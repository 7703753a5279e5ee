from playwright.sync_api import expect

from tests.browser.matches import Table, wait_until_live
from tests.browser.pages import PATIENCE_MS, assert_accessible, screenshots

BROKEN = "def on_day(day):\n    buy(day.symbols[0], 1)\n    print(1 / (2 - day.number))"


def test_a_host_edits_tests_and_sweeps_a_strategy(host_page):
    page = host_page
    page.get_by_role("link", name="Strategies").click()
    page.locator("#end").fill("2020-06-30")
    page.locator("[data-param=fast]").fill("10")
    page.get_by_role("button", name="Run the backtest").click()
    expect(page.locator("#result")).to_contain_text("fast = 10 · slow = 50")
    expect(page.locator("#debrief")).to_be_visible()
    assert_accessible(page)
    screenshots(page, "strategies")

    page.locator("[data-param=fast]").fill("5; 20")
    page.get_by_role("button", name="Run the backtest").click()
    expect(page.locator("#variants tr")).to_have_count(
        2, timeout=4 * PATIENCE_MS
    )  # Processes start.
    assert_accessible(page)
    screenshots(page, "sweep")

    page.locator("#code").fill("")
    page.locator("#code").press_sequentially("def on_day(day):\nif day.number == 2:\nnope")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#mistake")).to_contain_text("Line 3: NameError")
    expect(page.locator("#gutter .wrong")).to_have_text("3")
    page.locator("#strategy-name").fill("Draft")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#own option")).to_have_text(["Draft"])
    page.reload()
    expect(page.locator("#code")).to_have_value(
        "def on_day(day):\n    if day.number == 2:\n        nope"
    )
    page.locator("#history a").last.click()
    page.locator("#debrief").click()
    page.wait_for_url("**/debrief/0/")


def test_a_player_seats_a_script_beside_the_hosts_rivals(site, browsers, host_page):
    table = Table(site, browsers, rules={"bots": {"budget_s": 30}})
    host_page.goto(table.path + "lobby/")
    wait_until_live(host_page)
    host_page.get_by_role("button", name="Monkey").click()
    expect(host_page.locator("#roster")).to_contain_text("Monkey")
    page = table.join("Ana", phone=True, language="pt-BR")
    table.host("start")
    page.wait_for_url("**/trade/**")
    host_page.wait_for_url("**/trade/**")
    host_page.goto(table.path + "lobby/")
    page.goto(table.path + "strategies/")
    wait_until_live(page)
    page.locator("#run").click()
    expect(page.locator("#result .backtest-done")).to_be_visible()
    page.locator("#code").fill(BROKEN)
    page.locator("#play-my-seat").click()
    page.locator("#confirm [value=yes]").click()
    expect(page.locator("#bots .bot-active")).to_be_visible()
    table.host("step", days=5)
    expect(page.locator("#bots .note")).to_contain_text("Linha 3: ZeroDivisionError")
    expect(host_page.locator("#bots li").last.locator(".bot-failed")).to_be_visible()
    for each, name in ((page, "bots"), (host_page, "rivals")):
        assert_accessible(each)
        screenshots(each, name)


def test_the_new_match_form_seats_the_chosen_rivals(host_page):
    host_page.goto("/matches/new/")
    host_page.get_by_text("Rivals and bots").click()
    host_page.get_by_label("All in CDI").check()
    host_page.get_by_label("Forbid players' bots").check()
    host_page.locator("[name=name]").press("Enter")
    expect(host_page.locator("#roster")).to_contain_text("All in CDI")
    expect(host_page.get_by_label("Players may use bots")).not_to_be_checked()


def test_the_apis_page_lists_the_calls_and_tries_one(host_page):
    host_page.goto("/api/docs/")
    host_page.get_by_placeholder("Filter by tag").fill("strategies")
    screenshots(host_page, "api")
    host_page.locator("#operations-tag-strategies").click()
    call = host_page.locator("#operations-strategies-get_strategies")
    call.locator(".opblock-summary-control").click()
    call.get_by_role("button", name="Try it out").click()
    call.get_by_role("button", name="Execute").click()
    expect(call.locator(".live-responses-table")).to_contain_text("ma_cross")
    screenshots(host_page, "api")
