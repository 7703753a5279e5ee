"""A teacher and a student follow every link of the menus, so a new page is checked by itself."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.matches import Table, wait_for_page
from tests.browser.pages import assert_accessible, screenshots

ONE_STANDARD = """() => ({
    titles: document.querySelectorAll("h1").length,
    mastheads: document.querySelectorAll(".masthead").length,
    font: getComputedStyle(document.querySelector("h1") ?? document.body).fontFamily.split(",")[0],
})"""


def menu(page):
    return [each.get_attribute("href") for each in page.locator(".masthead nav a").all()]


def faults(page, paths, who):
    """Of all the pages, so that one run shows everything."""
    found = []
    for path in paths:
        try:
            assert page.goto(path, wait_until="networkidle").status == 200
            screenshots(page, who + re.sub(r"[/\d]+", "-", path).rstrip("-"))
            assert page.evaluate(ONE_STANDARD) == {
                "titles": 1,
                "mastheads": 1,
                "font": '"IBM Plex Sans"',
            }
            assert_accessible(page)
        except AssertionError as fault:
            found.append(f"{path}: {fault}")
    return found


def test_every_page_of_a_match_on_a_students_phone(site, browsers):
    table = Table(site, browsers, monthly_contribution="1000")
    phone = table.join("Maria Eduarda de Albuquerque", phone=True, language="pt-BR")
    table.host("start")
    table.host("step", days=30)
    wait_for_page(phone, "trade")
    playing = menu(phone)
    found = faults(phone, ["/", *playing], "student")
    phone.goto("/")  # A page of the match would leave by itself, in the middle of the next visit.
    table.host("stop")
    phone.goto(table.path)
    ended = [each for each in menu(phone) if each not in playing or "results" in each]
    found += faults(phone, ended, "student-ended")
    assert {f"{table.path}{each}/" for each in ("performance", "debrief")} < {*playing, *ended}
    assert not found, "\n".join(found)


def test_every_page_of_a_teacher(site, browsers, host_page):
    table = Table(site, browsers)
    table.join("Ana").close()
    table.host("start")
    table.host("step", days=30)
    host_page.goto("/")
    paths = [*menu(host_page), "/matches/new/"]
    host_page.goto(table.path)
    paths += menu(host_page)
    assert {"/history/", f"{table.path}debrief/"} < set(paths)
    found = faults(host_page, paths, "teacher")
    assert not found, "\n".join(found)


@pytest.mark.parametrize("width", [320, 800])
def test_a_narrow_screen_cuts_off_no_link_of_the_menu(site, browsers, width):
    table = Table(site, browsers)
    table.host("start")
    page = table.join("Ana", phone=True, language="pt-BR")
    page.set_viewport_size({"width": width, "height": 700})
    links = page.locator(".masthead nav a")
    for link in links.filter(visible=True).all():
        expect(link).to_be_in_viewport(ratio=0.99)
    page.get_by_role("button", name="Menu").click()
    for link in links.all():
        expect(link).to_be_in_viewport(ratio=0.99)
    assert_accessible(page)
