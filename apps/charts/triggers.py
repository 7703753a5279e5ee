"""When an alert fires: the same for a live quote and for a day's bar."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from apps.charts.levels import clusters
from apps.charts.models import Alert, Drawing
from apps.charts.places import Place
from apps.charts.tracks import Track
from apps.market.feeds.base import TIME

Kind, Direction = Alert.Kind, Alert.Direction


class Line(NamedTuple):
    """In today's shares, with times as the chart shows them."""

    price: int
    time: int = 0
    end_price: int = 0
    end_time: int = 0
    intraday: bool = False

    def level(self, track: Track) -> float:
        """A trend goes on past its end, straight in bars as the chart draws it."""
        if not self.end_price:
            return self.price
        candles = track.minutes if self.intraday else track.days
        first, second = candles.row_of(self.time), candles.row_of(self.end_time)
        if first == second or min(self.time, self.end_time) < candles.store[0, TIME]:
            return math.nan
        now = candles.count - 1 if self.intraday else track.closed
        return self.price + (self.end_price - self.price) * (now - first) / (second - first)


@dataclass(slots=True)
class Armed:
    alert: Alert
    place: Place
    lines: list[Line]  # Its own level, or the lines that join its clusters.
    rising: bool | None  # None: a crossing whose side is not known yet, or any side of a cluster.

    @property
    def is_fixed(self) -> bool:
        return self.alert.kind in (Kind.PRICE, Kind.LINE) and not self.lines[0].end_price

    def level(self, track: Track) -> float:
        period = self.alert.period
        return track.average(period) if period else self.lines[0].level(track)

    def reached(self, track: Track, before: int, low: int, high: int) -> tuple[float, bool] | None:
        """The level and the direction. Jumping over a level reaches it too."""
        if self.alert.kind == Kind.CLUSTER:
            return self._zone_reached(track, before, low, high)
        level = self.level(track)
        if self.rising is not None and (high >= level if self.rising else low <= level):
            return level, self.rising
        return None

    def _zone_reached(
        self, track: Track, before: int, low: int, high: int
    ) -> tuple[float, bool] | None:
        levels = [*map(track.average, self.place.averages), *(e.level(track) for e in self.lines)]
        zones = clusters(levels, self.place.cluster_percent)
        above = [zone.low for zone in zones if before < zone.low <= high]
        if above and self.rising is not False:
            return above[0], True
        below = [zone.high for zone in zones if low <= zone.high < before]
        return (below[-1], False) if below and not self.rising else None


class Firing(NamedTuple):
    armed: Armed
    level: int
    rising: bool
    price: int


class Lookout:
    """One symbol's armed alerts. Those at fixed prices cost two comparisons, however many."""

    def __init__(self, alerts: Iterable[Armed]) -> None:
        self.keep(list(alerts))

    def keep(self, alerts: list[Armed]) -> None:
        self.alerts = alerts
        self.unsided = [e for e in alerts if e.rising is None and e.alert.kind != Kind.CLUSTER]
        self.moving = [each for each in alerts if not each.is_fixed]
        fixed = [(each.rising, each.lines[0].price) for each in alerts if each.is_fixed]
        self.ceiling = min((price for up, price in fixed if up), default=math.inf)
        self.floor = max((price for up, price in fixed if up is False), default=-math.inf)

    def replace(self, alerts: list[Armed]) -> None:
        """With those read again. A side that was taken just now may not be stored yet."""
        sides = {(each.alert.pk, each.alert.version): each.rising for each in self.alerts}
        for each in alerts:
            each.rising = sides.get((each.alert.pk, each.alert.version), each.rising)
        self.keep(alerts)

    def is_quiet(self, low: int, high: int) -> bool:
        return self.floor < low and high < self.ceiling and not (self.moving or self.unsided)

    def take_sides(self, track: Track, price: int) -> list[Armed]:
        """A crossing waits for the side that the price is not on. Returns those that now know."""
        sided = [each for each in self.unsided if not math.isnan(each.level(track))]
        for each in sided:
            each.rising = price < each.level(track)
        if sided:
            self.keep(self.alerts)
        return sided

    def look(self, track: Track, before: int, low: int, high: int, last: int) -> list[Firing]:
        """The price went from `before` to `last`, by `low` and `high`. What fires is forgotten."""
        suspects = self.moving if self.floor < low and high < self.ceiling else self.alerts
        fired = [
            Firing(each, round(found[0]), found[1], last)
            for each in suspects
            if (found := each.reached(track, before, low, high))
        ]
        if fired:
            gone = {firing.armed.alert.pk for firing in fired}
            self.keep([each for each in self.alerts if each.alert.pk not in gone])
        return fired


def armed_at(place: Place, symbols: Iterable[str] | None = None) -> dict[str, list[Armed]]:
    """By symbol, for those that have any."""
    where = place.where if symbols is None else place.where | {"symbol__in": list(symbols)}
    alerts = list(Alert.objects.filter(armed=True, **where).order_by("id"))
    drawings: dict[str, list[Drawing]] = defaultdict(list)
    if with_lines := {each.symbol for each in alerts if each.kind in (Kind.LINE, Kind.CLUSTER)}:
        lines = Drawing.objects.filter(symbol__in=with_lines, **place.where)
        for drawing in lines.exclude(kind=Drawing.Kind.COMMENT):
            drawings[drawing.symbol].append(drawing)
    found: dict[str, list[Armed]] = defaultdict(list)
    sides = {Direction.ABOVE.value: True, Direction.BELOW.value: False}
    for alert in alerts:
        own = _lines_of(alert, place, drawings[alert.symbol])
        if own or alert.kind != Kind.LINE:  # Otherwise its line was deleted just now.
            rising = sides.get(alert.direction, alert.rising)
            found[alert.symbol].append(Armed(alert, place, own, rising))
    return dict(found)


def _lines_of(alert: Alert, place: Place, drawings: list[Drawing]) -> list[Line]:
    shares = place.shares(alert.symbol)
    if alert.kind == Kind.PRICE:
        return [Line(alert.in_shares(alert.price_micros, shares))]
    return [
        Line(
            each.in_shares(each.price_micros, shares),
            each.time and place.shown_time(each.time),
            each.in_shares(each.end_micros, shares),
            each.end_time and place.shown_time(each.end_time),
            each.intraday,
        )
        for each in drawings
        if each.pk == alert.line_id or _joins_clusters(each, alert)
    ]


def _joins_clusters(line: Drawing, alert: Alert) -> bool:
    return alert.kind == Kind.CLUSTER and line.audience in alert.sees and not line.intraday


def save_sides(sided: Iterable[Armed]) -> None:
    for each in sided:
        each.alert.unchanged().update(rising=each.rising)
