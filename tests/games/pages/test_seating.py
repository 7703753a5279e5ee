import pytest

from apps.games.models import Seat
from tests.clients import http_client
from tests.games.pages.browsing import browser_of, submit, words_on
from tests.games.table import Table


@pytest.fixture
def table(host_api):
    return Table(host_api)


def nickname_of(browser, table):
    return browser.get(f"/api/v1/matches/{table.id}/snapshot/").json()["seat"]["nickname"]


def test_a_code_may_be_typed_in_any_case_with_a_space(table):
    typed = f"{table.code[:4]} {table.code[4:]}".lower()
    assert "Join the match" in words_on(http_client().get("/join/", params={"code": typed}))


def test_a_wrong_code_is_named_and_stays_in_the_box(table):
    reply = http_client().get("/join/", params={"code": "WRONG"})
    assert "No match has this invite code." in words_on(reply)
    assert 'value="WRONG"' in reply.text


def test_a_second_tap_gets_the_same_seat_though_the_first_reply_was_lost(table):
    browser, path = http_client(), f"/join/{table.code}/"
    page = browser.get(path)
    submit(browser, path, page, nickname="Ipê")
    del browser.cookies[f"seat_{table.id}"]
    submit(browser, path, page, nickname="Ipê")
    assert nickname_of(browser, table) == "Ipê"
    assert Seat.objects.count() == 1


@pytest.mark.parametrize("taken", ["IPE", "teacher"])
def test_the_nickname_of_a_player_or_the_host_is_refused(table, taken):
    table.join("Ipê")
    reply = submit(http_client(), f"/join/{table.code}/", nickname=taken)
    assert "already has this nickname" in words_on(reply)
    assert Seat.objects.count() == 1


def test_the_invite_takes_a_seated_browser_back_to_its_seat(table):
    reply = browser_of(table.join()).get(f"/join/{table.code}/")
    assert reply.headers["location"] == f"/matches/{table.id}/"


def test_another_seats_link_changes_nothing_until_it_is_confirmed(table):
    browser, link = browser_of(table.join("Ipê")), f"/rejoin/{table.join('Tucano').token}/"
    assert "Stay as Ipê" in words_on(browser.get(link))
    assert nickname_of(browser, table) == "Ipê"
    submit(browser, link)
    assert nickname_of(browser, table) == "Tucano"


def test_a_dead_personal_link_says_so(live):
    assert "no longer works" in words_on(
        http_client().get("/rejoin/seat_x/", follow_redirects=True)
    )
