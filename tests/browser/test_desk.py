import json
import random
import re
import subprocess
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from apps.charts.levels import clusters
from tests.browser.matches import Table, wait_for_page, wait_until_live
from tests.browser.pages import assert_accessible, screenshots
from tests.servers import ROOT


def until_drawn(page):
    wait_until_live(page)
    expect(page.locator(".chart-legend")).to_have_js_property("hidden", False)
    return page


@pytest.fixture
def owner(host_page):
    host_page.goto("/desk/")
    return until_drawn(host_page)


def invite(owner, browsers, nickname, **options):
    page = browsers.open(owner.locator("#desk-invite").input_value(), **options)
    page.locator("[name=nickname]").fill(nickname)
    page.keyboard.press("Enter")
    return until_drawn(page)


def stored(page, what):
    api = json.loads(page.locator("#board").text_content())["api"]
    return page.request.get(f"{api}{what}/").json()["results"]


def at(page, across, down):
    box = page.locator(".sketch").bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def middle_of(shape):
    box = shape.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def saved(page, method):
    return page.expect_response(lambda response: response.request.method == method)


class Mouse:
    def __init__(self, page):
        self.page = page

    def tap(self, point):
        self.page.mouse.click(*point)

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()


class Finger(Mouse):
    def tap(self, point):
        self.page.touchscreen.tap(*point)

    def drag(self, start, end):
        session = self.page.context.new_cdp_session(self.page)
        for step, kind in enumerate(["touchStart", *["touchMove"] * 4]):
            x, y = (a + (b - a) * step / 4 for a, b in zip(start, end, strict=True))
            touch = {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            session.send("Input.dispatchTouchEvent", touch)
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.mark.parametrize("hand", [Mouse, Finger])
def test_marks_are_made_dragged_edited_and_deleted_before_another_persons_eyes(
    owner, browsers, hand
):
    page = invite(owner, browsers, "Ipê", phone=hand is Finger, language="pt-BR")
    hand, editor = hand(page), page.locator("#mark-editor")

    page.locator("[data-tool=line]").click()
    with saved(page, "POST"):
        hand.tap(at(page, 0.5, 0.3))
    expect(owner.locator(".sketch .upright")).to_have_count(1)
    (before,) = stored(page, "drawings")
    with saved(page, "PATCH"):
        hand.drag(middle_of(page.locator("[data-key=drawing-1] .grip")), at(page, 0.5, 0.4))
    assert float(stored(owner, "drawings")[0]["price"]) < float(before["price"])

    page.locator("[data-tool=trend]").click()
    with saved(page, "POST"):
        hand.drag(at(page, 0.2, 0.8), at(page, 0.6, 0.65))
    before = stored(page, "drawings")[1]
    with saved(page, "PATCH"):
        hand.drag(middle_of(page.locator("[data-key=drawing-2] .second")), at(page, 0.8, 0.55))
    after = stored(owner, "drawings")[1]
    assert (after["time"], after["price"]) == (before["time"], before["price"])
    assert after["end_time"] > before["end_time"]

    page.locator("[data-tool=comment]").click()
    hand.tap(at(page, 0.3, 0.5))
    editor.locator("[name=text]").fill("<b>Rompeu</b> a média")
    editor.locator(".primary").click()
    expect(owner.locator(".sketch")).to_contain_text("Ipê: <b>Rompeu</b> a média")

    page.locator("[data-tool=alert]").click()
    with saved(page, "POST"):
        hand.tap(at(page, 0.5, 0.2))
    expect(owner.locator("#marks li")).to_have_count(4)
    for each, name in ((page, "desk-pt"), (owner, "desk")):
        screenshots(each, name)
        assert_accessible(each)

    hand.tap(middle_of(page.locator("[data-key=drawing-1] .grip")))
    editor.locator("[name=price]").fill("1.234,50")
    screenshots(page, "desk-editor")
    assert_accessible(page)
    editor.locator(".primary").click()
    expect(owner.locator("#marks")).to_contain_text("Horizontal line 1,234.50")
    hand.tap(middle_of(page.locator("[data-key=drawing-2] .first")))
    editor.locator("[data-do=delete]").click()
    expect(owner.locator("#marks li")).to_have_count(3)
    page.reload()
    expect(page.locator("#marks li")).to_have_count(3)


def test_two_edits_do_not_silently_overwrite_each_other(owner, browsers):
    guest = invite(owner, browsers, "Ipê")
    owner.locator("[data-tool=line]").press("Enter")
    owner.locator("#mark-editor .primary").click()
    for page, name, typed in ((owner, "text", "Support"), (guest, "price", "77")):
        page.locator("#marks [data-edit]").click()
        page.locator(f"#mark-editor [name={name}]").fill(typed)
    with saved(guest, "PATCH"):
        guest.locator("#mark-editor .primary").click()
    owner.locator("#mark-editor .primary").click()
    expect(owner.locator("#mark-editor [role=alert]")).to_contain_text("Someone else changed")
    owner.locator("#mark-editor .primary").click()
    expect(guest.locator("#marks li")).to_contain_text(re.compile(r"77\.00\s+Support"))


def test_the_offline_desk_ticks_alerts_and_shows_every_study(owner):
    owner.locator("#add-symbols input").fill("tupa3, nada3")
    owner.keyboard.press("Enter")
    expect(owner.locator("#quote h2")).to_have_text("TUPA3")
    expect(owner.locator("#watchlist")).to_contain_text("The feed does not know this symbol.")
    expect(owner.locator("#feed-state")).to_have_text("Replay", use_inner_text=True)
    # Both are read at one moment, since the price ticks.
    owner.wait_for_function("""() => document.querySelector(".chart-legend").textContent
        .includes(`C ${document.querySelector("#quote strong").textContent.trim()}`)""")
    owner.locator("#new-alert").click()
    owner.locator("#mark-direction").select_option("above")
    owner.locator("#mark-price").fill("0.01")
    owner.keyboard.press("Enter")
    expect(owner.locator("#toasts")).to_contain_text("TUPA3 rose to 0.01")
    expect(owner.locator("#marks [data-arm]")).to_be_visible()
    owner.locator(".chart-tools summary").click()
    for study in ("ema", "bollinger", "rsi", "macd"):
        owner.locator(f"[data-study][value={study}]").check()
    owner.locator(".chart-tools summary").click()
    for interval in ("1w", "1m", "1d"):
        with owner.expect_response(f"**interval={interval}"):
            owner.locator(f"[name=interval][value='{interval}']").check()
        screenshots(owner, f"desk-{interval}")
    panes = "import('/static/charts/desk.js').then(({board}) => board.candles.chart.panes().length)"
    assert owner.evaluate(panes) == 3


def test_a_desks_owner_starts_a_live_match(owner):
    owner.locator("[data-open=live-match]").click()
    owner.locator("#live-name").fill("League")
    owner.locator("#live-end").fill(str(date.today() + timedelta(20)))
    owner.keyboard.press("Enter")
    wait_for_page(owner, "lobby")
    owner.locator("#start").click()
    wait_for_page(owner, "trade")
    until_drawn(owner)
    with owner.expect_response("**interval=1m") as minutes:
        owner.locator("[name=interval][value='1m']").check()
    assert minutes.value.ok
    expect(owner.locator("#speed")).to_be_hidden()
    screenshots(owner, "live-match")


@pytest.mark.parametrize("phone", [False, True])
def test_in_a_match_an_alert_places_its_order(site, browsers, phone):
    table = Table(site, browsers)
    table.host("start")
    page = until_drawn(table.join("Ipê", phone=phone))
    page.locator("[data-tool=line]").click()
    with saved(page, "POST"):
        (Finger if phone else Mouse)(page).tap(at(page, 0.5, 0.5))
    if phone:
        screenshots(page, "match-board")
        page.locator("[data-show=panels]").click()
    page.get_by_role("tab", name="Alerts").click()
    page.locator("#new-alert").click()
    page.locator("#mark-direction").select_option("above")
    page.locator("#mark-price").fill("0.01")
    page.locator("#mark-side").select_option("buy")
    page.locator("#mark-quantity").fill("10")
    screenshots(page, "match-alert")
    page.locator("#mark-editor .primary").click()
    expect(page.locator("#marks")).to_contain_text("buys 10")
    table.host("step", days=3)
    expect(page.locator("#marks")).to_contain_text("Fired")
    assert table.read(page, "portfolio")["positions"][0]["quantity"] == 10
    expect(page.locator(".chart-legend")).to_contain_text("Jan 7, 2030")
    screenshots(page, "match-alerts")
    assert_accessible(page)


def test_the_page_and_the_server_find_the_same_clusters():
    rng = random.Random(1)
    cases = [[round(rng.uniform(29, 32), 2) for _ in range(size)] for size in range(30)]
    script = (
        "import { clusters } from './static/charts/levels.js';"
        f"console.log(JSON.stringify({cases}.map((levels) => clusters(levels, 1))))"
    )
    found = subprocess.check_output(["node", "--input-type=module", "-e", script], cwd=ROOT)
    assert json.loads(found) == [[zone._asdict() for zone in clusters(each, 1)] for each in cases]
