"""Chromium against a real server. A console error or a breach of the CSP fails the test."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.pages import CHROMIUM_FLAGS, PATIENCE_MS, Browsers
from tests.conftest import skip_unless

expect.set_options(timeout=PATIENCE_MS)


# Not for the whole session: while Playwright's loop runs, Django refuses database calls.
@pytest.fixture(scope="module")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    skip_unless(path, "Chromium is not on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def site(home):
    home.play()
    return home


@pytest.fixture
def browsers(chromium, site):
    with Browsers(chromium, site.url) as browsers:
        yield browsers
    assert browsers.problems == []


@pytest.fixture
def host_page(browsers, site):
    return browsers.open(site.sign_in_link)
