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


@pytest.fixture
def days_in_each_commit(live, host, monkeypatch):
    def play(days, commit_s, speeds):
        """`speeds` are by the day on which the host sets them."""
        clock, committed = SimpleNamespace(now=0.0, time=running.time.time), []
        clock.monotonic = lambda: clock.now
        monkeypatch.setattr(loop, "time", clock)
        monkeypatch.setattr(running, "time", clock)

        class SlowCommits(DayHook):
            def after_day(self):
                if speed := speeds.get(self.match.game.day):
                    self.match.run_at(speed)

            def before_commit(self, changes):
                committed.append(self.match.game.day)
                clock.now += commit_s

        prices = history("AAAA3", [10] * days)
        market, last = catalogue.save_market("flat", [prices]), prices.days[-1].item()
        match = create_match(host, "Paced", market, FIRST_DAY, last, 100_00, 0, {}, 0)
        play_through(match, [SeatPlayers(1)], [SlowCommits])
        return [later - earlier for earlier, later in pairwise(committed)]

    return play


@pytest.mark.parametrize(
    ("speed", "commit_s", "expected"),
    [
        pytest.param(100, 0.5, 50, id="a fast clock keeps its speed"),
        pytest.param(20, 60, 44, id="and makes up no more than two seconds"),
        pytest.param(2, 60, 1, id="a slow clock never rushes"),
    ],
)
def test_the_pace_through_slow_commits(days_in_each_commit, speed, commit_s, expected):
    batches = days_in_each_commit(6 * expected, commit_s, {1: speed})
    assert batches[1:4] == pytest.approx([expected] * 3, rel=0.03)


def test_slowing_a_clock_that_is_behind_drops_the_days_that_it_owed(days_in_each_commit):
    first, second, *_ = days_in_each_commit(80, 1, {1: 1000, 2: 20})
    assert (first, second) == pytest.approx((2, 20), abs=1)
