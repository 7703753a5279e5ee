import os
import random
import re

import pytest
from playwright.sync_api import expect

from tests.browser.matches import Table, wait_until_live
from tests.browser.pages import PHONE, assert_accessible, screenshots
from tests.clients import http_client
from tests.games.table import Member, Player
from tests.tunnel import TUNNEL_URL, proxying, stand_in

SHOWN_YEAR = re.compile(r"210\d")


def check(page, name):
    screenshots(page, name)
    assert_accessible(page)


def take_seat(page, nickname):
    page.locator("[name=nickname]").fill(nickname)
    page.keyboard.press("Enter")
    wait_until_live(page)
    return page


def scripted_players(site, match_id, code, count):
    door = Member(http_client(url=site.url), match_id)
    seats = [door.post("seats/", {"code": code, "nickname": f"Aluno {n}"}) for n in range(count)]
    return [Player(http_client(seat["token"], site.url), match_id) for seat in seats]


def test_a_blind_lesson_from_the_qr_code_to_the_reveal(site, browsers, host_page):
    check(host_page, "lessons")
    host_page.get_by_role("button", name="A mystery year").click()
    wait_until_live(host_page)
    match_id = int(host_page.url.split("/")[4])
    host = Member(http_client(site.token(), site.url), match_id)
    projector = browsers.open(host.get("audience/")["url"])
    invite = projector.locator("#invite img").get_attribute("data-invite")
    languages = {"Ana": "pt-BR", "Bia": "en", "Caio": "en"}
    ana, bia, caio = (
        take_seat(browsers.open(invite, phone=True, language=language), nickname)
        for nickname, language in languages.items()
    )
    scripted = scripted_players(site, match_id, invite.split("/")[-2], 40)
    expect(projector.locator("#seated")).to_have_text("43")
    check(projector, "projector-lobby")
    screenshots(host_page, "lesson-lobby")

    host_page.locator("#start").click()
    expect(projector.locator("#question")).to_contain_text("How will you split your money")
    expect(ana.locator("#today")).to_contain_text(SHOWN_YEAR)
    ana.wait_for_url("**/trade/")
    wait_until_live(ana)
    check(ana, "lesson-question")
    ana.get_by_role("button", name="Responder").click()
    ana.locator("#answer-text").fill("Um pouco de cada setor.")
    ana.get_by_role("button", name="Enviar").click()
    expect(ana.locator("#question")).to_be_hidden()
    shares = [each for each in host.rows("quotes/") if each["kind"] == "stock"]
    for number, player in enumerate(scripted):
        for quote in random.Random(number).sample(shares, 2):
            player.buy(quote["symbol"], int(20_000 / float(quote["close"])), reason="A hunch")
    bia.wait_for_url("**/trade/")
    wait_until_live(bia)
    bia.locator("[data-trade=buy]").click()
    bia.locator("#quantity").fill("100")
    bia.keyboard.press("Enter")
    expect(bia.locator("#free-cash")).not_to_have_text("R$100,000.00")

    host_page.get_by_role("link", name="Console").click()
    host_page.wait_for_url("**/console/")
    wait_until_live(host_page)  # Its forms need the scripts.
    expect(host_page.locator("#answers")).to_contain_text("Um pouco de cada setor.")
    host_page.get_by_role("textbox", name="Announcement").fill("Phones down at each pause.")
    host_page.keyboard.press("Enter")
    expect(caio.locator("#announcement")).to_contain_text("Phones down")
    host_page.locator("#speed").select_option("1000")
    for question in ("skill or luck", "Half the year", "The end is near"):
        host_page.locator("#play").click()
        for page in (projector, caio, host_page):
            expect(page.locator("#question")).to_contain_text(question)
    leader = host.rows("ranking/")[0]
    first = projector.locator(f"#race li[data-key='{leader['portfolio']}']")
    expect(first).to_have_attribute("style", re.compile("--place: 0"))
    expect(projector.locator("#today")).to_contain_text(SHOWN_YEAR)
    expect(host_page.locator("#answers")).to_contain_text("The end is near")
    check(projector, "projector")
    check(host_page, "console")

    host_page.locator("#play").click()
    true_year = re.compile(r"20\d\d – ")
    for page in (projector, ana, bia, caio):
        expect(page.locator("#true-period")).to_contain_text(true_year)
    expect(bia.locator(".masks .held")).to_have_count(1)
    expect(projector.locator(".masks")).to_contain_text("SACI3")
    check(projector, "reveal")
    check(bia, "reveal")
    bia.get_by_role("link", name="See the results").click()
    expect(bia.locator("#standings tr")).to_have_count(43)


