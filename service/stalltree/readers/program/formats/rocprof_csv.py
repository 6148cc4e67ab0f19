"""Reads rocprofv3's kernel trace, with its traces of copies, calls and ranges if they are there."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from stalltree.readers.program.events import NONE, Array, Trace
from stalltree.readers.program.formats.nvtx import add_marked_range
from stalltree.readers.program.formats.processes import Stream, by_process
from stalltree.readers.program.formats.rocprof import blocks_of, copy_name, copying_device, new_trace
from stalltree.readers.program.formats.rows import Rows
from stalltree.readers.program.formats.shared_devices import Card, Certainty, ProcessTrace, one_trace_per_device
from stalltree.readers.program.formats.side_tables import SideTable, read_beside
from stalltree.readers.program.vocabulary import Vocabulary
from stalltree.readers.stream import InputStream

_START = "Start_Timestamp"


def load(stream: InputStream, vocabulary: Vocabulary) -> list[Trace]:
    trace, rows = new_trace(), Rows(stream, _START)
    rows.require("start_timestamp", "end_timestamp", "kernel_name")
    threads: list[int] = []  # The thread that launched each kernel, where the table has it.
    rows.read(trace, partial(_add_kernel, threads))
    sides = [
        SideTable("memory_copy_trace.csv", _START, _add_copy),
        SideTable("hip_api_trace.csv", _START, _add_call),
        SideTable("marker_api_trace.csv", _START, _add_range),
    ]
    read_beside(stream, "kernel_trace.csv", sides, trace)
    cards = dict.fromkeys(trace.devices, Card(Certainty.LIKELY))
    parts = by_process(trace, vocabulary, launchers=_lanes_of(threads, trace))
    return one_trace_per_device(ProcessTrace(part, cards) for part in parts.values())


def _lanes_of(threads: Sequence[int], trace: Trace) -> Array:
    """Returns the lane of each work's launching thread, or NONE. The kernels are the first of the work."""
    lane_of = {lane[1]: number for lane, number in trace.lanes.items() if type(lane) is tuple}
    return np.array([lane_of.get(thread, NONE) for thread in threads] + [NONE] * (len(trace.work) - len(threads)), int)


def _thread(row: Rows) -> tuple[int, int]:
    return row.number("process_id"), row.number("thread_id")


def _span(row: Rows) -> tuple[int, int]:
    return row.time("start_timestamp"), row.time("end_timestamp")


def _agent(row: Rows, column: str) -> str:
    return f"agent {row.text(column).lower().removeprefix('agent ')}"


def _add_kernel(threads: list[int], row: Rows, trace: Trace) -> None:
    grid, workgroup = ([row.number(f"{part}_size_{side}") for side in "xyz"] for part in ("grid", "workgroup"))
    name, device, link = row.text("kernel_name"), _agent(row, "agent_id"), row.number("correlation_id")
    queue = Stream(device, row.number("queue_id"))
    if trace.add_work(*_span(row), name, device, queue, link, size=blocks_of(grid, workgroup)):
        threads.append(row.number("thread_id"))


def _add_copy(row: Rows, trace: Trace) -> None:
    name = copy_name(row.text("direction"))
    device = copying_device(name, _agent(row, "source_agent_id"), _agent(row, "destination_agent_id"))
    trace.add_work(
        *_span(row), name, device, Stream(device, name), row.number("correlation_id"), size=row.number("bytes")
    )


def _add_call(row: Rows, trace: Trace) -> None:
    trace.add_call(*_span(row), row.text("function"), _thread(row), row.number("correlation_id"))


def _add_range(row: Rows, trace: Trace) -> None:
    add_marked_range(trace, *_span(row), row.text("function"), _thread(row))
