"""A tool's recent runs as a plot. Times go on a logarithmic scale, so that one slow run does not flatten the rest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from capabilities.registry.health import RunRow, reflects_on_tool


@dataclass(frozen=True)
class Point:
    """Each coordinate is a percentage, from the top left."""

    x: float
    y: float
    ms: float
    status: str


@dataclass(frozen=True)
class LatencyPlot:
    points: list[Point]
    ticks: dict[float, float]
    """The height of each power of ten."""


def plot_of(newest_first: Sequence[RunRow]) -> LatencyPlot | None:
    runs = [run for run in reversed(newest_first) if reflects_on_tool(run) and run.duration_ms is not None]
    if not runs:
        return None
    powers = [math.log10(max(run.duration_ms, 1)) for run in runs]
    low = math.floor(min(powers))
    high = max(math.ceil(max(powers)), low + 1)

    def height(power: float) -> float:
        return round(100 * (high - power) / (high - low), 1)

    points = [
        Point(round(100 * (place + 0.5) / len(runs), 1), height(power), run.duration_ms, run.status)
        for place, (run, power) in enumerate(zip(runs, powers, strict=True))
    ]
    return LatencyPlot(points, {10**power: height(power) for power in range(low, high + 1)})
