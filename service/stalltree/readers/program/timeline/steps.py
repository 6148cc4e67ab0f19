"""Finds a device's steps, and the steady part of them.

The host runs ahead, so steps are measured on the device: work belongs to the step in which it was launched, and a
step ends with its last work. The first step only gives the next one its start.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stalltree.readers.kernel_names import function_name
from stalltree.readers.program.events import LATEST, Array
from stalltree.readers.program.timeline.device import Device
from stalltree.readers.program.timeline.intervals import Intervals, Span

_FEWEST_REPEATS = 3
_STEPS_AHEAD = 10
_NUMBER = re.compile(r"\d+")


class Steps(NamedTuple):
    # The time that gains are of, on the device, and the time in which the host launched that work.
    steady: Span
    launched: Span = Span(-LATEST, LATEST)
    steady_count: int = 0
    warm_up_count: int = 0
    found_by: str = ""
    # False where they are only the repeats of a kernel, which may be layers as well as steps.
    are_named: bool = False
    edges: tuple[int, ...] = ()  # The start of the first steady step and the end of each, where there are several.


class _Candidate(NamedTuple):
    name: str
    starts: Array
    is_called_step: bool = False
    last_end: int | None = None  # Set where the range is the whole step, so that the last one is complete.


def steps_of(device: Device, since: int | None) -> Steps:
    """`since` is the moment from which the user asked to read, if they did."""
    finder, process = _Finder(device), device.process
    for role in ("step", "step_function"):
        markers = np.sort(process.ranges[process.range_roles.among(role)], order="start")
        if len(markers):
            name = f"the ranges {_NUMBER.sub('N', process.names[markers['name'][0]])}"
            if steps := finder.marked(_Candidate(name, markers["start"], True, int(markers["end"].max()))):
                return steps
    for chosen in (process.is_annotation, device.is_own_module):
        if steps := finder.best(_repeated_ranges(device, process.ranges[chosen]), are_named=True):
            return steps
    guess = finder.best(_repeated_kernels(device), are_named=False)
    # A guess is worth making only where it sets much apart, and is too bold where it leaves next to nothing.
    if guess and guess.steady_count >= _FEWEST_REPEATS:
        kept = guess.steady.length / device.window.length
        if process.threshold("steps.guess_least") < kept < process.threshold("steps.guess_most"):
            return guess
    return Steps(device.window if since is None else finder.from_the_host(since))


def _repeated_ranges(device: Device, ranges: Array) -> Iterator[_Candidate]:
    """Yields the ranges that repeat, whatever numbers their names hold. The longest come first."""
    ids: dict[str, list[int]] = defaultdict(list)
    for id in np.unique(ranges["name"]).tolist():
        ids[_NUMBER.sub("N", device.process.names[id])].append(id)
    group_of = np.zeros(len(device.process.names), np.int64)
    for group, own in enumerate(ids.values()):
        group_of[own] = group
    names, groups = list(ids), group_of[ranges["name"]]
    lengths = np.bincount(groups, ranges["end"] - ranges["start"])
    rows_by_group = _rows_by(groups, ranges["start"])
    for group in sorted(rows_by_group, key=lambda group: (-lengths[group], names[group])):
        own_ranges = ranges[rows_by_group[group]]
        end = int(own_ranges["end"].max())
        fills = lengths[group] >= device.process.threshold("steps.regular") * (end - own_ranges["start"][0])
        name = device.process.names[own[0]] if len(own := ids[names[group]]) == 1 else names[group]
        is_called_step = bool(device.process.vocabulary.meaning("steps.names", names[group]))
        yield _Candidate(
            f"the repeats of '{name}'", np.unique(own_ranges["start"]), is_called_step, end if fills else None
        )


def _repeated_kernels(device: Device) -> Iterator[_Candidate]:
    names, asked = device.work["name"][device.is_compute], device.asked[device.is_compute]
    for name, rows in sorted(_rows_by(names, asked).items(), key=lambda entry: entry[1][0]):
        yield _Candidate(
            f"the repeats of the kernel {function_name(device.process.names[name])}", np.unique(asked[rows])
        )


def _rows_by(keys: Array, times: Array) -> dict[int, Array]:
    """Returns the rows of each key that repeats, in the order of their times."""
    order = np.lexsort((times, keys))
    groups = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
    return {int(keys[rows[0]]): rows for rows in groups if len(rows) >= _FEWEST_REPEATS}


class _Finder:
    def __init__(self, device: Device) -> None:
        self._device, self._threshold = device, device.process.threshold
        order = np.argsort(device.asked, kind="stable")
        self._asked = device.asked[order]
        self._reached = np.maximum.accumulate(device.ends[order])
        self._worked = np.concatenate(([0.0], np.cumsum((device.ends - device.starts)[order], dtype=float)))

    def marked(self, markers: _Candidate) -> Steps | None:
        bounds = _bounds(markers)
        has_work = np.flatnonzero(np.diff(np.searchsorted(self._asked, bounds)))
        if len(has_work) != 1:
            return self._steps(markers, are_named=True)
        start, end = bounds[has_work[0] : has_work[0] + 2].tolist()
        lone = Steps(self.from_the_host(start), steady_count=1, found_by=markers.name, are_named=True)
        # Work without a launch can be the step's own, however late it runs.
        is_later = self._device.asked >= end
        reached = int(self._device.ends[~is_later].max())
        if self._device.is_launched[is_later].all() and reached > lone.steady.start:
            return lone._replace(steady=Span(lone.steady.start, reached), launched=Span(-LATEST, end))
        return lone

    def from_the_host(self, start: int) -> Span:
        """Returns the window, or all from that start if the host loads data or compiles before the first work."""
        window, process = self._device.window, self._device.process
        preparing = Intervals.of(process.ranges[process.range_roles.among("data", "compile")])
        lead = preparing.within(Span(min(start, window.start), window.start))
        return Span(start, window.end) if lead > self._threshold("notable") * window.length else window

    def best(self, candidates: Iterator[_Candidate], *, are_named: bool) -> Steps | None:
        """Returns the loop that is called a step, or else the outermost: the one with the fewest trips."""
        loops = [each for each in candidates if len(each.starts) >= _FEWEST_REPEATS and self._is_loop(each)]
        loops.sort(key=lambda loop: (not loop.is_called_step, len(loop.starts)))
        return self._steps(loops[0], are_named=are_named) if loops else None

    def _is_loop(self, candidate: _Candidate) -> bool:
        places = np.searchsorted(self._asked, candidate.starts)
        counts = np.diff(places)
        usual = int(np.median(counts))
        alike = np.abs(counts - usual) <= self._threshold("steps.alike") * usual
        held = self._worked[min(places[-1] + usual, len(self._asked))] - self._worked[places[0]]
        is_regular = candidate.is_called_step or (usual > 0 and alike.mean() >= self._threshold("steps.regular"))
        return bool(is_regular and held >= self._threshold("steps.hold") * self._worked[-1])

    def _steps(self, loop: _Candidate, *, are_named: bool) -> Steps | None:
        bounds = _bounds(loop)
        places = np.searchsorted(self._asked, bounds)
        has_work = np.diff(places) > 0
        bounds, edges = bounds[1:][has_work], self._reached[places[1:][has_work] - 1]
        counts = np.diff(places)[has_work]
        last = len(edges) - 1
        # A last step with less work than any before it was cut off.
        if last > 0 and counts[last] < (1 - self._threshold("steps.alike")) * counts[:last].min():
            last -= 1
        first = self._last_of_warm_up(np.diff(edges[: last + 1]))
        if last < 1 or edges[last] == edges[first]:
            return None
        steady, launched = (Span(int(times[first]), int(times[last])) for times in (edges, bounds))
        steady_edges = tuple(edges[first : last + 1].tolist())
        return Steps(steady, launched, last - first, first + 1, loop.name, are_named, steady_edges)

    def _last_of_warm_up(self, lengths: Array) -> int:
        """`lengths` are those of the second step and on. Each is held against the next few, as a loop can speed up."""
        for place, length in enumerate(lengths[:-1]):
            if length <= self._threshold("steps.slow") * lengths[place + 1 : place + 1 + _STEPS_AHEAD].mean():
                return place
        return max(0, len(lengths) - 1)


def _bounds(loop: _Candidate) -> Array:
    return loop.starts if loop.last_end is None else np.append(loop.starts, loop.last_end)
