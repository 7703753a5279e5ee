from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.pages import assert_accessible, screenshots
from tests.market import sources
from tests.market.services import Services
from tests.market.sources import invent


@pytest.fixture
def services():
    with Services(date.today()) as services:
        yield services


@pytest.fixture
def site(home, services):
    home.env |= services.env
    home.play()
    return home


def look(page, name):
    assert_accessible(page)
    screenshots(page, name)


@pytest.mark.parametrize("phone", [False, True])
def test_a_file_is_previewed_saved_and_inspected(browsers, site, phone):
    share = invent(splits={date(2021, 8, 2): 2}, dividends={date(2022, 3, 7): 0.6})
    text = sources.yfinance_history_csv(share) + "2022-12-31,1,1,1,1,0,0,0\n"
    page = browsers.open(site.sign_in_link, phone=phone)
    page.goto("/markets/import/")
    page.get_by_label("Market", exact=True).fill("Turma A")
    file = {"name": "prices.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.get_by_label("Drop files here").set_input_files(file)
    expect(page.get_by_role("alert")).to_contain_text("Neither the file nor its name")
    expect(page.get_by_label("Symbol", exact=True)).to_be_focused()
    page.keyboard.type("abcd3")
    page.keyboard.press("Tab")
    expect(page.locator("#result")).to_contain_text("Payouts: 1. Splits: 1.")
    expect(page.locator("#result canvas").first).to_be_visible()
    look(page, "market-preview")
    page.get_by_role("button", name="Save in").click()
    expect(page.get_by_role("heading", name="Turma A")).to_be_visible()
    look(page, "market")
    page.get_by_role("link", name="ABCD3").click()
    expect(page.get_by_role("row", name="Split")).to_contain_text("1 → 2")
    look(page, "market-series")


def test_one_click_downloads_a_market_and_tells_what_failed(host_page, services):
    page, start = host_page, services.today - timedelta(20)
    shares = [invent(name, start - timedelta(90), services.today) for name in ("ABCD3", "IBOV")]
    services.at_yahoo = shares
    services.failures["bcb"] = [(403, b"")] * 2
    page.goto("/markets/")
    page.get_by_text("Choose the period and symbols").click()
    page.get_by_label("First day to play").fill(str(start))
    page.get_by_label("Symbols").fill("ABCD3")
    look(page, "markets")
    page.get_by_role("button", name="Download real history").click()
    expect(page.get_by_role("button", name="Stop the download")).to_be_visible()
    screenshots(page, "markets-running")
    expect(page.locator("#download")).to_contain_text("“b3” can be played")
    expect(page.locator("[data-state=failed]")).to_contain_text("error 403")
    look(page, "markets-downloaded")
    expect(page.locator("#markets")).to_contain_text("b3")
    page.reload()
    expect(page.locator("[data-state=failed]")).to_contain_text("CDI: The service")
    page.get_by_role("link", name="See what it holds").click()
    expect(page.get_by_role("row", name="ABCD3")).to_contain_text("Yahoo Finance")
