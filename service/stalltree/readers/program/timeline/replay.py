"""Replays a device's work and its host with one thing changed, and measures the steady steps again.

The host keeps the time between its calls, and stops at each wait until the device has caught up. Work starts once it
is enqueued and all the work that preceded it in the trace has ended. So what ran in order stays in order,
whichever streams and events enforced that, and what overlapped may overlap. With no change, the times are the trace's.
"""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from stalltree.readers.program.events import NONE, Array
from stalltree.readers.program.timeline.device import Device
from stalltree.readers.program.timeline.gaps import BETWEEN_KERNELS, UNRECORDED
from stalltree.readers.program.timeline.host import COLLECTIVES, LAUNCHING, PROFILER, SYNCS, TRANSFERS
from stalltree.readers.program.timeline.timeline import Timeline

# Besides the causes of idle time, a replay can do without COLLECTIVES, or without half of each kernel's time.
HALF_OF_COMPUTE = "half_of_compute"

_NEVER = float("-inf")


class _Schedule(NamedTuple):
    """What no change alters. The first three fields list work by its start and waits by their return, merged."""

    is_wait: Array
    row: Array
    finished: Array  # How many pieces of work had ended by then.
    by_end: Array
    waits_before: Array  # For each work: how many waits had returned when it was enqueued.
    copies: Array


class _Timing(NamedTuple):
    """What a change alters. `ready` and `returns` are on the clock of a host that never waits."""

    ready: Array
    lags: Array
    durations: Array
    returns: Array
    wakes: Array  # How long after the device has caught up each wait returns.


class Replay:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._device, self._host = timeline, timeline.device, timeline.host
        device, waits = timeline.device, timeline.host.waits
        ends = _without_overlap_in_streams(device)
        self._durations = ends - device.starts
        # Work without a length must still end after it starts, or it would wait for itself.
        ordered_by = np.maximum(ends, device.starts + 1)
        by_end = np.argsort(ordered_by, kind="stable")
        times = np.concatenate((waits.ends, device.starts))
        finished = np.searchsorted(ordered_by[by_end], times, side="right")
        order, count = np.argsort(times, kind="stable"), len(waits.ends)
        self._schedule = _Schedule(
            is_wait=order < count,
            row=np.where(order < count, order, order - count),
            finished=finished[order],
            by_end=by_end,
            waits_before=np.searchsorted(waits.ends, timeline.host.enqueued_at, side="right"),
            copies=waits.copies,
        )
        reached = np.concatenate(([timeline.window.start], np.maximum.accumulate(ends[by_end])))
        free = reached[finished[count:]]  # For each work: when the work that preceded it had ended.
        self._launch_lags, self._device_lags = self._lags(free)
        # The lag of work that starts during other work includes that other work, and shrinks with it.
        self._parts_in_lags = timeline.split.parts_between(free, device.starts)
        self._spent = self._host_times()
        # No change gains the time of lost work or of the profiler's pauses. The last entry is what follows all work.
        gaps, self._fixed_idle = timeline.gaps, np.zeros(len(ends) + 1)
        self._fixed_idle[gaps.next_work + (gaps.starts >= device.window.end)] = (
            gaps.causes[UNRECORDED] + gaps.causes[PROFILER]
        )

    def can_save(self, activity: str) -> bool:
        """Tells whether doing without one of the host's activities changes anything."""
        takes_time = self._spent[activity].any() or self._timeline.steady_gaps.causes[activity].any()
        has_copies = activity == TRANSFERS and self._device.is_transfer.any()
        return bool(takes_time or has_copies or self._removed_waits([activity]).any())

    def steady_time(self, *changes: str) -> float:
        """Returns the nanoseconds that the steady steps take with these changes."""
        kept = sum(times for activity, times in self._spent.items() if activity not in changes)
        clock = np.concatenate(([0], np.cumsum(kept)))
        begin = float(clock[np.searchsorted(self._host.points, self._timeline.window.start)])
        ends, waited = _run(self._schedule, self._times(changes, clock), begin)
        steps, host = self._timeline.steps, self._host
        first, last = (ends[self._device.launched_at < bound].max(initial=begin) for bound in steps.launched)

        def replayed(moment: int) -> float:
            waits_before = np.searchsorted(host.waits.ends, moment, side="right")
            return float(clock[np.searchsorted(host.points, moment)] + waited[waits_before])

        if steps.starts_on_host:
            first = max(first, replayed(steps.steady.start))
        if steps.ends_on_host:
            last = max(last + self._fixed_idle[-1], replayed(steps.steady.end))
        return max(0.0, float(last - first))

    def _times(self, changes: Collection[str], clock: Array) -> _Timing:
        """`clock` holds the host's time at each of its points."""
        device, host, gaps = self._device, self._host, self._timeline.steady_gaps
        durations, launch_lags, lags = self._durations.astype(float), self._launch_lags.copy(), self._device_lags.copy()
        computing, communicating, copying, _ = self._parts_in_lags
        if TRANSFERS in changes:
            lags -= copying
            durations[device.is_transfer] = launch_lags[device.is_transfer] = lags[host.is_staged] = 0
        if COLLECTIVES in changes:
            lags -= communicating
            durations[device.is_communication | device.is_collective_copy] = 0
        if HALF_OF_COMPUTE in changes:
            lags -= computing / 2
            durations[device.is_compute] /= 2
        # A faster host cannot move work that has no launch or was already queued, so its gap is shortened directly.
        for change in gaps.causes.keys() & changes:
            follows_no_host = ~device.is_launched[gaps.next_work] | (change == BETWEEN_KERNELS)
            np.subtract.at(
                lags, gaps.next_work, gaps.causes[change] * (follows_no_host & (gaps.starts < device.window.end))
            )
        enqueued_at = clock[np.searchsorted(host.points[:-1], host.enqueued_at)]
        wakes = host.waits.ends - np.maximum(host.waits.awaited, host.held_from)
        return _Timing(
            ready=np.where(device.is_launched, enqueued_at + launch_lags, _NEVER),
            lags=np.maximum(lags, self._fixed_idle[:-1]),
            durations=durations,
            returns=clock[np.searchsorted(host.points, host.waits.ends)],
            wakes=np.where(self._removed_waits(changes), _NEVER, wakes),
        )

    def _lags(self, free: Array) -> tuple[Array, Array]:
        """Returns how long each work starts after it is enqueued, and after the work before it has ended.

        The trace shows only the lag that delayed the work, so the usual value stands in for the other. A long time in
        the queue counts for both, so that it stays whatever the host does.
        """
        device, enqueued_at, threshold = self._device, self._host.enqueued_at, self._device.process.threshold
        after_launch, after_work = device.starts - enqueued_at, device.starts - free
        is_late = device.is_launched & (enqueued_at > free)
        is_prompt = is_late & (after_launch <= threshold("gap.queued"))
        in_queue = after_work[device.is_launched & ~is_late & (free > self._timeline.window.start)]
        usual_latency = np.median(after_launch[is_prompt]) if is_prompt.any() else 0
        usual_gap = min(np.median(in_queue) if len(in_queue) else np.inf, threshold("gap.usual"))
        launch_lags = np.where(is_late, after_launch, np.minimum(after_launch, usual_latency))
        device_lags = np.select([is_prompt, is_late], [np.minimum(after_work, usual_gap), after_launch], after_work)
        return launch_lags.astype(float), device_lags.astype(float)

    def _host_times(self) -> dict[str, Array]:
        """Returns the time of each activity between each point and the next. Blocked time is no activity."""
        host, spent = self._host, {}
        covered = host.blocked
        so_far = np.diff(covered.before(host.points))
        for activity, times in host.activities.items():
            covered |= times
            spent[activity] = np.diff(covered.before(host.points)) - so_far
            so_far = so_far + spent[activity]
        # After each wait one launch is needed, even with graphs, so no change removes the time until that launch.
        rest, waits = np.diff(host.points) - so_far, host.waits
        is_resuming = np.isin(host.points[:-1], waits.ends[waits.is_sync | waits.is_transfer])
        return spent | {LAUNCHING: rest * ~is_resuming, "resuming": rest * is_resuming}

    def _removed_waits(self, changes: Collection[str]) -> Array:
        waits = self._host.waits
        return (waits.is_sync & (SYNCS in changes)) | (waits.is_transfer & (TRANSFERS in changes))


