"""Works out what the host did for one device: when it enqueued work, and what took its time."""

import numpy as np

from stalltree.readers.program.events import NONE, Array, Range
from stalltree.readers.program.timeline.device import Device
from stalltree.readers.program.timeline.intervals import Intervals, any_between
from stalltree.readers.program.timeline.steps import Steps
from stalltree.readers.program.timeline.waits import blocking_copies, waits_of

# What can keep the host from launching. Time in no other activity is LAUNCHING.
COMPILING, PROFILER, LOADING, ALLOCATING = "compiling", "profiler", "loading", "allocating"
TRANSFERS, SYNCS, HOST_WORK, LAUNCHING = "transfers", "syncs", "host_work", "launching"
COLLECTIVES = "collectives"  # Collectives that run on the host, as Gloo's do.
# The activities that a user can remove.
CAUSES = (LOADING, COMPILING, ALLOCATING, TRANSFERS, SYNCS, HOST_WORK, LAUNCHING)

_QUICK = 0.1  # This quantile of the launch calls' durations stands for a launch that nothing delays.


class HostActivity:
    def __init__(self, device: Device, since: int, steps: Steps, captures: Intervals) -> None:
        """`since` is the start of the window, and `captures` is the time spent in capturing graphs."""
        self._device, self._calls, self._threshold = device, device.process.calls, device.process.threshold
        blocks = blocking_copies(device)
        # A large blocking copy can spend long on pinning or staging its memory before it starts.
        self.is_staged = blocks & device.is_host_copy & ~device.is_short
        self.enqueued_at = _enqueue_times(device, blocks)
        self.waits = waits = waits_of(device, blocks)
        # The points at which the host and the device meet: each enqueue, each wait's end, and a lone step's bounds.
        marks = np.array([since, *steps.steady])[[True, steps.starts_on_host, steps.ends_on_host]]
        self.points = np.unique(np.concatenate((marks, self.enqueued_at[device.is_launched], waits.ends)))
        # If another thread launches work during a wait, the process is blocked only from that launch on.
        earlier = self.points[np.maximum(np.searchsorted(self.points, waits.ends) - 1, 0)]
        self.held_from = np.maximum(waits.starts, np.where(earlier < waits.ends, earlier, waits.starts))
        self.blocked = Intervals(self.held_from, np.clip(waits.awaited, self.held_from, waits.ends))

        # A server takes requests, and has no data loader unless it names one beyond doubt.
        can_load = not device.process.range_roles.among("serving").any()
        self.loader_ranges = self._loader_ranges(can_load)
        self.is_loader_inferred = can_load and steps.steady_count > 1 and not len(self.loader_ranges)
        named = self._named_activities(captures)
        # The times of each activity. Where activities overlap, the first in this order counts.
        self.activities = named | self._long_stretches(named)

    def _loader_ranges(self, can_load: bool) -> Array:
        """Returns the loader's ranges. A name like get_batch counts only if the host copies to the device."""
        process = self._device.process
        roles = ("data", "batch") if can_load and self._device.classes.among("to_device").any() else ("data",)
        return np.asarray(process.ranges[process.range_roles.among(*roles)])

    def _named_activities(self, captures: Intervals) -> dict[str, Intervals]:
        device, waits = self._device, self.waits
        ranges, roles = device.process.ranges, device.process.range_roles
        # Libraries often start up inside a first call to free, which then takes far longer than freeing does.
        frees = self._own_calls("free")
        start_ups = frees[frees["end"] - frees["start"] > self._threshold("call.start_up")]
        loads = (self._own_calls("load"), start_ups, self._slow_first_launches())
        copying = Intervals.of(self._calls[device.call[device.is_launched & device.is_transfer]])
        is_profiler = roles.among("profiler") | (roles.among("") & (ranges["type"] == Range.OVERHEAD))
        loading = {} if self.is_loader_inferred else {LOADING: Intervals.of(self.loader_ranges)}
        return {
            PROFILER: Intervals.of(ranges[is_profiler]),
            COMPILING: Intervals.of(ranges[roles.among("compile", "load")], *loads) | captures,
            **loading,
            ALLOCATING: Intervals.of(self._own_calls("allocate"), frees),
            TRANSFERS: copying | Intervals(waits.starts[waits.is_transfer], waits.ends[waits.is_transfer]),
            SYNCS: Intervals(waits.starts[waits.is_sync], waits.ends[waits.is_sync]) | self._restarts(),
        }

    def _long_stretches(self, named: dict[str, Intervals]) -> dict[str, Intervals]:
        """Returns the long stretches between points that no other activity explains.

        Where no range names the loader, a stretch that ends with copying a batch to the device is the loader's.
        """
        known = self.blocked
        for times in named.values():
            known |= times
        starts, ends = self.points[:-1], self.points[1:]
        is_long = ends - starts - known.between(starts, ends) > self._threshold("host.long")
        starts, ends, process = starts[is_long], ends[is_long], self._device.process
        stretches = Intervals(starts, ends)
        # A collective on another thread counts only while the launches pause.
        activities = {COLLECTIVES: Intervals.of(process.host_collectives) & stretches}
        if self.is_loader_inferred:
            sends = np.isin(ends, self._batches_sent())
            activities[LOADING] = Intervals(starts[sends], ends[sends]) - self._named_phases()
        return activities | {HOST_WORK: stretches}

    def _named_phases(self) -> Intervals:
        """Returns the ranges in which the host launches no kernel, and whose names do not suggest data loading."""
        device, process = self._device, self._device.process
        ranges = process.ranges[process.is_annotation & process.range_roles.among("")]
        ranges = ranges[process.categories(ranges, "ranges.hints").among("")]
        launches = np.sort(device.launched_at[device.is_compute])
        return Intervals.of(ranges[~any_between(launches, ranges["start"], ranges["end"])])

    def _own_calls(self, role: str) -> Array:
        return np.asarray(self._calls[self._device.is_own_call & self._device.process.call_roles.among(role)])

    def _batches_sent(self) -> Array:
        """Returns when each batch was enqueued: large copies to the device that do not follow a copy to the host."""
        device = self._device
        transfers = np.flatnonzero(device.is_transfer)
        is_sent = device.classes.among("to_device")[transfers]
        follows_sent = np.concatenate(([True], is_sent[:-1]))[: len(transfers)]
        sent = transfers[is_sent & follows_sent & device.is_launched[transfers]]
        # The tensors of one batch are copied with no kernel between them.
        batch = np.searchsorted(np.sort(device.launched_at[device.is_compute]), device.launched_at[sent])
        sizes = np.where(device.work["size"][sent] == NONE, np.inf, device.work["size"][sent])
        return np.asarray(self.enqueued_at[sent[np.bincount(batch, sizes)[batch] >= self._threshold("batch.least")]])

    def _restarts(self) -> Intervals:
        """Returns the extra time of the first launch after each sync, which has to wake an empty queue."""
        device = self._device
        rows = device.call[device.is_launched & device.is_compute & ~device.is_in_graph]
        rows = rows[np.argsort(self._calls["start"][rows])]
        starts, ends = self._calls["start"][rows], self._calls["end"][rows]
        quick = int(np.quantile(ends - starts, _QUICK)) if len(rows) else 0
        firsts = np.searchsorted(starts, self.waits.ends[self.waits.is_sync])
        firsts = firsts[firsts < len(rows)]
        return Intervals(np.minimum(starts[firsts] + quick, ends[firsts]), ends[firsts])

    def _slow_first_launches(self) -> Array:
        """Returns the calls that took long to launch a kernel for the first time, and so must have loaded it."""
        device = self._device
        firsts = np.unique(device.work["name"], return_index=True)[1]
        is_plain = device.is_launched & ~device.is_copy & ~device.is_in_graph
        calls = self._calls[device.call[firsts[is_plain[firsts]]]]
        own_time = calls["end"] - calls["start"] - self.blocked.between(calls["start"], calls["end"])
        return np.asarray(calls[own_time > self._threshold("host.long")])


def _enqueue_times(device: Device, blocks: Array) -> Array:
    """Returns when each work reached the device's queue: at the end of its call, or at the start of a blocking call."""
    # A graph's kernels share one call, and all are enqueued by the time that the first kernel starts.
    _, first, of_call = np.unique(device.call, return_index=True, return_inverse=True)
    launched = np.minimum(device.returned_at, device.starts[first][of_call])
    return np.asarray(np.where(blocks | ~device.is_launched, device.launched_at, launched))
