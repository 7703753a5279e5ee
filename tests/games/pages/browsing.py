import html
import re

from django.utils.html import strip_tags

from tests.clients import http_client


def submit(browser, path, page=None, **fields):
    """Sends a page's form with its hidden fields, as a browser would."""
    source = (page or browser.get(path)).text
    hidden = dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', source))
    return browser.post(path, data=hidden | fields)


def browser_of(player):
    browser = http_client()
    browser.get(f"/rejoin/{player.token}/")
    return browser


def words_on(response):
    """What a browser shows without scripts, hidden parts included."""
    markup = re.sub(r"<(script|template)\b.*?</\1>", "", response.text, flags=re.DOTALL)
    return " ".join(html.unescape(strip_tags(markup.replace("><", "> <"))).split())
