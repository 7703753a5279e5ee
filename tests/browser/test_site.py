from playwright.sync_api import expect

from tests.browser.pages import assert_accessible, screenshots


def test_the_chosen_language_and_theme_last(browsers):
    page = browsers.open("/sign-in/", phone=True)
    page.get_by_label("Preferences").click()
    assert_accessible(page)
    screenshots(page, "sign-in")
    page.get_by_label("Dark").check()
    page.get_by_role("button", name="Português").click()
    expect(page.locator("html")).to_have_attribute("lang", "pt-BR")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
