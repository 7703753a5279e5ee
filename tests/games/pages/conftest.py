import pytest
from django.test import Client

from tests.clients import http_client


@pytest.fixture
def host_browser(live, host):
    signed_in = Client()
    signed_in.force_login(host)
    browser = http_client()
    browser.cookies["sessionid"] = signed_in.cookies["sessionid"].value
    return browser
