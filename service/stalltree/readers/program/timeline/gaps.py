"""Gives each moment in which a device is idle its cause.

The work that ends a gap was either enqueued late, and then the host's activity is the cause, or it sat in the queue.
"""

from typing import NamedTuple

import numpy as np

from stalltree.readers.program.events import LATEST, Array
from stalltree.readers.program.timeline.device import Device
from stalltree.readers.program.timeline.host import HOST_WORK, LAUNCHING, PROFILER, SYNCS, TRANSFERS, HostActivity
from stalltree.readers.program.timeline.intervals import Intervals, Span, any_between

BETWEEN_KERNELS, UNEXPLAINED, UNRECORDED = "between_kernels", "unexplained", "unrecorded"


class Gaps(NamedTuple):
    starts: Array
    ends: Array
    # The row of the work that ends each gap, and when that work was enqueued, clipped to the gap.
    # A lone step can end in a gap, which then has the row of the last work.
    next_work: Array
    enqueued_at: Array
    # By cause: its nanoseconds in each gap. They add up to the gap's length.
    causes: dict[str, Array]


def gaps_in(span: Span, device: Device, busy: Intervals, host: HostActivity, unrecorded: Intervals) -> Gaps:
    """`unrecorded` holds the moments at which the device may have run work that the trace lacks."""
    resumed = np.append(busy.starts, LATEST)
    starts, ends = np.clip(np.append(span.start, busy.ends), *span), np.clip(resumed, *span)
    is_gap = starts < ends
    starts, ends, is_last = starts[is_gap], ends[is_gap], resumed[is_gap] == LATEST
    next_work = np.searchsorted(device.starts, resumed[is_gap]) - is_last
    enqueued_at = np.where(is_last, ends, np.clip(host.enqueued_at[next_work], starts, ends))
    is_launched = device.is_launched[next_work] | is_last

    # Lost work and the profiler's pauses explain time in the queue too, which the host's activities cannot.
    paused = unrecorded | host.activities[PROFILER]
    causes = {UNRECORDED: unrecorded.between(starts, ends)}
    causes[PROFILER] = paused.between(starts, ends) - causes[UNRECORDED]
    covered, explained = paused, paused.between(starts, enqueued_at)
    for activity, times in host.activities.items():
        if activity != PROFILER:
            covered |= times
            causes[activity] = covered.between(starts, enqueued_at) - explained
            explained = explained + causes[activity]
    # Without a launch, the trace does not show that the device was waiting for the host's other work.
    causes[HOST_WORK] = np.where(is_launched, causes[HOST_WORK], 0)

    rest = ends - starts - sum(causes.values())
    threshold, queued = device.process.threshold, ends - enqueued_at - paused.between(enqueued_at, ends)
    is_long = np.where(is_launched, queued > threshold("gap.queued"), rest > threshold("gap.short"))
    unexplained = np.where(is_launched, queued, rest) * is_long
    # Managed memory moves page by page, with no launch, as the faults come.
    is_paging = ~is_launched & device.is_managed[next_work] & (rest <= threshold("gap.queued"))
    copying = np.where(is_paging, rest, unexplained * host.is_staged[next_work])
    causes[UNEXPLAINED] = unexplained * (copying == 0)
    rest -= causes[UNEXPLAINED] + copying

    is_late, waits = is_launched & (enqueued_at > starts), host.waits
    after_sync = any_between(waits.ends[waits.is_sync], starts, enqueued_at)
    after_transfer = any_between(waits.ends[waits.is_transfer], starts, enqueued_at) & ~after_sync
    causes[TRANSFERS] += copying + rest * (is_late & after_transfer)
    causes[SYNCS] += rest * (is_late & after_sync)
    causes[LAUNCHING] = rest * (is_late & ~after_transfer & ~after_sync)
    causes[BETWEEN_KERNELS] = rest * ~is_late
    return Gaps(starts, ends, next_work, enqueued_at, causes)
