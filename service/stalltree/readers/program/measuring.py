"""Measures the devices of one file. This is the work that is spread over processes, so its result is small."""

import pkgutil
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stalltree.errors import InputError, did_you_mean
from stalltree.figures import listed
from stalltree.readers.files_read import FileRead, recording
from stalltree.readers.program.events import LATEST, NONE, Array, Range, Trace
from stalltree.readers.program.measured import Measured, measured
from stalltree.readers.program.timeline.device import Device, Process
from stalltree.readers.program.timeline.intervals import Span
from stalltree.readers.program.timeline.timeline import Timeline
from stalltree.readers.program.vocabulary import Vocabulary
from stalltree.readers.signatures import Source
from stalltree.readers.stream import InputStream, opened

_HOST_IN_HEADER = re.compile(rb'"host_?name"\s*:\s*"([\w.-]+)"')


class Request(NamedTuple):
    source: Source
    vocabulary: Vocabulary
    start: str
    end: str


class Measurements(NamedTuple):
    devices: list[Measured]
    rank: int | None
    ranks: int | None
    recorded_at: int | None
    dropped: int
    is_cut_off: bool
    is_named_after_host: bool
    files: list[FileRead]  # With the tables beside the trace. Another process cannot record them for this one.


def measure_file(request: Request) -> Measurements:
    with recording() as files, opened(request.source.path, shown=request.source.name) as stream:
        stream.salvages = True
        traces: list[Trace] = pkgutil.resolve_name(request.source.reader)(stream, request.vocabulary)
        is_cut_off = stream.is_damaged or any(trace.is_cut_off for trace in traces)
    devices = [device for trace in traces if len(trace.work) for device in _devices_of(trace, request)]
    first = traces[0]
    dropped = sum(trace.dropped for trace in traces)
    return Measurements(
        devices, first.rank, first.ranks, first.recorded_at, dropped, is_cut_off, _is_named_after_host(stream), files
    )


def _is_named_after_host(stream: InputStream) -> bool:
    """Tells whether the file's name holds the host that its content names, as after `nsys profile -o report_%h`."""
    in_header = _HOST_IN_HEADER.search(stream.head)
    host = (in_header[1].decode() if in_header else stream.host).partition(".")[0]
    return bool(host) and host.lower() in Path(stream.name).name.lower()


def _devices_of(trace: Trace, request: Request) -> list[Measured]:
    # On ROCm, PyTorch numbers a kernel's device otherwise than the devices that it describes.
    if len(models := set(trace.device_models.values())) == 1:
        trace.device_models = dict.fromkeys(trace.devices, models.pop())
    whole, devices = Process(trace, request.vocabulary), []
    for name, number in sorted(trace.devices.items(), key=lambda entry: (len(entry[0]), entry[0])):
        device = Device(whole, np.flatnonzero(trace.work["device"] == number))
        if strangers := _threads_of_other_processes(device):
            device = Device(Process(trace, request.vocabulary, strangers), device.rows)
        asked = _asked_for(device, request)
        if request.start or request.end:
            is_inside = (asked.start <= device.asked) & (device.asked <= asked.end)
            if not is_inside.any():
                continue
            device = Device(device.process, device.rows[is_inside])
        if device.window.length:
            result = measured(Timeline(device, asked.start if request.start else None, asked.end), name)
            devices.append(
                result._replace(name=f"rank {trace.device_ranks[name]}") if name in trace.device_ranks else result
            )
    return devices


def _threads_of_other_processes(device: Device) -> list[int]:
    """Returns the threads of the processes that call the API but launch nothing here, as in a merged file of ranks."""
    process_of = {number: lane[0] for lane, number in device.process.trace.lanes.items() if isinstance(lane, tuple)}
    own = {process_of.get(thread) for thread in np.unique(device.threads[device.is_launched]).tolist()}
    others = {process_of.get(thread) for thread in np.unique(device.process.calls["thread"]).tolist()} - own
    return [thread for thread, process in process_of.items() if process in others] if own else []


def _asked_for(device: Device, request: Request) -> Span:
    """Returns the time from the start of one named range to the end of another."""
    start = int(_range_named(request.start, device, request, -LATEST)["start"]) if request.start else -LATEST
    return Span(start, int(_range_named(request.end, device, request, start)["end"]) if request.end else LATEST)


def _range_named(wanted: str, device: Device, request: Request, after: int) -> Array:
    """Returns the first range of that name which ends after the time. NAME#2 is the second of all."""
    process, name, use = device.process, wanted, 0
    if wanted not in process.trace.names and (numbered := re.fullmatch(r"(.+)#([1-9]\d{0,8})", wanted)):
        name, use = numbered[1], int(numbered[2])
    is_visible = (process.ranges["type"] != Range.MODULE) | device.is_own_module
    is_named = process.ranges["name"] == process.trace.names.get(name, NONE)
    ranges = np.sort(process.ranges[is_visible & is_named], order="start")
    ranges = ranges[use - 1 : use] if use else ranges
    if not len(ranges := ranges[ranges["end"] > after]):
        ids = np.unique(process.ranges["name"][process.is_annotation | device.is_own_module]).tolist()
        known = sorted(process.names[id] for id in ids)
        hint = "" if name in known else did_you_mean(wanted, known) or f"; it has {listed(known, 4) or 'none'}"
        where = " after the start" if after > -LATEST else ""
        raise InputError(f"{request.source.name}: no range '{wanted}'{where}{hint}")
    return np.asarray(ranges[0])
