"""A small class plays a year, and then reads about it: the students on phones."""

import csv
import io
import re

from playwright.sync_api import expect

from tests.browser.matches import Table, wait_for_page
from tests.browser.pages import assert_accessible, screenshots
from tests.clients import http_client
from tests.games.table import Member, Player

REASONS = ["Subiu <b>muito</b>", "Está barata", "Medo de cair mais"]


def scripted(site, table, nickname):
    body = {"code": table.match["code"], "nickname": nickname}
    seat = Member(http_client(url=site.url), table.match["id"]).post("seats/", body)
    return Player(http_client(seat["token"], site.url), table.match["id"])


def play_half_a_year(site, table, players):
    table.host("start")
    quotes = [each for each in players[0].rows("quotes/") if each["kind"] != "index"]
    for number, player in enumerate(players):
        chosen = quotes[2 * number :: 3][: 5 - number % 5]
        for quote in chosen:
            amount = str(80_000 // len(chosen))
            player.post(
                "orders/",
                {
                    "symbol": quote["symbol"],
                    "side": "buy",
                    "amount": amount,
                    "reason": REASONS[number % 2],
                },
            )
    players[0].post("fixed-income/", {"offer": "cdb-daily", "amount": "15000"})
    for player in players[:3]:
        table.host("step", days=40)
        held = player.get("portfolio/")["positions"][0]
        player.sell(held["symbol"], held["quantity"] // 2, reason=REASONS[2])


def check(page, name):
    for chart in page.locator("main .chart").all():
        expect(chart.locator("canvas").first).to_be_visible()
    assert not re.search(r"\b(NaN|None|undefined|null)\b(?! in)", page.locator("main").inner_text())
    assert_accessible(page)
    screenshots(page, name)


def test_a_student_follows_the_match_and_reads_the_debrief_on_a_phone(site, browsers):
    table = Table(site, browsers, monthly_contribution="1000")
    phone = table.join("Ana", phone=True, language="pt-BR")
    token = next(each["value"] for each in phone.context.cookies() if "seat_" in each["name"])
    ana = Player(http_client(token, site.url), table.match["id"])
    play_half_a_year(site, table, [ana, scripted(site, table, "Bruno")])
    wait_for_page(phone, "trade")

    phone.goto(f"{table.path}performance/")
    check(phone, "performance")
    expect(phone.locator("#moved-on")).to_be_hidden()
    table.host("step")
    expect(phone.locator("#moved-on")).to_be_visible()

    table.host("step", days=300)
    phone.goto(f"{table.path}results/")
    phone.get_by_role("link", name="Meu balanço").click()
    check(phone, "debrief")
    figures = phone.locator("[data-parts] .figure").all_inner_texts()
    *parts, result = (int(re.sub(r"[^\d-]", "", each.replace("−", "-"))) for each in figures)
    assert sum(parts) == result == int(table.read(phone, "debrief")["result"].replace(".", ""))
    expect(phone.locator(".decisions")).to_contain_text([REASONS[0]])


def test_a_teacher_debriefs_travels_in_time_and_keeps_a_season(site, browsers, host_page, tmp_path):
    table, page = Table(site, browsers, monthly_contribution="1000"), host_page
    names = ("Ana", "Bruno", "Carla", "Davi", "Elisa", "Fábio")
    play_half_a_year(site, table, [scripted(site, table, each) for each in names])
    table.host("step", days=300)

    page.goto(f"{table.path}debrief/")
    check(page, "class")
    with page.expect_download() as gradebook:
        page.get_by_role("link", name="CSV").first.click()
    rows = csv.DictReader(io.StringIO(gradebook.value.path().read_text("utf-8-sig")))
    assert sorted(row["Nickname"] for row in rows) == list(names)
    with page.expect_download() as archive:
        page.get_by_role("link", name="ZIP").click()
    page.get_by_role("link", name="Ana").click()
    check(page, "debrief")

    page.goto(f"{table.path}debrief/print/")
    printed = page.pdf(format="A4", path=tmp_path / "handouts.pdf")
    assert len(re.findall(rb"/Type /Page\b", printed)) == len(names)

    page.goto(f"{table.path}time-travel/")
    expect(page.locator("#past-ranking li")).to_have_count(len(names))
    page.locator("#scrubber").fill("85")
    expect(page.locator("#past-trades li").first).to_contain_text("Bruno")
    check(page, "time-travel")
    page.locator("#scrubber").press("Home")
    expect(page.locator("#past-ranking")).to_have_attribute("data-date", "2030-01-02")
    page.get_by_role("button", name="Play the match again").click()
    expect(page.locator("#scrubber")).not_to_have_value("0")

    page.goto("/history/")
    page.locator("#archive").set_input_files(
        {"name": "a.zip", "mimeType": "application/zip", "buffer": b"x"}
    )
    page.get_by_role("button", name="Import and verify").click()
    expect(page.get_by_role("alert")).to_contain_text("not a Pregão archive")
    page.locator("#archive").set_input_files(archive.value.path())
    page.get_by_role("button", name="Import and verify").click()
    expect(page.locator(".podium li")).to_have_count(3)

    page.goto("/history/")
    check(page, "history")
    page.get_by_role("button", name="Compare").click()
    expect(page.locator(".chart")).to_have_count(2)
    check(page, "compare")

    page.goto("/history/seasons/new/")
    page.get_by_label("Name").fill("League")
    for box in page.get_by_role("checkbox").all():
        box.check()
    check(page, "new-season")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("[data-season] .figure").first).to_have_text("200")
    check(page, "season")
