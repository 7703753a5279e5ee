"""Levels are the daily averages and the drawn lines. Levels close together form a cluster."""

from collections.abc import Iterable
from typing import NamedTuple

DEFAULT_AVERAGES = (10, 20, 50, 100, 200)
DEFAULT_CLUSTER_PERCENT = 1.0


class Zone(NamedTuple):
    low: float
    high: float
    levels: int


def clusters(levels: Iterable[float], percent: float) -> list[Zone]:
    """From the lowest up, a zone takes every level within `percent` of its first.

    Measuring from the first keeps a ladder of lines from becoming one zone as tall as the chart.
    The page does the same while a line is dragged, in static/charts/levels.js.
    """
    zones: list[Zone] = []
    for level in sorted(level for level in levels if level > 0):  # NaN is not above zero.
        if zones and level <= zones[-1].low * (1 + percent / 100):
            zones[-1] = Zone(zones[-1].low, level, zones[-1].levels + 1)
        else:
            zones.append(Zone(level, level, 1))
    return [zone for zone in zones if zone.levels > 1]
