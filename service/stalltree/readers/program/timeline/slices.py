"""Cuts a device's time into equal slices for a picture, and gives each part and each cause of idling its share."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stalltree.readers.program.events import Array
from stalltree.readers.program.timeline.gaps import UNRECORDED, Gaps
from stalltree.readers.program.timeline.intervals import Span
from stalltree.readers.program.timeline.timeline import Timeline

_SLICES = 200
# Each rank is measured apart, so it keeps several steps. The picture later picks a step that all ranks have kept.
_TYPICAL_STEPS, _LAST_STEPS = 3, 2


class Slices(NamedTuple):
    span: Span
    # By the id of a branch: its share of each slice. A cause that never occurs is left out.
    work: dict[str, Array]
    idle: dict[str, Array]


class SlicedRun(NamedTuple):
    window: Slices
    steps: list[Slices]  # The step whose length is nearest to the mean comes first.
    edges: tuple[int, ...]  # The bounds of all steady steps.


def sliced_run(timeline: Timeline) -> SlicedRun:
    edges = timeline.steps.edges
    steps = [Span(*bounds) for bounds in pairwise(edges) if bounds[0] < bounds[1]]
    typical = sorted(steps, key=lambda step: abs(step.length * timeline.steps.steady_count - timeline.steady.length))
    kept = [step for place, step in enumerate(typical) if place < _TYPICAL_STEPS or step in steps[-_LAST_STEPS:]]
    return SlicedRun(_slices(timeline, timeline.window), [_slices(timeline, step) for step in kept], edges)


def _slices(timeline: Timeline, span: Span) -> Slices:
    count = min(_SLICES, span.length)
    places, (length, rest) = np.arange(count + 1), divmod(span.length, count)
    bounds = span.start + length * places + rest * places // count  # In two terms, so that no product overflows.
    compute, communication, *copies = timeline.split.parts_between(bounds[:-1], bounds[1:])
    work = {"compute": compute, "communication": communication, "copies": sum(copies)}
    idle = {cause: time for cause, time in _idle_between(bounds, timeline.gaps).items() if time.any()}
    if UNRECORDED in idle:
        work[UNRECORDED] = idle.pop(UNRECORDED)
    lengths = np.diff(bounds)
    return Slices(span, *({name: time / lengths for name, time in each.items()} for each in (work, idle)))


def _idle_between(bounds: Array, gaps: Gaps) -> dict[str, Array]:
    """Returns each cause's time in each slice. A gap's causes have no order, so each is spread over the whole gap."""
    if not len(gaps.starts):
        return {}
    latest = np.maximum(np.searchsorted(gaps.starts, bounds, side="right") - 1, 0)
    starts, ends = gaps.starts[latest], gaps.ends[latest]
    to_come = 1 - np.clip((bounds - starts) / (ends - starts), 0, 1)
    first, last = latest[0], latest[-1] + 1
    return {
        cause: np.diff(np.cumsum(times[first:last])[latest - first] - to_come * times[latest])
        for cause, times in gaps.causes.items()
        if times.any()
    }
