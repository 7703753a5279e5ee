"""What every benchmark shares.

A benchmark is a module with `run() -> Iterable[Figure]`, whose docstring is its method.
`python -m benchmarks [NAME...]` runs each in a process of its own, with Django set up on an empty
home. `tests.servers.Home` starts real servers beside it.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def target(self) -> str:
        if self.at_least is not None:
            return f"≥ {self.at_least:,g}" + ("" if self.value >= self.at_least else ", **missed**")
        if self.at_most is not None:
            return f"≤ {self.at_most:,g}" + ("" if self.value <= self.at_most else ", **missed**")
        return ""

    def __str__(self) -> str:
        value = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.3g}"
        return f"| {self.what} | {value} {self.unit} | {self.target} |"


def seconds(job: Callable[[], object]) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def timings_ms(job: Callable[[], object], times: int) -> list[float]:
    return [1000 * seconds(job) for _ in range(times)]


def percentile(values: Sequence[float], percent: float) -> float:
    return sorted(values)[min(len(values) - 1, int(len(values) * percent / 100))]
