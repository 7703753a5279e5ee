"""What the browser tests do not reach: other people, other tabs and bad input."""

import pytest

from apps.accounts import hosts
from apps.flows.models import Flow
from tests.clients import http_client
from tests.flows.studio import SavedFlow, script
from tests.games.table import Table


class Browser:
    def __init__(self, host=None, cookies=None):
        self.client = http_client()
        self.client.cookies.update(cookies or {})
        self.client.get(hosts.sign_in_path(host) if host else "/sign-in/", follow_redirects=True)
        self.get = self.client.get

    def post(self, path, **fields):
        return self.client.post(path, data=fields, headers={"X-CSRFToken": self.csrf})

    @property
    def csrf(self):
        return self.client.cookies["csrftoken"]


@pytest.fixture
def browser(live, host):
    return Browser(host)


def test_only_its_owner_opens_or_changes_a_flow(host_api, browser):
    table = Table(host_api)
    ana, rival = table.join("Ana"), table.join("Rival")
    saved = SavedFlow(ana.client, script("1"))
    saved.output()
    page, run = f"/flows/{saved.id}/", saved.run()["id"]
    own, other = (Browser(cookies={f"seat_{table.id}": each.token}) for each in (ana, rival))
    for path in ("", "export/", "runs/", f"runs/{run}/"):
        statuses = [each.get(page + path).status_code for each in (own, other, browser)]
        assert statuses == [200, 404, 404]
    for path in ("", "try/", "key/", "delete/", f"runs/{run}/"):
        assert [each.post(page + path).status_code for each in (other, browser)] == [404, 404]


def test_another_site_cannot_use_a_hosts_cookies(flow, browser):
    saved = flow(script("1"), scope="internal")
    assert browser.client.post(f"/flows/{saved.id}/delete/").status_code == 403
    assert browser.client.delete(saved.api).status_code == 403
    assert browser.client.post(saved.path).status_code == 401


def test_a_stale_tab_does_not_overwrite_and_keeps_its_text(flow, browser):
    saved = flow(script("'first'"))
    page, source = f"/flows/{saved.id}/", saved.shown["source"]
    assert browser.post(page, version=1, source=source.replace("first", "second")).is_redirect
    stale = browser.post(page, version=1, source=source.replace("first", "third")).text
    assert ("changed elsewhere" in stale, "third" in stale) == (True, True)
    assert saved.output() == "second"


def test_a_trial_runs_unsaved_text_without_saving_it(flow, browser):
    saved = flow(script("'saved'"))
    draft = saved.shown["source"].replace("'saved'", "'<b>draft'")
    assert "&lt;b&gt;draft" in browser.post(f"/flows/{saved.id}/try/", source=draft).text
    assert (saved.run()["version"], saved.output(), Flow.objects.get().version) == (0, "saved", 1)


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ("{", "not valid JSON"),
        ('{"n": "x"}', "must be a whole number"),
        ('{"m": 1}', "not known here"),
    ],
)
def test_a_trials_bad_inputs_are_named(flow, browser, inputs, cause):
    saved = flow(script("1"), inputs={"n": "integer"})
    assert cause in browser.post(f"/flows/{saved.id}/try/", inputs=inputs).text
