"""Totals a device's work by kernel name, grid size, and the op and Python line that launched it."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from stalltree.kernel_names import stem
from stalltree.readers.program.events import NONE, Array
from stalltree.readers.program.timeline.device import COPIES, Device
from stalltree.readers.program.timeline.intervals import enclosing, names_of
from stalltree.readers.program.timeline.steps import step_spread
from stalltree.readers.program.timeline.timeline import Timeline


class KernelTotals(NamedTuple):
    """The launches of one kernel, at one size, from one op and line."""

    name: str
    work_class: str
    op: str
    line: str
    blocks: int
    launches: int
    calls: int  # The calls of the op in which this kernel is the first launch.
    total_ns: float  # Overlapping work shares its time equally.
    steady_ns: float
    summed_ns: float  # The plain sum of the durations, with overlap.
    steady_launches: int
    variance: float  # Of `total_ns`, estimated from the differences between the launches.
    op_spread: Mapping[str, float] = {}  # How the op's time varies between the steady steps, as `spread.*` facts.

    @property
    def part(self) -> str:
        if self.work_class in COPIES:
            return "copies"
        return "communication" if self.work_class == "communication" else "compute"


def kernel_totals(timeline: Timeline) -> list[KernelTotals]:
    device, shares = timeline.device, timeline.split.shares(timeline.window)
    work, frames = device.work, device.process.frames
    ops, starts_a_call = _ops_of(device)
    launching_lines = names_of(frames, enclosing(frames, device.launched_at, device.threads))
    lines = np.where(work["line"] == NONE, launching_lines, work["line"])
    keys = (work["name"], ops, lines, np.where(device.is_copy, NONE, work["size"]))
    order = np.lexsort(keys)
    differs = np.logical_or.reduce([np.diff(key[order]) != 0 for key in keys])
    firsts = np.flatnonzero(np.concatenate(([True], differs)))
    each_once, durations = np.ones(len(work), bool), device.ends - device.starts
    amounts = (each_once, starts_a_call, shares, timeline.steady_shares, durations, timeline.is_steady)
    columns = [np.add.reduceat(amount[order], firsts).tolist() for amount in amounts]
    sums = zip(*columns, _variances(shares[order], firsts).tolist(), strict=True)
    distinct = zip(*(key[order[firsts]].tolist() for key in keys), strict=True)
    text, kernels = device.process.name, []
    for (name, op, line, blocks), totals in zip(distinct, sums, strict=True):
        op_name = text(op) or _short(text(name))
        kernels.append(KernelTotals(text(name), device.classes.by_name[name], op_name, text(line), blocks, *totals))
    return _with_op_spreads(kernels, np.split(order, firsts[1:]), timeline) if timeline.steps.edges else kernels


def _with_op_spreads(kernels: list[KernelTotals], rows: list[Array], timeline: Timeline) -> list[KernelTotals]:
    """`rows` holds each kernel's rows of the device's work."""
    rows_by_op: dict[tuple[str, str], list[Array]] = defaultdict(list)
    for kernel, own in zip(kernels, rows, strict=True):
        rows_by_op[kernel.part, kernel.op].append(own)
    # Work outside the steady steps has no steady share, so it adds nothing to the first step or the last.
    edges, spreads = timeline.steps.edges, {}
    step_of = np.searchsorted(edges[1:-1], timeline.device.ends)
    for op, parts in rows_by_op.items():
        own = np.concatenate(parts)
        spreads[op] = step_spread(np.bincount(step_of[own], timeline.steady_shares[own], minlength=len(edges) - 1))
    return [kernel._replace(op_spread=spreads[kernel.part, kernel.op]) for kernel in kernels]


def _variances(times: Array, firsts: Array) -> Array:
    """Returns the variance of each group's sum. `firsts` holds the index in `times` at which each group starts."""
    counts = np.diff(firsts, append=len(times))
    distances = times - np.repeat(np.add.reduceat(times, firsts) / counts, counts)
    return np.asarray(np.add.reduceat(distances**2, firsts) * counts / np.maximum(counts - 1, 1))


def _ops_of(device: Device) -> tuple[Array, Array]:
    """Returns the name of each work's op, and whether the work is the first of a call of that op."""
    # All of a graph's kernels lie under the op that replayed the graph, so that op does not describe them.
    has_op = device.is_compute & device.is_launched & ~device.is_in_graph & (device.work["op"] == NONE)
    rows = np.full(len(has_op), NONE)
    rows[has_op] = enclosing(device.process.ops, device.launched_at[has_op], device.threads[has_op])
    is_first = rows == NONE
    is_first[np.unique(rows, return_index=True)[1]] = True
    return np.where(has_op, names_of(device.process.ops, rows), device.work["op"]), is_first


def _short(name: str) -> str:
    """Returns a kernel's name without its arguments. A copy keeps its brackets, which name its memories."""
    return name if name.startswith(("Memcpy", "Memset")) or "(" not in name else stem(name) or name
