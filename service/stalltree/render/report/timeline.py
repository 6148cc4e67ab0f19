"""The geometry of a timeline: for each lane, stacked bands of what the device did, and marks on its gaps."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from stalltree.render.report import axes
from stalltree.v1 import Lane, Timeline

# Each style and letter has its own pattern in plots.css. The lesser causes of idling share one more pattern.
_WORK_STYLES, _IDLE_LETTERS = 4, "ABCD"
_SMALLEST_CAUSE = 0.01
# A gap is marked where a cause takes most of the idle time, over at least this part of the axis, in percent.
_NARROWEST_MARK = 5
_IDLE_ENOUGH = 0.3
_SMOOTHING = 2  # A slice is averaged with this many neighbours on each side, so one busy slice does not split a mark.


class Key(NamedTuple):
    """One entry of the legend."""

    style: str
    label: str
    branches: tuple[str, ...]
    is_idle: bool
    letter: str = ""


class Band(NamedTuple):
    style: str
    outline: str  # The corners of a polygon, as CSS takes them.


class Mark(NamedTuple):
    left: float
    width: float
    key: Key


class Row(NamedTuple):
    lane: Lane
    left: float
    width: float
    bands: list[Band]  # The top band first, since each band is drawn down to the floor.
    marks: list[Mark]
    shares: list[tuple[Key, float]]

    @property
    def idle(self) -> float:
        return sum(share for key, share in self.shares if key.is_idle)


class Plot(NamedTuple):
    axis: axes.Axis
    keys: list[Key]
    rows: list[Row]


def plot(timeline: Timeline, all_timelines: Sequence[Timeline]) -> Plot:
    """A cause has the same letter and pattern in all the timelines of one page."""
    axis = axes.of_time(lane.end_ns for lane in timeline.lanes)
    present = {activity.branch for lane in timeline.lanes for activity in lane.activities if any(activity.shares)}
    keys = [key for key in _keys(all_timelines) if present.intersection(key.branches)]
    return Plot(axis, keys, [_row(lane, keys, axis) for lane in timeline.lanes])


def _keys(timelines: Sequence[Timeline]) -> list[Key]:
    """Returns the kinds of work in the reader's order, and then the causes of idling, the largest first."""
    activities = [each for timeline in timelines for lane in timeline.lanes for each in lane.activities]
    labels = {each.branch: each.label for each in activities}
    work = dict.fromkeys(each.branch for each in activities if not each.idle)
    keys = [Key(f"work{place % _WORK_STYLES}", labels[name], (name,), False) for place, name in enumerate(work)]
    largest: dict[str, float] = defaultdict(float)
    for each in (each for each in activities if each.idle):
        largest[each.branch] = max(largest[each.branch], fmean(each.shares))
    ranked = sorted(largest, key=largest.__getitem__, reverse=True)
    named = [name for name in ranked[: len(_IDLE_LETTERS)] if largest[name] >= _SMALLEST_CAUSE]
    for letter, name in zip(_IDLE_LETTERS, named, strict=False):
        keys.append(Key(f"idle{letter}", labels[name], (name,), True, letter))
    if others := tuple(name for name in largest if name not in named):
        keys.append(Key("idle", "Other causes", others, True))
    return keys


def _row(lane: Lane, keys: Sequence[Key], axis: axes.Axis) -> Row:
    left, width = axis.position(lane.start_ns), axis.position(lane.end_ns - lane.start_ns)
    series: dict[Key, list[float]] = {}
    for key in keys:
        if own := [activity.shares for activity in lane.activities if activity.branch in key.branches]:
            series[key] = [sum(shares) for shares in zip(*own, strict=True)]
    bands, heights = [], [0.0] * len(lane.activities[0].shares)
    for key, shares in series.items():
        heights = [height + share for height, share in zip(heights, shares, strict=True)]
        bands.append(Band(key.style, _outline(heights)))
    marks = [mark for mark in _marks(series) if mark.width * width / 100 >= _NARROWEST_MARK]
    return Row(lane, left, width, bands[::-1], marks, [(key, fmean(shares)) for key, shares in series.items()])


def _outline(heights: Sequence[float]) -> str:
    corners, start = ["0 100%"], 0
    for top, run in groupby(round(100 * (1 - height)) for height in heights):
        end = start + len(list(run))
        corners += [f"{100 * edge / len(heights):.4g}% {top}%" for edge in (start, end)]
        start = end
    return ",".join([*corners, "100% 100%"])


def _marks(series: dict[Key, list[float]]) -> Iterator[Mark]:
    """Yields each stretch in which one cause leaves the device idle, in percent of the lane."""
    causes = {key: shares for key, shares in series.items() if key.letter}
    count, start = max(map(len, causes.values()), default=0), 0

    def main_cause(index: int) -> Key | None:
        near = {
            key: fmean(shares[max(0, index - _SMOOTHING) : index + _SMOOTHING + 1]) for key, shares in causes.items()
        }
        return max((key for key in near if near[key] >= _IDLE_ENOUGH), key=near.__getitem__, default=None)

    for key, run in groupby(map(main_cause, range(count))):
        length = len(list(run))
        if key:
            yield Mark(round(100 * start / count, 2), round(100 * length / count, 2), key)
        start += length
