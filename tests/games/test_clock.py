"""The clock's pace, on a time that only commits move."""

from itertools import pairwise
from types import SimpleNamespace

import pytest

from apps.games import loop, running
from apps.games.creation import create_match
from apps.games.hooks import DayHook
from apps.games.simulation import SeatPlayers, play_through
from apps.market import catalogue
from tests.games.table import FIRST_DAY, history


@pytest.mark.parametrize(
    ("speed", "commit_s", "days_in_a_commit"),
    [
        pytest.param(100, 0.5, 50, id="a fast clock keeps its speed"),
        pytest.param(20, 60, 44, id="and makes up no more than two seconds"),
        pytest.param(2, 60, 1, id="a slow clock never rushes"),
    ],
)
def test_the_pace_through_slow_commits(live, host, monkeypatch, speed, commit_s, days_in_a_commit):
    clock, committed = SimpleNamespace(now=0.0, time=running.time.time), []
    clock.monotonic = lambda: clock.now
    monkeypatch.setattr(loop, "time", clock)
    monkeypatch.setattr(running, "time", clock)

    class SlowCommits(DayHook):
        def after_day(self):
            if self.match.target_day:
                self.match.run_at(speed)

        def before_commit(self, changes):
            committed.append(self.match.game.day)
            clock.now += commit_s

    prices = history("AAAA3", [10] * 6 * days_in_a_commit)
    market, last = catalogue.save_market("flat", [prices]), prices.days[-1].item()
    match = create_match(host, "Paced", market, FIRST_DAY, last, 100_00, 0, {}, 0)
    play_through(match, [SeatPlayers(1)], [SlowCommits])
    batches = [later - earlier for earlier, later in pairwise(committed)]
    assert batches[1:4] == pytest.approx([days_in_a_commit] * 3, rel=0.03)
