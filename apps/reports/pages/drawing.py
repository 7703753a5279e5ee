"""Where the bars and dots of the small charts go. Templates put these in SVG attributes, as
percentages: they print sharply, need no script, and no inline style."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from apps.engine.statistics import Floats

BINS = 40


class Scale:
    """From values to a share of the width, with a margin at both ends."""

    def __init__(self, values: Iterable[Any], margin: float = 0) -> None:
        floats = [float(each) for each in values]
        self.low, self.span = min(floats), max(floats) - min(floats) or 1
        self.margin = margin

    def share(self, value: Any) -> float:
        return self.margin + (1 - 2 * self.margin) * (float(value) - self.low) / self.span

    def at(self, value: Any) -> str:
        return f"{self.share(value):.2%}"

    def up(self, value: Any) -> str:
        return f"{1 - self.share(value):.2%}"

    def bar(self, start: Any, end: Any) -> Bar:
        left, right = sorted((self.share(start), self.share(end)))
        tone = "down" if end < start else "up"
        width = max(right - left, 0.004) if end != start else 0
        return Bar(f"{left:.2%}", f"{width:.2%}", tone, self.at(0))


class Bar(NamedTuple):
    x: str
    width: str
    tone: str
    zero: str


def bars(values: Sequence[Any]) -> list[Bar]:
    scale = Scale([0, *values])
    return [scale.bar(0, each) for each in values]


def waterfall(amounts: Sequence[Any]) -> list[Bar]:
    """Each starts where the one before it ended. One more, from zero, is their sum."""
    levels = [0, *accumulate(amounts)]
    scale = Scale(levels)
    return [*(scale.bar(*step) for step in pairwise(levels)), scale.bar(0, levels[-1])]


def histogram(values: Floats, own: float) -> dict[str, Any]:
    """The farthest hundredth on each side joins the outer bins."""
    low, high = np.percentile(values, [1, 99]).tolist()
    low, high = min(low, own), max(high, own, low + 1)
    counts, edges = np.histogram(values.clip(low, high), BINS, (low, high))
    heights = (counts / counts.max()).tolist()
    columns = [
        {
            "x": f"{at / BINS:.2%}",
            "y": f"{1 - height:.2%}",
            "height": f"{height:.2%}",
            "beaten": edge < own,
        }
        for at, (height, edge) in enumerate(zip(heights, (edges[:-1] + edges[1:]) / 2, strict=True))
    ]
    share = Scale([low, high]).share(own)
    return {
        "columns": columns,
        "own": f"{share:.2%}",
        "anchor": "start" if share < 0.1 else "end" if share > 0.9 else "middle",
        "low": low / 100,
        "high": high / 100,
    }
