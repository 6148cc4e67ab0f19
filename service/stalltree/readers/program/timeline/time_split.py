"""Splits a device's time, counting each moment once.

A moment is compute if any kernel computes in it, else communication, else a copy with the host, else another copy,
else idle. Pieces of work of that part that run side by side share the moment equally.
"""

import numpy as np

from stalltree.readers.program.events import Array
from stalltree.readers.program.timeline.device import Device
from stalltree.readers.program.timeline.intervals import Intervals, Span


class TimeSplit:
    def __init__(self, device: Device) -> None:
        self._device = device
        on_device = device.is_copy & ~device.is_host_copy
        self._parts = [device.is_compute, device.is_communication, device.is_host_copy, on_device]
        # The union of the first part, of the first two, and so on.
        self._unions = [self.union(chosen) for chosen in np.logical_or.accumulate(self._parts)]
        self.busy = self._unions[-1]

    def union(self, chosen: Array) -> Intervals:
        return Intervals(self._device.starts[chosen], self._device.ends[chosen])

    def times(self, span: Span) -> dict[str, int]:
        covered = [0, *(union.within(span) for union in self._unions), span.length]
        parts = ("compute", "communication", "host_copies", "device_copies", "idle")
        times = dict(zip(parts, np.diff(covered).tolist(), strict=True))
        times["copies"] = times["host_copies"] + times.pop("device_copies")
        return times

    def parts_between(self, starts: Array, ends: Array) -> Array:
        """Returns a row for each part but idle, with its time in each span."""
        return np.diff([union.between(starts, ends) for union in self._unions], axis=0, prepend=0)

    def shares(self, span: Span) -> Array:
        """Returns each work's share of the span, in nanoseconds. The shares add up to the busy time."""
        starts, ends = (np.clip(times, *span) for times in (self._device.starts, self._device.ends))
        shares = np.zeros(len(starts))
        for place, part in enumerate(self._parts):
            if not part.any():
                continue
            moments = np.unique(np.concatenate((starts[part], ends[part])))
            first, last = np.searchsorted(moments, starts[part]), np.searchsorted(moments, ends[part])
            running = np.cumsum(np.bincount(first, minlength=len(moments)) - np.bincount(last, minlength=len(moments)))
            exposed = np.diff(moments) - (np.diff(self._unions[place - 1].before(moments)) if place else 0)
            earned = np.concatenate(([0.0], np.cumsum(exposed / np.maximum(running[:-1], 1))))
            shares[part] = earned[last] - earned[first]
        return shares
