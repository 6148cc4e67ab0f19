"""Names the ops and the Python lines at which a device lost its time."""

from collections import Counter

import numpy as np

from stalltree.readers.program.events import NONE, Array
from stalltree.readers.program.timeline.device import Device
from stalltree.readers.program.timeline.gaps import Gaps
from stalltree.readers.program.timeline.host import ALLOCATING, COMPILING, HOST_WORK, LAUNCHING, LOADING, HostActivity
from stalltree.readers.program.timeline.intervals import Intervals, enclosing, names_of

# The nanoseconds at each (Python line, op or range). Either name can be empty.
CallSites = Counter[tuple[str, str]]


def idle_call_sites(cause: str, gaps: Gaps, device: Device, host: HostActivity) -> CallSites:
    """Returns where the host was while this cause kept the device idle."""
    has_time = gaps.causes[cause] > 0
    starts, enqueued_at, next_work = gaps.starts[has_time], gaps.enqueued_at[has_time], gaps.next_work[has_time]
    threads, process = device.threads[next_work], device.process
    if cause == LAUNCHING:
        times = device.launched_at[next_work]
    elif cause == HOST_WORK or (cause == LOADING and host.is_loader_inferred):
        times = (starts + enqueued_at) // 2
    elif cause in (COMPILING, LOADING, ALLOCATING):
        times = _moments_of(host.activities[cause], starts, enqueued_at)
    else:
        # The gap follows the last wait. The wait's middle is safely inside the op that waited.
        waits = host.waits
        last = np.maximum(np.searchsorted(waits.ends, enqueued_at, side="right") - 1, 0)
        times, threads = waits.middles[last], waits.threads[last]
    if cause not in (COMPILING, LOADING) or (cause == LOADING and host.is_loader_inferred):
        return call_sites_at(times, threads, gaps.causes[cause][has_time], device)
    # The compiler's and the loader's ranges name the cause best, on whichever thread they lie.
    compiling = process.ranges[process.range_roles.among("compile", "load")]
    ranges = compiling if cause == COMPILING else host.loader_ranges.copy()
    ranges["thread"] = NONE
    names = names_of(ranges, enclosing(ranges, times, np.full(len(times), NONE), outermost=cause == COMPILING))
    # At a range's start, the innermost frame is the frame that entered the range.
    entered = host.activities[cause].starts[np.searchsorted(host.activities[cause].ends, times)]
    return call_sites_at(entered + 1, threads, gaps.causes[cause][has_time], device, names)


def _moments_of(activity: Intervals, starts: Array, ends: Array) -> Array:
    """Returns a moment of the activity in each span: the first in the span's second half, or else the first."""
    middles = activity.first_from((starts + ends) // 2)
    return np.where(middles < ends, middles, activity.first_from(starts))


def call_sites_at(
    times: Array, threads: Array, weights: Array, device: Device, names: Array | None = None
) -> CallSites:
    """Sums the weights by the user's line and by what ran: the outermost op, else the call, else a range."""
    process = device.process
    names = np.full(len(times), NONE) if names is None else names
    annotations = process.ranges[process.is_annotation & ~process.range_roles.among("step")]
    for ranges, outermost in ((process.ops, True), (process.calls, False), (annotations, False)):
        unnamed = names == NONE
        names[unnamed] = names_of(ranges, enclosing(ranges, times[unnamed], threads[unnamed], outermost=outermost))
    lines = names_of(process.frames, enclosing(process.frames, times, threads))
    call_sites: CallSites = Counter()
    for (line, name), time in _sums_by(weights, lines, names):
        call_sites[process.name(line), process.name(name)] += round(time)
    return call_sites


def _sums_by(weights: Array, first: Array, second: Array) -> list[tuple[tuple[int, int], float]]:
    """Returns the sum of the weights for each distinct pair of names."""
    base = int(second.max(initial=0)) + 2
    pairs, of_pair = np.unique((first + 1) * base + second + 1, return_inverse=True)
    sums = np.bincount(of_pair, weights).tolist()
    return [((pair // base - 1, pair % base - 1), total) for pair, total in zip(pairs.tolist(), sums, strict=True)]
