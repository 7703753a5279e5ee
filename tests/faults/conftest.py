import pytest

from tests import backing
from tests.conftest import skip_unless


@pytest.fixture(scope="session")
def servers_installed():
    skip_unless(backing.are_installed(), "needs PostgreSQL, Redis and nginx")
