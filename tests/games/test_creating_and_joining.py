import pytest

from apps.games.joining import WRONG_CODES
from apps.games.models import Match
from tests.clients import http_client
from tests.games.table import Member, Table, history, small_market

VALID = {"name": "Class", "start": "2020-01-02", "end": "2020-12-30"}


def join(table, nickname="Player", code=None, key=None):
    body = {"code": code or table.code, "nickname": nickname}
    return Member(http_client(), table.id).send("POST", "seats/", body, key)


def test_a_period_may_begin_and_end_on_holidays(host_api):
    table = Table(host_api, start="2020-01-01", end="2020-12-31")
    assert (table.created["today"], table.created["end"]) == ("2020-01-02", "2020-12-30")
    assert table.created["invite_url"] == f"http://localhost/join/{table.code}/"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"market": "nowhere"}, "The markets are: practice"),
        ({"end": "2019-01-01"}, "after the start"),
        ({"start": "2020-01-04", "end": "2020-01-06"}, "two trading days"),
        ({"start": "0001-01-01"}, "start: This market can be played from"),
        ({"end": "9999-12-31"}, "end: This market can be played from"),
        ({"start": "02/01/2020"}, "YYYY-MM-DD"),
        ({"cash": "0"}, "cash"),
        ({"cash": "10.001"}, "decimal places"),
        ({"monthly_contribution": "-1"}, "monthly_contribution"),
        ({"rules": {"cost": False}}, "no rule named cost"),
        ({"rules": {"costs": "no"}}, "costs"),
        ({"name": ""}, "name"),
    ],
)
def test_a_bad_match_is_refused_with_its_cause(host_api, fault, cause):
    refused = host_api.post("/api/v1/matches/", json=VALID | fault)
    assert refused.status_code == 400
    assert cause in refused.json()["detail"]
    assert not Match.objects.exists()


def test_a_later_import_does_not_change_a_match(host_api):
    table = Table(host_api, **small_market(history("AAAA3", [10, 11, 12])))
    small_market(history("AAAA3", [50, 50, 50]))
    table.start()
    table.step()
    assert table.rows("quotes/")[0]["close"] == "11.00"


def test_each_practice_match_has_prices_of_its_own(host_api):
    assert Table(host_api).rows("quotes/") != Table(host_api).rows("quotes/")


@pytest.mark.parametrize("nickname", ["João", "joao", " JO ÃO ", "Jo\u200dão", "Teacher"])
def test_nobody_takes_the_nickname_of_a_player_or_the_host(host_api, nickname):
    table = Table(host_api)
    table.join("João")
    assert join(table, nickname).json()["code"] == "nickname_taken"


@pytest.mark.parametrize("nickname", ["", " ", "\u200b", "a\u202eb", "x" * 31])
def test_a_nickname_can_be_read(host_api, nickname):
    assert join(Table(host_api), nickname).status_code == 400


def test_a_code_may_be_typed_loosely_but_must_be_of_that_match(host_api):
    table, other = Table(host_api), Table(host_api)
    assert join(table, code=f" {table.code[:4]}-{table.code[4:].lower()}").status_code == 201
    assert join(table, "Other", code=other.code).json()["code"] == "wrong_code"


def test_guessing_codes_is_cut_off(host_api):
    table = Table(host_api)
    for _ in range(WRONG_CODES.rate.amount - 1):
        WRONG_CODES.hit("127.0.0.1")
    assert [join(table, code="WRONG").status_code for _ in range(2)] == [403, 429]


def test_a_retried_join_gets_the_same_seat(host_api):
    table, key = Table(host_api), "0123456789abcdef"
    assert join(table, key=key).json() == join(table, key=key).json()
    assert len(table.rows("ranking/")) == 1
    assert join(table, "Other", key="1").status_code == 400


def test_a_seats_cookie_needs_the_csrf_token_to_write(host_api):
    table = Table(host_api)
    browser = Member(http_client(), table.id)
    browser.client.cookies.set(f"seat_{table.id}", table.join().token)
    assert browser.get("portfolio/")["cash"] == "10000.00"
    assert "CSRF" in browser.send("POST", "orders/", {}).json()["detail"]
