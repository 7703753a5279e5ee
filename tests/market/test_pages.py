from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from apps.accounts import hosts
from apps.market import catalogue, forms, store
from apps.market.download.job import claim
from apps.market.models import Download, Market, Series
from tests.market.sources import bring, invent, plain_csv, stored

pytestmark = pytest.mark.django_db
SHARE = invent(last=date(2021, 3, 31))
CSV = plain_csv(SHARE)


def browser_of(username):
    client = Client()
    client.force_login(hosts.find_or_create(username))
    return client


@pytest.fixture
def teacher():
    return browser_of("teacher")


def send(client, name="ABCD3.csv", text=CSV, market="m", **fields):
    file = SimpleUploadedFile(name, text.encode())
    return client.post(reverse("market_import"), {"uploads": [file], "market": market} | fields)


def address(name, *more):
    return reverse(name, args=[Market.objects.get(name="m").pk, *more])


def test_only_hosts_get_in(client):
    bring({"ABCD3.csv": CSV})
    pages = [reverse(name) for name in ("markets", "market_import", "market_download")]
    pages += [
        address("market"),
        address("market_series", "ABCD3"),
        address("market_download_progress"),
    ]
    actions = [
        *pages[1:3],
        address("market_delete"),
        address("market_remove", "ABCD3"),
        address("market_download_stop"),
    ]
    for reply in (*map(client.get, pages), *map(client.post, actions)):
        assert reply.url.startswith(reverse("sign_in"))


def test_a_preview_shows_the_findings_and_saves_nothing(teacher):
    reply = send(teacher, text=CSV + "2021-04-02,10,11,9,10,500\n")
    assert "B3 was closed on that day" in reply.text
    assert reply.context["lines"][0]["values"] == SHARE.bars[:, 3].tolist()
    assert not Market.objects.exists()


def test_saving_leads_to_the_market(teacher):
    reply = send(teacher, save=1)
    assert stored().days.tolist() == SHARE.days
    page = teacher.get(reply["HX-Redirect"]).text
    assert all(
        text in page for text in ("Jan 4, 2021 – Mar 31, 2021", "ABCD3.csv", "Lacking: CDI, IPCA")
    )


def test_a_refusal_names_the_field_to_fill(teacher):
    reply = send(teacher, "<b>prices.csv")
    assert reply.status_code == 400
    assert 'data-field="symbol">&lt;b&gt;prices.csv' in reply.text
    assert "(“Symbol”)" in reply.text
    assert send(teacher, "prices.csv", symbol="abcd3").status_code == 200


def test_an_upload_past_the_limit_is_refused(teacher, monkeypatch):
    monkeypatch.setattr(forms, "MOST_UPLOAD_BYTES", 100)
    assert "Up to 200 MB" in send(teacher, save=1).text
    assert not Market.objects.exists()


@pytest.mark.parametrize("maker", ["colleague", None])
def test_a_host_sees_but_cannot_change_anothers_market(teacher, maker):
    send(browser_of(maker), save=1) if maker else bring({"ABCD3.csv": CSV})
    before = set(Series.objects.values_list("id", "market"))
    assert "ABCD3" in teacher.get(address("market")).text
    assert "another host" in send(teacher, save=1).text
    assert "another host" in teacher.post(reverse("market_download"), {"download-market": "m"}).text
    for action in (address("market_delete"), address("market_remove", "ABCD3")):
        assert teacher.post(action).status_code == 403
    assert set(Series.objects.values_list("id", "market")) == before
    assert "HX-Redirect" in send(browser_of("owner"), save=1)


def test_only_its_host_stops_a_download(teacher):
    stop = reverse(
        "market_download_stop", args=[claim("m", None, [], hosts.find_or_create("teacher")).pk]
    )
    assert browser_of("colleague").post(stop).status_code == 403
    assert "already running" in teacher.post(address("market_delete"), follow=True).text
    teacher.post(stop)
    assert Download.objects.get().status == Download.Status.STOPPING


def test_a_host_has_a_limited_number_of_markets(teacher, monkeypatch):
    monkeypatch.setattr(store, "MOST_MARKETS_A_HOST", 1)
    send(teacher, save=1)
    assert "Delete one first" in send(teacher, market="n", save=1).text
    assert "HX-Redirect" in send(teacher, save=1)


def test_a_symbols_page_shows_its_gaps(teacher):
    lines = CSV.splitlines(keepends=True)
    send(teacher, text="".join(lines[:3] + lines[6:]), save=1)
    assert (
        "3 between Jan 5, 2021 and Jan 11, 2021"
        in teacher.get(address("market_series", "ABCD3")).text
    )


def test_a_deleted_symbol_does_not_come_back(teacher):
    send(teacher, save=1)
    teacher.post(address("market_remove", "ABCD3"))
    send(teacher, text=plain_csv(SHARE.between(date(2021, 3, 1))), save=1)
    assert stored().days[0].item() == date(2021, 3, 1)


def test_a_deleted_market_leaves_what_was_pinned(teacher):
    send(teacher, save=1)
    pinned = catalogue.pin(catalogue.find_market("m"), SHARE.days[0], SHARE.days[-1], 0)
    teacher.post(address("market_delete"))
    assert catalogue.find_market("m") is None
    assert catalogue.load(pinned, SHARE.days[-1]).days == SHARE.days
