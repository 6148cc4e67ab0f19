"""Finds where the host waits for a device."""

from typing import NamedTuple

import numpy as np

from stalltree.readers.program.events import NONE, Array
from stalltree.readers.program.timeline.device import SYNC_ROLES, Device
from stalltree.readers.program.timeline.intervals import any_between


class Waits(NamedTuple):
    """The times in which the host is blocked on the device, sorted by their ends."""

    starts: Array
    ends: Array
    threads: Array
    # The row of the copy that a blocking call waits for. Other waits are for all the work that ended before them.
    copies: Array
    # When the awaited work ended. A copy from pageable memory returns a little earlier.
    awaited: Array
    is_sync: Array
    is_transfer: Array  # A wait that is neither is a collective's, is for room in the queue, or has no record.

    @property
    def middles(self) -> Array:
        return np.asarray((self.starts + self.ends) // 2)


def blocking_copies(device: Device) -> Array:
    """Tells which work is a copy whose call waits for it."""
    returned = device.returned_at
    is_blocking = device.is_copy & (device.launched_by("copy") | device.memories.among("pageable"))
    return np.asarray(is_blocking & (device.starts < returned) & (device.is_host_copy | (device.ends <= returned)))


def waits_of(device: Device, blocks: Array) -> Waits:
    """`blocks` tells which work is a blocking copy."""
    recorded = _in_calls(device, blocks)
    columns = [np.concatenate(pair) for pair in zip(recorded, _unrecorded(device, recorded), strict=True)]
    order = np.argsort(Waits(*columns).ends, kind="stable")
    return Waits(*(column[order] for column in columns))


def _in_calls(device: Device, blocks: Array) -> Waits:
    calls, roles, threshold = device.process.calls, device.process.call_roles, device.process.threshold
    copies = np.full(len(calls), NONE)
    copies[device.call[blocks]] = np.flatnonzero(blocks)
    finished = np.concatenate((device.starts[:1], np.sort(device.ends)))
    awaited = finished[np.searchsorted(finished[1:], calls["end"], side="right")]
    awaited = np.where(copies != NONE, device.ends[copies], np.minimum(awaited, calls["end"]))

    is_sync = roles.among(*SYNC_ROLES) | (copies != NONE)
    is_sync |= roles.among("copy") & ~np.isin(np.arange(len(calls)), device.call)
    is_long = awaited - calls["start"] > threshold("call.long")
    is_released = (awaited > device.starts[0]) & (calls["end"] - awaited < threshold("call.prompt"))
    chosen = device.is_own_call & (is_sync | (is_long & is_released))

    calls, copies, awaited, is_sync = calls[chosen], copies[chosen], awaited[chosen], is_sync[chosen]
    is_sync &= ~device.process.in_host_collectives.holds(calls["start"])
    is_transfer = is_sync & _follows_transfer(device, calls["start"], copies)
    return Waits(calls["start"], calls["end"], calls["thread"], copies, awaited, is_sync & ~is_transfer, is_transfer)


def _follows_transfer(device: Device, starts: Array, copies: Array) -> Array:
    """Tells which waits are a transfer's own, or come straight after one, as in a framework's blocking copy."""
    launched = device.in_launch_order
    if not len(launched):
        return np.zeros(len(starts), bool)
    last = launched[np.maximum(np.searchsorted(device.launched_at[launched], starts, side="right") - 1, 0)]
    last = np.where(copies != NONE, copies, last)
    pause = starts - device.returned_at[last]
    return np.asarray(device.is_transfer[last] & (pause < device.process.threshold("call.prompt")))


def _unrecorded(device: Device, recorded: Waits) -> Waits:
    """Returns the long pauses between launches that end just as the queue empties: the host must have polled."""
    launched, threshold = device.in_launch_order, device.process.threshold
    starts = np.maximum.accumulate(device.returned_at[launched])[:-1]
    ends, dry = device.launched_at[launched][1:], np.maximum.accumulate(device.ends[launched])[:-1]
    has_record = any_between(np.sort(recorded.ends), starts, ends)
    is_prompt = (dry <= ends) & (ends - dry < threshold("call.prompt"))
    chosen = is_prompt & (dry - starts > threshold("host.long")) & ~has_record
    neither, threads = np.zeros(np.count_nonzero(chosen), bool), device.threads[launched][1:][chosen]
    return Waits(starts[chosen], ends[chosen], threads, np.full(len(threads), NONE), dry[chosen], neither, neither)