def _without_overlap_in_streams(device: Device) -> Array:
    """Returns the ends of the work. Each end is clipped to the start of the next work in its stream."""
    streams, ends = device.work["stream"], device.ends.copy()
    order = np.argsort(streams, kind="stable")
    this, following = order[:-1], order[1:]
    is_followed = (streams[this] == streams[following]) & (ends[following] >= ends[this])
    ends[this[is_followed]] = np.minimum(ends[this], device.starts[following])[is_followed]
    return ends


def _run(schedule: _Schedule, times: _Timing, begin: float) -> tuple[Array, list[float]]:
    """Returns when each work ends, and the host's total blocked time after each number of waits."""
    is_waits, rows, finisheds, by_end, waits_before, copies = map(_for_a_loop, schedule)
    ready, lags, durations, returns, wakes = map(_for_a_loop, times)
    ends = [0.0] * len(ready)
    waited = [0.0]
    free, counted = begin, 0
    for is_wait, row, finished in zip(is_waits, rows, finisheds, strict=True):
        while counted < finished:
            if (end := ends[by_end[counted]]) > free:
                free = end
            counted += 1
        if is_wait:
            awaited = ends[copies[row]] if copies[row] != NONE else free if counted else _NEVER
            waited.append(max(waited[-1], awaited + wakes[row] - returns[row]))
        else:
            enqueued_at, after_work = ready[row] + waited[waits_before[row]], free + lags[row]
            ends[row] = (enqueued_at if enqueued_at > after_work else after_work) + durations[row]
    return np.array(ends), waited


def _for_a_loop(values: Array) -> Sequence[Any]:
    """Returns a view whose items are Python's own numbers. It is faster than the array, and smaller than a list."""
    return np.ascontiguousarray(values).data
