"""The geometry of the report's charts. The page's template draws them as SVG."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from onoma.evaluation.calibration import Calibration

WIDTH, HEIGHT = 300, 170
"""Of the area inside the axes."""


class Epoch(Protocol):
    @property
    def epoch(self) -> float: ...

    @property
    def loss(self) -> float: ...

    @property
    def dev_f1(self) -> float | None: ...


class Point(NamedTuple):
    x: float
    y: float
    radius: float
    tooltip: str


class Axis(NamedTuple):
    name: str
    ticks: list[float]

    def place(self, value: float, size: float) -> float:
        return round(size * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 1)


class Chart(NamedTuple):
    title: str
    caption: str
    x_axis: Axis
    y_axis: Axis
    points: list[Point]
    diagonal: bool = False


def training_charts(history: Sequence[Epoch]) -> list[Chart]:
    """Loss and dev F1 by epoch, as far as they were recorded."""
    losses = [(row.epoch, row.loss) for row in history if math.isfinite(row.loss)]
    scores = [(row.epoch, 100 * row.dev_f1) for row in history if row.dev_f1 is not None]
    charts = []
    if losses:
        charts.append(_curve("Training loss", "Loss", losses, f"Ends at {losses[-1][1]:.3g}."))
    if scores:
        epoch, best = max(scores, key=lambda row: row[1])
        charts.append(_curve("Dev F1", "F1", scores, f"Best {best:.2f}, in epoch {epoch:g}."))
    return charts


def calibration_chart(calibration: Calibration) -> Chart:
    most = max(bin.count for bin in calibration.bins)
    points = [
        Point(
            bin.score,
            bin.precision,
            round(2.5 + 5 * math.sqrt(bin.count / most), 1),
            f"{bin.count:,} entities, mean score {bin.score:.2f}, {bin.precision:.0%} right",
        )
        for bin in calibration.bins
    ]
    caption = "Below the diagonal, the model is too sure. Larger dots hold more entities."
    axes = _axis("Score", [0, 1]), _axis("Share right", [0, 1])
    return Chart("Calibration", caption, *axes, points, diagonal=True)


def _curve(title: str, name: str, values: list[tuple[float, float]], caption: str) -> Chart:
    epochs, heights = zip(*values, strict=True)
    radius = 2.5 if len(values) <= 40 else 1
    points = [Point(x, y, radius, f"Epoch {x:g}: {y:.4g}") for x, y in values]
    return Chart(title, caption, _axis("Epoch", epochs, finest=1), _axis(name, heights), points)


def _axis(name: str, values: Sequence[float], finest: float = 1e-4) -> Axis:
    """About five round ticks that take in every value."""
    low, high = min(values), max(values)
    rough = max((high - low) / 5, finest) if high > low else 1
    power = 10 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    first = math.floor(low / step)
    last = max(math.ceil(high / step), first + 1)
    return Axis(name, [round(index * step, 6) for index in range(first, last + 1)])
