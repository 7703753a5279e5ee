import os

import pytest
from hypothesis import settings as hypothesis_settings

from apps.accounts import hosts
from apps.accounts.models import Token
from apps.accounts.throttle import limiter
from apps.realtime.runtime import ALL_ROLES, runtime
from project.translations import compile_catalogues
from tests.clients import http_client
from tests.ntfy_server import ntfy_server  # noqa: F401
from tests.servers import Home

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")
compile_catalogues()


def skip_unless(available, reason):
    """A user may lack a browser, PostgreSQL or Redis. CI may not."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture
def live(transactional_db):
    """The whole server in this process: event loop, hub, worker and the other services."""
    limiter().storage.reset()
    with runtime.in_background(ALL_ROLES):
        yield runtime


@pytest.fixture
def host(db):
    return hosts.find_or_create("teacher")


@pytest.fixture
def host_api(live, host):
    return http_client(Token.issue(host))


@pytest.fixture
def home(tmp_path):
    with Home(tmp_path / "home") as home:
        yield home
