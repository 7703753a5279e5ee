from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from tests.flows.studio import SavedFlow
from tests.receiver import receiving


@pytest.fixture
def flow(host_api):
    """Saves one of the host's."""
    return partial(SavedFlow, host_api)


@pytest.fixture
def receiver(settings):
    with receiving(settings) as receiver:
        yield receiver


@pytest.fixture
def meanwhile():
    with ThreadPoolExecutor(20) as pool:
        yield pool.submit
