import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from apps.games.pages import slots
from tests.games.pages.browsing import browser_of, words_on
from tests.games.table import Table, history, started

PAGES = ["lobby/", "trade/", "results/", "statement/", "statement/orders/", "seat/"]


def test_the_front_door_leads_to_the_page_of_the_moment(host_api):
    table = Table(host_api)
    browser, path = browser_of(table.join()), f"/matches/{table.id}/"
    assert browser.get(path).headers["location"] == f"{path}lobby/"
    table.start()
    assert browser.get(path).headers["location"] == f"{path}trade/"
    table.stop()
    assert browser.get(f"{path}trade/", follow_redirects=True).url.path == f"{path}results/"


def test_the_trading_screen_is_right_before_any_script_runs(host_api):
    table, player = started(host_api, history("AAAA3", [10, 12, 77]))
    player.buy("AAAA3", 100)
    table.step()
    page = words_on(browser_of(player).get(f"/matches/{table.id}/trade/"))
    assert "Jan 3, 2020" in page
    assert "Net worth R$10,200.00 Free cash R$9,000.00 Return +2.00%" in page
    assert "AAAA3 100 10.00 12.00 R$1,200.00 +R$200.00" in page
    assert "77.00" not in page


def test_the_statements_balance_runs_on_across_its_pages(host_api):
    table, player = started(host_api, history("AAAA3", [10, 10]))
    player.post("orders/", [{"symbol": "AAAA3", "side": "buy", "quantity": 1}] * 45)
    browser, path = browser_of(player), f"/matches/{table.id}/statement/"
    assert "Balance Jan 2, 2020 Purchase AAAA3 1 × 10.00 −R$10.00 R$9,550.00" in words_on(
        browser.get(path)
    )
    older = words_on(browser.get(path, params={"page": 2}))
    assert "Balance Jan 2, 2020 Purchase AAAA3 1 × 10.00 −R$10.00 R$9,950.00" in older
    assert "Starting cash R$10,000.00 R$10,000.00" in older


def test_the_results_list_everyone_page_by_page(host_api):
    table, player = started(host_api, history("AAAA3", [10, 5]))
    player.buy("AAAA3", 100)
    for number in range(50):
        table.join(f"Saver {number}")
    table.step()
    last = words_on(browser_of(player).get(f"/matches/{table.id}/results/?page=2"))
    assert "51 Player late bot R$9,500.00 −5.00%" in last


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_queries_do_not_grow_and_users_text_stays_text(host_api, page):
    table = Table(host_api, name="<i>class</i>")
    player = table.join("<i>seat</i>")
    table.start()
    browser = Client(headers={"host": "localhost"})
    browser.get(f"/rejoin/{player.token}/")

    def queries():
        with CaptureQueriesContext(connection) as captured:
            reply = browser.get(f"/matches/{table.id}/{page}")
        assert reply.status_code == 200
        assert "<i>" not in reply.text
        return len(captured)

    queries()
    few = queries()
    for number in range(8):
        table.join(f"Seat {number}")
    assert queries() == few


def test_a_slot_shows_only_to_those_whom_it_is_for(host_api, host_browser, monkeypatch):
    monkeypatch.setitem(slots.SLOTS, "banner", [])
    slots.add_slot("banner", "kit/chart_credit.html", when=slots.hosting)
    table = Table(host_api)
    path = f"/matches/{table.id}/lobby/"
    assert "TradingView" in host_browser.get(path).text
    assert "TradingView" not in browser_of(table.join()).get(path).text
