"""Whole matches, as their host and players see them."""

from playwright.sync_api import expect

from tests.browser.matches import Table, send_order, wait_for_page, wait_until_live
from tests.browser.pages import assert_accessible, screenshots


def look(page, name):
    assert_accessible(page)
    screenshots(page, name)


def join(browsers, invite, nickname, **options):
    page = browsers.open(invite, **options)
    page.locator("[name=nickname]").fill(nickname)
    page.keyboard.press("Enter")
    wait_for_page(page, "lobby")
    return page


def test_a_host_and_two_players_play_a_match(site, browsers, host_page):
    host_page.get_by_role("link", name="New match").click()
    host_page.get_by_label("Last day").fill("2030-03-29")
    look(host_page, "new-match")
    host_page.get_by_role("button", name="Create the match").click()
    wait_for_page(host_page, "lobby")
    invite = host_page.locator("#invite-link").input_value()
    desk = join(browsers, invite, "Tucano")
    phone = join(browsers, invite, "Ipê", phone=True, language="pt-BR")
    expect(host_page.locator("#roster").get_by_role("img", name="Here")).to_have_count(2)
    look(host_page, "lobby")

    host_page.get_by_role("button", name="Start the match").click()
    for page in (host_page, desk, phone):
        wait_for_page(page, "trade")
    send_order(desk, "100")
    send_order(phone, "200")
    host_page.get_by_role("button", name="+1 day").click()
    expect(desk.locator("#today")).to_have_text("Jan 3, 2030")
    expect(phone.locator("#today")).to_have_text("03/01/2030")
    look(desk, "trade")
    look(phone, "trade")

    host_page.get_by_label("Speed").select_option("1000")
    host_page.get_by_role("button", name="Run").click()
    for page in (host_page, desk, phone):
        wait_for_page(page, "results")
        expect(page.locator("#standings tr")).to_have_count(2)
    expect(phone.locator("#standings .mine")).to_contain_text(
        phone.locator("#net-worth").inner_text()
    )
    look(phone, "results")
    site.run("match", "verify", host_page.url.split("/")[4])


def test_a_player_is_present_while_any_of_their_tabs_is_open(site, browsers, host_page):
    table = Table(site, browsers)
    first, other = table.join("Ipê"), table.join("Tucano")
    second = first.context.new_page()
    second.goto(table.path)
    wait_until_live(second)
    host_page.goto(table.path)
    here = host_page.locator("#roster li").filter(has=host_page.get_by_role("img", name="Here"))
    expect(here).to_have_count(2)
    first.close()
    other.close()
    expect(here).to_contain_text(["Ipê"])
    expect(here).to_have_count(1)
    gone = host_page.locator("#roster li").filter(has_text="Tucano")
    expect(gone).to_be_hidden()
    look(host_page, "lobby-after-leaving")
    host_page.get_by_label("Show who is away").check()
    expect(gone).to_be_visible()
    second.close()
    expect(here).to_have_count(0)


def test_a_page_comes_back_after_the_server_is_killed(site, browsers):
    table = Table(site, browsers)
    table.host("start")
    page = table.join("Ipê")
    send_order(page, "100")
    page.locator("#quantity").fill("7")
    site.server.kill()
    site.server.wait()
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    site.play(port=site.port)
    table.host("step", days=2)
    expect(page.locator("#today")).to_have_text("Jan 4, 2030")
    expect(page.get_by_text("Reconnecting")).to_be_hidden()
    expect(page.locator("#portfolio [data-bind=quantity]")).to_have_text("100")
    expect(page.locator("#quantity")).to_have_value("7")


def test_the_statement_follows_the_match(site, browsers):
    table = Table(site, browsers)
    table.host("start")
    page = table.join("Ipê", phone=True)
    statement = page.context.new_page()
    statement.goto(f"{table.path}statement/")
    wait_until_live(statement)
    send_order(page, "100")
    table.host("step", days=2)
    expect(statement.locator(".page-head")).to_contain_text("up to Jan 4, 2030")
    expect(statement.locator("tbody")).to_contain_text("100 ×")
    look(statement, "statement-live")


def test_a_host_plays_alone_and_ends_the_match(site, browsers, host_page):
    host_page.goto(Table(site, browsers).path)
    host_page.get_by_role("link", name="Take a seat and play").click()
    host_page.get_by_label("Nickname").fill("Sabiá")
    look(host_page, "join")
    host_page.keyboard.press("Enter")
    wait_for_page(host_page, "lobby")
    host_page.get_by_role("button", name="Start the match").click()
    wait_for_page(host_page, "trade")
    send_order(host_page, "1", kind="limit", limit_price="0.01")
    host_page.get_by_label("More controls").click()
    host_page.get_by_role("button", name="End the match").click()
    host_page.get_by_role("button", name="Confirm").click()
    wait_for_page(host_page, "results")
    host_page.get_by_role("link", name="Statement").click()
    look(host_page, "statement")
    host_page.get_by_role("link", name="Orders").click()
    expect(host_page.get_by_role("row").last).to_contain_text("The match ended")
    host_page.get_by_role("link", name="My seat").click()
    look(host_page, "seat")
    elsewhere = browsers.open(host_page.locator("#personal-link").input_value(), phone=True)
    expect(elsewhere.locator("#standings .mine")).to_contain_text("Sabiá")
    host_page.goto("/")
    look(host_page, "home")
