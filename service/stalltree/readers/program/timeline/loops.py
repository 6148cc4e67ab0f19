"""Lists what repeats in a trace, and so could mark its steps: step markers, other ranges, and kernels."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stalltree.kernel_names import function_name
from stalltree.readers.program.events import Array
from stalltree.readers.program.timeline.device import Device
from stalltree.readers.program.timeline.intervals import Span

FEWEST_REPEATS = 3
_NUMBER = re.compile(r"\d+")


class Loop(NamedTuple):
    name: str
    starts: Array
    ends: Array
    is_called_step: bool = False
    fills_iteration: bool = False  # True where each range spans its iteration, so the last iteration is whole too.

    @property
    def bounds(self) -> Array:
        return np.append(self.starts, self.ends.max()) if self.fills_iteration else self.starts

    def within(self, launches: Span) -> "Loop":
        """Returns the iterations in which these launches were made, as after --start and --end."""
        first, last = np.searchsorted(self.starts, launches, side="right")
        kept = slice(max(0, first - 1), last)
        return self._replace(starts=self.starts[kept], ends=self.ends[kept])


def marked_steps(device: Device) -> Iterator[Loop]:
    process = device.process
    for role in ("step", "step_function"):
        if len(markers := _one_sequence(process.ranges[process.range_roles.among(role)])):
            name = f"the ranges {_NUMBER.sub('N', process.names[markers['name'][0]])}"
            yield Loop(name, markers["start"], markers["end"], is_called_step=True, fills_iteration=True)


def repeated_ranges(device: Device, ranges: Array) -> Iterator[Loop]:
    """Yields the ranges that repeat, ignoring the numbers in their names, except layers. The longest come first."""
    process = device.process
    ids: dict[str, list[int]] = defaultdict(list)
    for id in np.unique(ranges["name"]).tolist():
        ids[_NUMBER.sub("N", process.names[id])].append(id)
    names, group_of = list(ids), np.zeros(len(process.names), np.int64)
    for group, own in enumerate(ids.values()):
        group_of[own] = group
    groups, meanings = group_of[ranges["name"]], [process.vocabulary.meaning("steps.names", name) for name in names]
    passes = ranges[np.isin(groups, [group for group, meaning in enumerate(meanings) if meaning in ("step", "pass")])]
    lengths = np.bincount(groups, ranges["end"] - ranges["start"])
    rows_by_group = _rows_by(groups, ranges["start"])
    for group in sorted(rows_by_group, key=lambda group: (-lengths[group], names[group])):
        repeats, is_called_step = _one_sequence(ranges[rows_by_group[group]]), meanings[group] == "step"
        starts, ends = repeats["start"], repeats["end"]
        if meanings[group] == "layer" or (not is_called_step and _lie_in_passes(starts, passes, device)):
            continue
        fills = (ends - starts).sum() >= process.threshold("steps.regular") * (ends.max() - starts[0])
        name = process.names[own[0]] if len(own := ids[names[group]]) == 1 else names[group]
        yield Loop(f"the repeats of '{name}'", starts, ends, is_called_step, bool(fills))


def repeated_kernels(device: Device) -> Iterator[Loop]:
    names, launched_at = device.work["name"][device.is_compute], device.launched_at[device.is_compute]
    for name, rows in sorted(_rows_by(names, launched_at).items(), key=lambda entry: entry[1][0]):
        starts = np.unique(launched_at[rows])
        yield Loop(f"the repeats of the kernel {function_name(device.process.names[name])}", starts, starts)


def _one_sequence(ranges: Array) -> Array:
    """Returns one range for each iteration, in order. Markers can be nested, or repeated on several threads."""
    ranges = ranges[np.lexsort((-ranges["end"], ranges["start"]))]
    overlaps = ranges["start"][1:] < ranges["end"][:-1]
    if (overlaps & (ranges["thread"][1:] != ranges["thread"][:-1])).any():
        ranges = ranges[ranges["thread"] == np.bincount(ranges["thread"]).argmax()]
    is_inner = np.zeros(len(ranges), bool)
    is_inner[1:] = ranges["end"][1:] <= np.maximum.accumulate(ranges["end"])[:-1]
    # One range round all the others is the loop, and not an iteration.
    return np.asarray(
        ranges[is_inner] if np.count_nonzero(~is_inner) == 1 < np.count_nonzero(is_inner) else ranges[~is_inner]
    )


def _lie_in_passes(starts: Array, passes: Array, device: Device) -> bool:
    """Tells whether most of these repeats share a step or a forward pass with others, as the layers of a model do."""
    held = np.searchsorted(starts, passes["end"]) - np.searchsorted(starts, passes["start"])
    return bool(held[held > 1].sum() > device.process.threshold("most") * len(starts))


def _rows_by(keys: Array, times: Array) -> dict[int, Array]:
    """Returns the rows of each key that repeats, in the order of their times."""
    order = np.lexsort((times, keys))
    groups = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
    return {int(keys[rows[0]]): rows for rows in groups if len(rows) >= FEWEST_REPEATS}
