"""The geometry of a roofline plot."""

from collections.abc import Sequence
from typing import NamedTuple

from stalltree.render.report.axes import LogAxis
from stalltree.v1 import Diagnosis, Roofline

# The first points get a letter and a line of the legend. A number could be taken for an id.
LETTERS = "ABCDEFGH"

_MOST_POINTS = 200
_CLOSE = 6  # In percent of an axis.


class Point(NamedTuple):
    x: float
    y: float
    diagnosis: Diagnosis


class Plot(NamedTuple):
    roofs: Roofline
    corners: list[tuple[float, float]]
    x: LogAxis
    y: LogAxis
    points: list[Point]
    left_out: int

    @property
    def labels(self) -> list[tuple[float, float, list[str]]]:
        """Returns the letters of the first points with their positions. Nearby points share a label."""
        labels: list[tuple[float, float, list[str]]] = []
        for letter, (x, y, _) in zip(LETTERS, self.points, strict=False):
            near = next((label for label in labels if abs(label[0] - x) < _CLOSE and abs(label[1] - y) < _CLOSE), None)
            if near:
                labels[labels.index(near)] = max(x, near[0]), near[1], [*near[2], letter]
            else:
                labels.append((x, y, [letter]))
        return labels


def plot(diagnoses: Sequence[Diagnosis]) -> Plot | None:
    """Plots the subjects that have the same roofs as the costliest subject. An untimed subject sits on its roof."""
    known = [
        d for d in diagnoses if d.HasField("roofline") and all(1e-30 < v < 1e30 for _, v in d.roofline.ListFields())
    ]
    if not known:
        return None
    peak, bandwidth = known[0].roofline.peak, known[0].roofline.bandwidth
    alike = [d for d in known if abs(d.roofline.peak / peak - 1) + abs(d.roofline.bandwidth / bandwidth - 1) < 0.05]
    shown = alike[:_MOST_POINTS]
    rates = [d.roofline.achieved or min(peak, d.roofline.intensity * bandwidth) for d in shown]
    ridge = peak / bandwidth
    x = LogAxis([ridge, *(d.roofline.intensity for d in shown)], "ratio")
    y = LogAxis([peak, *rates, bandwidth * x.low * 2], "flops/s")
    start = max(x.low, y.low / bandwidth)
    corners = [(x.position(a), y.position(b)) for a, b in ((start, start * bandwidth), (ridge, peak), (x.high, peak))]
    points = [
        Point(x.position(d.roofline.intensity), y.position(rate), d) for d, rate in zip(shown, rates, strict=True)
    ]
    return Plot(known[0].roofline, corners, x, y, points, len(known) - len(shown))
