"""Stored series as pages show them: a line in a table, a bar in time and a chart."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

import msgspec
import numpy as np

from apps.engine.history import BondHistory, History
from apps.engine.money import PRICE_SCALE
from apps.market import store
from apps.market.findings import Finding
from apps.market.models import Series
from apps.market.packing import Value
from apps.market.summary import BASIS_LABELS, KIND_LABELS, RATE_LABELS

KIND_ORDER = [Series.Kind.ASSET, Series.Kind.RATE, Series.Kind.BOND]
BAR_WIDTH, LEAST_WIDTH = 1000, 4


@dataclass(frozen=True, slots=True)
class Entry:
    series: Series
    first: date  # Of the time axis that a table's entries share.
    last: date

    @property
    def title(self) -> str:
        return title_of(self.series)

    @property
    def kind(self) -> str:
        return str(KIND_LABELS.get(self.series.about.get("type"), ""))

    @property
    def basis(self) -> str:
        return str(BASIS_LABELS.get(self.series.about.get("basis"), ""))

    @property
    def findings(self) -> list[Finding]:
        return msgspec.convert(self.series.about.get("findings", []), list[Finding])

    @property
    def bar(self) -> list[tuple[int, int]]:
        """Where each stretch of data begins on the axis, and its width."""
        places = (
            (self._place(first), self._place(last)) for first, last in store.spans(self.series)
        )
        return [(left, max(LEAST_WIDTH, right - left)) for left, right in places]

    def _place(self, day: date) -> int:
        part = (day - self.first).days / max(1, (self.last - self.first).days)
        return round((BAR_WIDTH - LEAST_WIDTH) * min(1, max(0, part)))


def title_of(series: Series) -> str:
    return str(RATE_LABELS[series.key]) if series.kind == Series.Kind.RATE else series.key


def entries(rows: Iterable[Series]) -> list[Entry]:
    shown = [row for row in rows if row.kind != Series.Kind.DOSSIER]
    shown.sort(key=lambda row: (KIND_ORDER.index(Series.Kind(row.kind)), row.key))
    axis = [row for row in shown if row.is_tradable] or shown
    first = min((row.first_day for row in axis), default=date.min)
    last = max((row.last_day for row in axis), default=date.min)
    return [Entry(row, first, last) for row in shown]


def line(name: str, value: Value, most_points: int) -> dict[str, object]:
    """For `lineChart`: closes, a bond's sale price or a rate in percent."""
    if isinstance(value, History):
        days, values = value.days, value.close / PRICE_SCALE
    elif isinstance(value, BondHistory):
        days, values = value.days, value.sell_price / PRICE_SCALE
    else:
        days = np.array(list(value.values), "M8[D]")
        values = 100 * np.array(list(value.values.values()), float)
    rows = np.unique(np.linspace(0, len(days) - 1, most_points).round().astype(int))
    return {
        "name": name,
        "dates": days[rows].astype(str).tolist(),
        "values": values[rows].round(6).tolist(),
    }