def test_teams_turns_and_chat_from_the_form(site, browsers, host_page):
    host_page.goto(
        "/matches/new/?turns-length=week&turns-minutes=30&class-team_size=2&trading-reason_required=on"
    )
    check(host_page, "class-form")
    host_page.get_by_role("button", name="Create the match").click()
    invite = host_page.locator("#invite-link").input_value()
    ana, bia = (take_seat(browsers.open(invite, phone=True), name) for name in ("Ana", "Bia"))
    ana.get_by_label("Start a team").fill("Touros")
    ana.keyboard.press("Enter")
    with bia.expect_navigation():
        bia.get_by_role("button", name="Join", exact=True).click()
    expect(bia.locator(".team.mine")).to_contain_text("Ana, Bia")
    check(bia, "teams")

    host_page.locator("#start").click()
    for page in (ana, bia):
        page.wait_for_url("**/trade/")
        wait_until_live(page)
    ana.locator("#ready").click()
    expect(ana.locator("#ready")).to_have_attribute("aria-pressed", "true")
    expect(bia.locator("#turn")).to_contain_text(
        re.compile(r"Turn 1\s+1/2 ready\s+(29:\d\d|30:00) left")
    )
    check(ana, "turn")
    bia.locator("#ready").click()
    expect(host_page.locator("#turn")).to_contain_text("Turn 2")
    expect(host_page.locator("#play")).to_be_hidden()
    host_page.locator("#close-turn").click()
    expect(ana.locator("#turn")).to_contain_text("Turn 3")

    for page in (ana, bia):
        page.get_by_role("button", name="Menu").click()
        page.get_by_role("link", name="Class", exact=True).click()
        wait_until_live(page)
    ana.get_by_role("textbox", name="Message").fill("Vamos de <b>banco</b>?")
    ana.keyboard.press("Enter")
    expect(bia.locator("#chat li")).to_contain_text("Vamos de <b>banco</b>?")
    check(bia, "class")

    host_page.get_by_role("link", name="Console").click()
    wait_until_live(host_page)
    host_page.get_by_label("Chat").uncheck()
    expect(bia.get_by_role("textbox", name="Message")).to_be_hidden()
    host_page.get_by_role("button", name="Manage: Ana").click()
    screenshots(host_page, "manage")
    host_page.get_by_label("Nickname").fill("Aninha")
    host_page.keyboard.press("Enter")
    host_page.get_by_role("button", name="Manage: Aninha").click()
    host_page.locator("#remove").click()
    host_page.get_by_role("button", name="Confirm").click()
    expect(ana.locator("body")).to_have_attribute("data-connection", "refused")
    host_page.set_viewport_size(PHONE)
    check(host_page, "console")


@pytest.mark.skipif(os.name == "nt", reason="The stand-in is a script with a #! line")
class TestPublicLink:
    @pytest.fixture
    def site(self, home, tmp_path):
        home.env["PATH"] = stand_in(tmp_path / "bin")
        home.play()
        return home

    def test_a_phone_plays_through_the_tunnel(self, site, browsers, host_page, chromium, tmp_path):
        table = Table(site, browsers)
        host_page.goto(f"{table.path}lobby/")
        host_page.get_by_role("button", name="Invite over the internet").click()
        check(host_page, "public-link")
        host_page.get_by_role("button", name="Start the public link").click()
        invite = f"{TUNNEL_URL}/join/{table.match['code']}/"
        expect(host_page.locator("#invite-link")).to_have_value(invite)
        process, *arguments = (tmp_path / "bin/started").read_text().split()
        assert arguments == ["tunnel", "--no-autoupdate", "--url", f"http://127.0.0.1:{site.port}"]

        with (
            proxying(site.port, tmp_path) as proxy,
            chromium.new_context(proxy={"server": proxy}, ignore_https_errors=True) as far_away,
        ):
            phone = far_away.new_page()
            phone.goto(invite)
            take_seat(phone, "Far")
            assert {each["secure"] for each in far_away.cookies()} == {True}
            table.host("start")
            phone.wait_for_url("**/trade/")
            wait_until_live(phone)
            phone.locator("#quantity").fill("1")
            cash = phone.locator("#free-cash").inner_text()
            phone.keyboard.press("Enter")
            expect(phone.locator("#free-cash")).not_to_have_text(cash)

            host_page.wait_for_url("**/trade/")
            host_page.goto(f"{table.path}lobby/")
            host_page.get_by_role("button", name="The public link is on").click()
            host_page.get_by_role("button", name="Stop the public link").click()
            expect(host_page.locator("#invite-link")).to_have_value(re.compile("^http://localhost"))
            assert phone.goto(invite).status == 400
        with pytest.raises(ProcessLookupError):
            os.kill(int(process), 0)
