"""Sums a device's work up by its name, and by the op and the line that launched it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from stalltree.kernel_names import stem
from stalltree.readers.program.events import NONE, Array
from stalltree.readers.program.timeline.device import COPIES, Device
from stalltree.readers.program.timeline.intervals import enclosing, names_of


class Kernel(NamedTuple):
    """The launches of one kernel, at one size, from one op and line."""

    name: str
    work_class: str
    op: str
    line: str
    blocks: int
    launches: int
    calls: int  # Of its op, where this kernel is the first that they launch.
    total_ns: float  # Its share of the device's time.
    steady_ns: float
    summed_ns: float  # With the time in which other work ran too.
    steady_launches: int
    variance: float  # Of the sum of its launches' shares, as their differences from each other suggest it.
    op_spread: Mapping[str, float] = {}  # The facts on how its op's time varies between the steady steps.

    @property
    def part(self) -> str:
        return (
            "copies"
            if self.work_class in COPIES
            else "communication"
            if self.work_class == "communication"
            else "compute"
        )


def kernels_of(
    device: Device, shares: Array, steady_shares: Array, is_steady: Array
) -> tuple[list[Kernel], list[Array]]:
    """Returns the kernels, and each kernel's rows of the device's work."""
    work, frames = device.work, device.process.frames
    ops, starts_a_call = _ops_of(device)
    lines = np.where(
        work["line"] == NONE, names_of(frames, enclosing(frames, device.asked, device.threads)), work["line"]
    )
    keys = (work["name"], ops, lines, np.where(device.is_copy, NONE, work["size"]))
    order = np.lexsort(keys)
    differs = np.logical_or.reduce([np.diff(key[order]) != 0 for key in keys])
    firsts = np.flatnonzero(np.concatenate(([True], differs)))
    amounts = (np.ones(len(work), int), starts_a_call.astype(int), shares, steady_shares, device.ends - device.starts)
    columns = [np.add.reduceat(amount[order], firsts).tolist() for amount in (*amounts, is_steady.astype(int))]
    sums = zip(*columns, _variances(shares[order], firsts).tolist(), strict=True)
    distinct = zip(*(key[order[firsts]].tolist() for key in keys), strict=True)
    names, kernels = [*device.process.names, ""], []  # The last is that of NONE.
    for (name, op, line, blocks), totals in zip(distinct, sums, strict=True):
        op_name = names[op] or _short(names[name])
        kernels.append(Kernel(names[name], device.classes.by_name[name], op_name, names[line], blocks, *totals))
    return kernels, np.split(order, firsts[1:])


def _variances(times: Array, firsts: Array) -> Array:
    """Returns the variance of the sum of each run of times. `firsts` holds the place at which each run starts."""
    counts = np.diff(firsts, append=len(times))
    distances = times - np.repeat(np.add.reduceat(times, firsts) / counts, counts)
    return np.asarray(np.add.reduceat(distances**2, firsts) * counts / np.maximum(counts - 1, 1))


def _ops_of(device: Device) -> tuple[Array, Array]:
    """Returns the name of each work's op, and whether the work is the first of a call of that op."""
    # A graph's kernels all lie under the op that replayed it, which says nothing of them.
    has_op = device.is_compute & device.is_launched & ~device.launched_by("graph") & (device.work["op"] == NONE)
    rows = np.full(len(has_op), NONE)
    rows[has_op] = enclosing(device.process.ops, device.asked[has_op], device.threads[has_op])
    is_first = rows == NONE
    is_first[np.unique(rows, return_index=True)[1]] = True
    return np.where(has_op, names_of(device.process.ops, rows), device.work["op"]), is_first


def _short(name: str) -> str:
    """Returns a kernel's name without its arguments. What a copy has in brackets is no argument."""
    return name if name.startswith(("Memcpy", "Memset")) or "(" not in name else stem(name) or name
