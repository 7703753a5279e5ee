import pytest

from apps.accounts import hosts
from tests.clients import http_client
from tests.games.pages.browsing import submit

GOOD = "ipê amarelo em agosto"


@pytest.fixture
def invited(live):
    browser = http_client()
    assert browser.get(hosts.sign_in_path(hosts.find_or_create("ana"))).is_redirect
    return browser


def choose(browser, password, **more):
    typed = {"new_password1": password, "new_password2": password}
    return submit(browser, "/password/", **typed | more).is_redirect


def signs_in(password):
    return submit(http_client(), "/sign-in/", username="ana", password=password).is_redirect


def test_an_invited_host_is_offered_a_password_and_the_owner_is_not(live):
    links = [hosts.sign_in_path(hosts.find_or_create(name)) for name in ("ana", hosts.OWNER)]
    assert [http_client().get(link).headers["location"] for link in links] == ["/password/", "/"]


def test_a_chosen_password_signs_in_on_another_device(invited):
    assert choose(invited, GOOD)
    assert signs_in(GOOD)
    assert invited.get("/matches/new/").status_code == 200


@pytest.mark.parametrize("weak", ["ipê", "password123"])
def test_a_short_or_common_password_is_refused(invited, weak):
    assert not choose(invited, weak)
    assert not signs_in(weak)


def test_changing_a_password_takes_the_old_one(invited):
    choose(invited, GOOD)
    assert not choose(invited, "jabuticaba no pé")
    assert choose(invited, "jabuticaba no pé", old_password=GOOD)
