"""Gives each moment in which a device is idle its cause.

The work that ends a gap was either handed over late, and then the host's activity is the cause, or it lay in the queue.
"""

from typing import NamedTuple

import numpy as np

from stalltree.readers.program.events import Array
from stalltree.readers.program.timeline.device import Device
from stalltree.readers.program.timeline.host import HOST_WORK, LAUNCHING, SYNCS, TRANSFERS, Host
from stalltree.readers.program.timeline.intervals import Intervals, Span, any_between

BETWEEN_KERNELS, UNEXPLAINED = "between_kernels", "unexplained"


class Gaps(NamedTuple):
    starts: Array
    ends: Array
    # The work that ends each gap, and when it was handed over, at the earliest with the gap's start.
    enders: Array
    handed: Array
    # By cause: its nanoseconds in each gap. They add up to the gap's length.
    causes: dict[str, Array]


def gaps_in(span: Span, device: Device, busy: Intervals, host: Host) -> Gaps:
    starts = np.clip(np.concatenate(([span.start], busy.ends[:-1])), *span)
    ends = np.clip(busy.starts, *span)
    is_gap = starts < ends
    starts, ends, enders = starts[is_gap], ends[is_gap], np.searchsorted(device.starts, busy.starts[is_gap])
    handed, is_launched = np.clip(host.handed[enders], starts, ends), device.is_launched[enders]

    causes, explained, covered = {}, np.zeros(len(starts), np.int64), Intervals(starts[:0], ends[:0])
    for activity, times in host.activities.items():
        covered |= times
        causes[activity] = covered.between(starts, handed) - explained
        explained = explained + causes[activity]
    # Without a launch, the trace does not show that the device was waiting for the host's other work.
    causes[HOST_WORK] = np.where(is_launched, causes[HOST_WORK], 0)

    rest = ends - starts - sum(causes.values())
    threshold, queued = device.process.threshold, ends - handed
    is_long = np.where(is_launched, queued > threshold("gap.queued"), rest > threshold("gap.short"))
    unexplained = np.where(is_launched, queued, rest) * is_long
    # Managed memory moves page by page, with no launch, as the faults come.
    is_paging = ~is_launched & device.is_managed[enders] & (rest <= threshold("gap.queued"))
    copying = np.where(is_paging, rest, unexplained * host.is_staged[enders])
    causes[UNEXPLAINED] = unexplained * (copying == 0)
    rest -= causes[UNEXPLAINED] + copying

    is_late, waits = is_launched & (handed > starts), host.waits
    after_sync = any_between(waits.ends[waits.is_sync], starts, handed)
    after_transfer = any_between(waits.ends[waits.is_transfer], starts, handed) & ~after_sync
    causes[TRANSFERS] += copying + rest * (is_late & after_transfer)
    causes[SYNCS] += rest * (is_late & after_sync)
    causes[LAUNCHING] = rest * (is_late & ~after_transfer & ~after_sync)
    causes[BETWEEN_KERNELS] = rest * ~is_late
    return Gaps(starts, ends, enders, handed, causes)
