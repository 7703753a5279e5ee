"""A match's bars as tracks: up to its today, in today's shares, and on the dates that it shows."""

import numpy as np

from apps.charts.indicators import Floats
from apps.charts.places import MatchPlace
from apps.charts.tracks import Track
from apps.engine.history import History
from apps.games import prices
from apps.market.feeds.base import DAY_S, OPEN, PRICES, TIME, VOLUME, Past, day_time

DAYS_BEFORE_THE_START = 2500


class MatchTracks:
    def __init__(self) -> None:
        self.tracks: dict[str, Track] = {}

    def shown(self, place: MatchPlace, symbol: str) -> Track:
        """With the levels that the next price will meet."""
        track = self.today(place, symbol)
        if not place.is_live:
            track.turn_to(track.days.last[TIME] + DAY_S)
        return track

    def today(self, place: MatchPlace, symbol: str) -> Track:
        """With the levels that today's bar meets. Only a split rebuilds it."""
        game = place.scene.game
        history = game.market.histories[game.market.column[symbol]]
        bounds = np.array([game.setup.start, game.today], "M8[D]")
        start, end = history.days.searchsorted(bounds, "right").tolist()
        first = max(0, start - 1 - DAYS_BEFORE_THE_START)
        # The start's date changes when a blind match ends.
        epoch = f"{place.shown_date(game.setup.start)} {place.shares(symbol):g}"
        track = self.tracks.get(symbol)
        if track is None or track.epoch != epoch:
            days = _table(place, history, slice(first, end))
            for ex_date, factor in prices.splits(place.scene, history):
                older = history.days[first:end] < np.datetime64(ex_date)
                days[older, PRICES] = np.maximum(1, np.rint(days[older, PRICES] * factor))
                days[older, VOLUME] = np.rint(days[older, VOLUME] / factor)
            track = self.tracks[symbol] = Track(Past(days), epoch)
        else:
            known = first + track.days.count
            # In a live match the last bar may have grown, unless a split has come after it.
            may_grow = place.is_live and not prices.splits(
                place.scene, history, history.days[known - 1].item()
            )
            _extend(track, _table(place, history, slice(known - may_grow, end)))
        track.turn_to(day_time(place.shown_date(game.today)))
        track.revision = game.day - game.first_day + place.match.data_revision
        return track


def _extend(track: Track, days: Floats) -> None:
    for bar in days.tolist():
        if bar[TIME] == track.days.last[TIME]:
            bar[VOLUME] -= track.days.last[VOLUME]
        track.add_to_day(bar[TIME], bar[OPEN:])


def _table(place: MatchPlace, history: History, rows: slice) -> Floats:
    times = [day_time(place.shown_date(day)) for day in history.days[rows].tolist()]
    columns = (history.open, history.high, history.low, history.close, history.volume)
    return np.array([times, *(column[rows] for column in columns)], float).T
