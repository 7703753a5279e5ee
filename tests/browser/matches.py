"""A match on the real server, set up through the API, and people to play it in browsers."""

from playwright.sync_api import expect

from tests.clients import http_client

PRACTICE = {"name": "Class 3B", "start": "2030-01-02", "end": "2030-12-30", "cash": "100000"}


class Table:
    def __init__(self, site, browsers, **choices):
        self.browsers = browsers
        self.api = http_client(site.token(), site.url)
        self.match = (
            self.api.post("/api/v1/matches/", json=PRACTICE | choices).raise_for_status().json()
        )
        self.path = f"/matches/{self.match['id']}/"

    def host(self, action, **body):
        return self.api.post(f"/api/v1{self.path}{action}/", json=body).raise_for_status().json()

    def join(self, nickname, **options):
        page = self.browsers.open(f"/join/{self.match['code']}/", **options)
        page.locator("[name=nickname]").fill(nickname)
        page.keyboard.press("Enter")
        wait_until_live(page)
        return page

    def read(self, page, what):
        """The API's answer to that browser's seat."""
        return page.request.get(f"/api/v1{self.path}{what}/").json()


def wait_until_live(page):
    expect(page.locator("body")).to_have_attribute("data-connection", "live")
    page.wait_for_load_state()


def send_order(page, quantity, side="buy", kind="market", **prices):
    """Through the ticket, in a wide window or on a phone."""
    if page.locator(f"[data-trade={side}]").is_visible():
        page.locator(f"[data-trade={side}]").click()
    page.locator(f"#ticket [name=side][value={side}]").check()
    page.locator("#order-type").select_option(kind)
    for name, typed in {"quantity": quantity, **prices}.items():
        page.locator(f"#ticket [name={name}]").fill(typed)
    page.locator("#send").click()
    expect(page.locator("#quantity")).to_have_value("")


def wait_for_page(page, name):
    page.wait_for_url(f"**/{name}/**")
    wait_until_live(page)
