import os
from pathlib import Path

from tests.servers import ROOT

CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
PATIENCE_MS = 30_000  # Only ends a test that would otherwise hang.
DESKTOP, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 780}
AXE = ROOT / "node_modules/axe-core/axe.min.js"
# Chromium also logs what pages are built to handle: a refusal, and a server that is down.
HANDLED = ("status of 40", "status of 503", "net::ERR_", "WebSocket connection to")


class Browsers:
    """Each page that it opens is another person's browser, with cookies of its own."""

    def __init__(self, chromium, url):
        self.chromium, self.url = chromium, url
        self.contexts, self.problems = [], []

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for context in self.contexts:
            context.close()

    def open(self, path, *, phone=False, language="en"):
        context = self.chromium.new_context(
            base_url=self.url,
            locale=language,
            viewport=PHONE if phone else DESKTOP,
            has_touch=phone,
            is_mobile=phone,
            reduced_motion="reduce",
        )
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", self._hear)
        context.on(
            "weberror", lambda event: self.problems.append(event.error.stack or event.error.message)
        )
        self.contexts.append(context)
        page = context.new_page()
        page.goto(path)
        return page

    def _hear(self, message):
        handled = any(each in message.text for each in HANDLED)
        missing_file = "/static/" in message.location["url"] and "status of 404" in message.text
        if message.type == "error" and (missing_file or not handled):
            self.problems.append(f"{message.text} ({message.location['url']})")


def assert_accessible(page):
    """axe-core finds nothing in either theme, and the page is no wider than the screen."""
    page.evaluate(AXE.read_text(encoding="utf-8"))
    for theme in ("dark", "light"):
        page.emulate_media(color_scheme=theme)
        found = [
            f"{theme}: {rule['id']}: {node['html']}: {node['failureSummary']}"
            for rule in page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
            for node in rule["nodes"]
        ]
        assert not found, "\n".join(found)
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def screenshots(page, name):
    """Saves both themes in the folder that PREGAO_SCREENSHOTS names, if it is set."""
    if folder := os.environ.get("PREGAO_SCREENSHOTS"):
        for theme in ("dark", "light"):
            page.emulate_media(color_scheme=theme)
            width = page.viewport_size["width"]
            page.screenshot(path=Path(folder) / f"{name}-{width}-{theme}.png", full_page=True)
