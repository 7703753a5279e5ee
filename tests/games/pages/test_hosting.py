from datetime import date

import pytest

from apps.accounts import hosts
from apps.accounts.models import Token
from apps.games.models import Match
from tests.clients import http_client
from tests.games.pages.browsing import browser_of, submit, words_on
from tests.games.table import Table, history, small_market

NEW = "/matches/new/"
FORM = {"name": "3B", "market": "practice", "start": "2030-01-02", "end": "2030-06-28"}


def test_a_match_is_made_from_numbers_and_dates_typed_in_portuguese(host_browser):
    host_browser.headers["Accept-Language"] = "pt-BR"
    typed = {"cash": "25.000,50", "monthly_contribution": "1.000", "end": "06/05/2030"}
    reply = submit(host_browser, NEW, **FORM | typed | {"rules-costs": "on"})
    match = Match.objects.get()
    assert reply.headers["location"] == f"/matches/{match.pk}/"
    assert (match.setup.cash_cents, match.setup.contribution_cents) == (2_500_050, 100_000)
    assert match.setup.end == date(2030, 5, 6)
    assert (match.setup.rules.costs, match.setup.rules.taxes) == (True, False)


@pytest.mark.parametrize(
    ("typed", "problem"),
    [
        ({"cash": "10,5"}, "Type a number such as 1,234.56."),
        ({"cash": "0"}, "greater than or equal to 0.01"),
        ({"end": "2029-01-02"}, "The end must come after the start."),
        ({"start": "1990-01-02"}, "This market can be played from"),
        ({"market": "gone"}, "Select a valid choice."),
    ],
)
def test_a_mistake_is_named_and_what_was_typed_stays(host_browser, typed, problem):
    reply = submit(host_browser, NEW, **FORM | {"cash": "100"} | typed)
    assert reply.status_code == 400
    assert problem in words_on(reply)
    assert 'value="3B"' in reply.text
    assert not Match.objects.exists()


def test_a_link_chooses_the_market_and_the_form_offers_its_dates(host_browser):
    period = small_market(history("AAAA3", [10] * 30))
    page = host_browser.get(NEW, params={"market": "small"}).text
    assert 'value="small" checked' in page
    assert f'name="end" value="{period["end"]}"' in page


def test_a_stranger_is_asked_for_a_code_and_cannot_make_a_match(live):
    assert "Invite code" in words_on(http_client().get("/"))
    assert http_client().get(NEW).headers["location"].startswith("/sign-in/")


def test_a_host_sees_only_their_own_matches(host_browser, host_api):
    Table(host_api, name="Own class")
    other = Table(http_client(Token.issue(hosts.find_or_create("other"))), name="Other class")
    page = words_on(host_browser.get("/"))
    assert "Own class" in page
    assert "Other class" not in page
    assert host_browser.get(f"/matches/{other.id}/lobby/").status_code == 404


def test_only_the_host_sees_the_invite_and_deletes_the_match(host_browser, host_api):
    table = Table(host_api)
    player, path = browser_of(table.join()), f"/matches/{table.id}/"
    assert table.code not in player.get(f"{path}lobby/").text
    assert submit(player, f"{path}delete/", player.get(f"{path}lobby/")).status_code == 403
    lobby = host_browser.get(f"{path}lobby/")
    assert table.code in lobby.text
    assert submit(host_browser, f"{path}delete/", lobby).headers["location"] == "/"
    assert not Match.objects.exists()
