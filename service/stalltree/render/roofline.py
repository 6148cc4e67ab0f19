"""The geometry of a roofline plot, on logarithmic axes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from stalltree.figures import figure, plural
from stalltree.v1 import Diagnosis

LEFT, RIGHT, TOP, BOTTOM = 92, 540, 14, 230

_MOST_TICKS = 7


class Point(NamedTuple):
    x: float
    y: float
    diagnosis: Diagnosis


class Plot(NamedTuple):
    roof: str  # The points of a polyline.
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    points: list[Point]
    caption: str


class _Axis:
    def __init__(self, values: Sequence[float], start: float, end: float) -> None:
        self.low, self.high = (math.floor(math.log10(min(values)) - 0.2), math.ceil(math.log10(max(values)) + 0.2))
        self._start, self._length = start, end - start

    def place(self, value: float) -> float:
        return round(self._start + self._length * (math.log10(value) - self.low) / (self.high - self.low), 1)

    def ticks(self, unit: str) -> list[tuple[float, str]]:
        powers = range(self.low, self.high + 1, math.ceil((self.high - self.low) / _MOST_TICKS))
        return [(self.place(10.0**power), figure(10.0**power, unit)) for power in powers]


def plot(diagnoses: Sequence[Diagnosis]) -> Plot | None:
    """Plots the subjects that have the same roofs as the first with any. One that was not timed sits on its roof."""
    known = [
        d for d in diagnoses if d.HasField("roofline") and all(1e-30 < v < 1e30 for _, v in d.roofline.ListFields())
    ]
    if not known:
        return None
    peak, bandwidth = known[0].roofline.peak, known[0].roofline.bandwidth
    shown = [d for d in known if abs(d.roofline.peak / peak - 1) + abs(d.roofline.bandwidth / bandwidth - 1) < 0.05]
    rates = [d.roofline.achieved or min(peak, d.roofline.intensity * bandwidth) for d in shown]
    ridge = peak / bandwidth
    x = _Axis([ridge, *(d.roofline.intensity for d in shown)], LEFT, RIGHT)
    y = _Axis([peak, *rates, bandwidth * 10.0**x.low * 2], BOTTOM, TOP)
    start = max(10.0**x.low, 10.0**y.low / bandwidth)
    corners = ((start, start * bandwidth), (ridge, peak), (10.0**x.high, peak))
    caption = f"Roofs: {figure(peak, 'flops/s')} and {figure(bandwidth, 'bytes/s')}."
    if any(not d.roofline.achieved for d in shown):
        caption += " A hollow point has no usable timing, and marks only its roof."
    if len(shown) < len(known):
        caption += f" {plural(len(known) - len(shown), 'subject')} with other roofs cannot be shown here."
    return Plot(
        " ".join(f"{x.place(a)},{y.place(b)}" for a, b in corners),
        x.ticks("ratio"),
        y.ticks("flops/s"),
        [Point(x.place(d.roofline.intensity), y.place(rate), d) for d, rate in zip(shown, rates, strict=True)],
        caption,
    )
