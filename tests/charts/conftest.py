import pytest

from apps.charts.stream import link, station
from apps.market import feeds
from tests.charts.desk import Script


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(link, "FIRST_RETRY_S", 0.02)
    monkeypatch.setattr(station, "FRAME_S", 0.01)
    monkeypatch.setattr(station, "REFILL_AT_MOST_EVERY_S", 0)
    monkeypatch.setattr(station, "RECHECK_A_SPLIT_S", 0)


@pytest.fixture
def script(monkeypatch, impatient):
    script = Script()
    kind = script.feed()
    monkeypatch.setattr(feeds, "kind_of", lambda name: kind)
    return script
