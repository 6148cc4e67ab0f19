"""Sorts the events of XLA's profiler, which JAX and TensorFlow use, by the plane and the line that they lie on."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Mapping
from functools import lru_cache
from typing import Any, NoReturn

import numpy as np

from stalltree.readers.program.events import NONE, Range, Trace
from stalltree.readers.program.vocabulary import Vocabulary
from stalltree.readers.stream import InputStream

# TensorFlow's versions name a kernel's op in different stats.
_TENSORFLOW_OP_STATS = ("tf_op", "level 0", "annotation")
# The stats that are read. Others can be private.
STATS = frozenset(
    ("correlation_id", "hlo_op", "hlo_category", "long_name", "source", "step_num", "kernel_details", "memcpy_details")
).union(_TENSORFLOW_OP_STATS)

_DEVICE = re.compile(r"/device:(GPU|TPU):(\d+)(?: \(pid \d+\))?$")
_GRID = re.compile(r"grid:(\d{1,10}),(\d{1,10}),(\d{1,10})")
_BYTES = re.compile(r"size:(\d{1,18})")
_TENSORFLOW_OP = re.compile(r"[\w./-]+:([A-Z]\w*)")  # As in "model/dense_1/MatMul:MatMul".
_MEMORIES = re.compile(r"kind_src:(\w+) kind_dst:(\w+)")
_HOST_COPIES = ("MemcpyH2D", "MemcpyD2H")
_HOST_MEMORY = "S(5)"  # The memory space in a shape's layout.
_ENCLOSING = ("while", "call", "conditional")  # These ops enclose other ops of the same line.
_MEGACORE_FUSION = "megacore fusion"  # It may enclose ops too.


@lru_cache(maxsize=1024)
def device_of(plane: str) -> str:
    """Returns a name such as "TPU 0", or nothing for a plane that is not a device's."""
    return f"{match[1]} {match[2]}" if (match := _DEVICE.search(plane)) else ""


def is_foreign(plane: str) -> bool:
    """Tells whether a plane belongs to a device that is neither a GPU nor a TPU."""
    return "/device:" in plane and not device_of(plane)


def refuse_unknown_device(stream: InputStream) -> NoReturn:
    known = "Stalltree reads those of PyTorch on CUDA, ROCm and XPU, and of JAX and TensorFlow on GPUs and TPUs"
    stream.fail(f"the trace holds no device activity of a known kind. {known}", line=0)


def is_read(plane: str, line: str) -> bool:
    """Tells whether a line is read. A device's other lines are derived, and hold the same time again."""
    if device := device_of(plane):
        return line == "XLA Modules" or (line == "XLA Ops" if device.startswith("TPU") else line.startswith("Stream #"))
    return "/host:" in plane


class XlaEvents:
    def __init__(self, trace: Trace, vocabulary: Vocabulary) -> None:
        self._trace = trace
        self._line_of = lru_cache(1 << 16)(vocabulary.line_of)
        self._is_wrapper = lru_cache(1 << 16)(lambda name: bool(vocabulary.meaning("xla.wrappers", name)))
        self._is_collective = lru_cache(1 << 16)(vocabulary.speaks_of_collective)
        self._fusions: dict[str, list[tuple[int, int, str, str]]] = defaultdict(list)

    def finish(self) -> None:
        """Adds the megacore fusions that enclose no recorded op, and so are work themselves."""
        trace = self._trace
        for device, fusions in self._fusions.items():
            starts = np.sort(trace.work["start"][trace.work["device"] == trace.devices.get(device, NONE)]).tolist()
            for start, end, op, line in fusions:
                if bisect_left(starts, start) == bisect_left(starts, end):
                    trace.add_work(start, end, f"{op} [{_MEGACORE_FUSION}]", device, device, op=op, line=line)

    def add(
        self, plane: str, line: str, thread: Hashable, name: str, start: int, end: int, stats: Mapping[str, Any]
    ) -> None:
        """Adds an event of a line for which `is_read` holds."""
        trace, device = self._trace, device_of(plane)
        if line.startswith(("tf_gpu_private", "tf_Compute")):
            trace.framework = "TensorFlow"
        elif not trace.framework or name.startswith("PjitFunction"):
            trace.framework = "JAX"
        if not device:
            self._add_to_host((plane, thread), name, start, end, stats)
        elif line == "XLA Modules":
            trace.add_range(start, end, name.partition("(")[0], device, Range.MODULE)
        elif line == "XLA Ops":
            self._add_to_tpu(device, name, start, end, stats)
        else:
            self._add_to_gpu(device, line, name, start, end, stats)

    def _add_to_host(self, thread: Hashable, name: str, start: int, end: int, stats: Mapping[str, Any]) -> None:
        trace = self._trace
        if (link := _link(stats)) != NONE:
            trace.add_call(start, end, name, thread, link)
        elif "step_num" in stats:
            trace.add_range(start, end, f"step_num={stats['step_num']}", thread, Range.ANNOTATION)
        elif name.startswith("$"):
            # Python's frames come without their folders, so the user's cannot be told from the libraries'.
            trace.has_stacks = True
        elif not self._is_wrapper(name):
            trace.add_range(start, end, name, thread, Range.OP)

    def _add_to_tpu(self, device: str, name: str, start: int, end: int, stats: Mapping[str, Any]) -> None:
        op = name.partition(" = ")[0].removeprefix("%")
        category = str(stats.get("hlo_category") or op.partition(".")[0])
        if category in _ENCLOSING:
            return
        if category.startswith("async-") and self._is_collective(op):
            category = "async collective"
        elif category.endswith(("-start", "-done")) and _HOST_MEMORY in str(stats.get("long_name", name)):
            category = "host copy"
        self._trace.platform = "TPU"
        line = self._line_of(str(stats.get("source", "")))
        if category == _MEGACORE_FUSION:
            self._fusions[device].append((start, end, op, line))
        else:
            self._trace.add_work(start, end, f"{op} [{category}]", device, device, op=op, line=line)

    def _add_to_gpu(self, device: str, stream: str, name: str, start: int, end: int, stats: Mapping[str, Any]) -> None:
        sizes = _GRID.search(str(stats.get("kernel_details"))) or _BYTES.search(str(stats.get("memcpy_details")))
        op = str(stats.get("hlo_op") or _tensorflow_op(stats))
        if self._is_collective(op):
            self._trace.collective_ops.add(op)
        if name in _HOST_COPIES and (memories := _MEMORIES.search(str(stats.get("memcpy_details")))):
            name = f"{name} ({memories[1].title()} -> {memories[2].title()})"
        size = math.prod(map(int, sizes.groups())) if sizes else NONE
        op = "" if op.startswith("command_buffer") else op
        self._trace.add_work(start, end, name, device, stream, _link(stats), size=size, op=op)


def _tensorflow_op(stats: Mapping[str, Any]) -> str:
    matches = (_TENSORFLOW_OP.fullmatch(str(stats.get(stat, ""))) for stat in _TENSORFLOW_OP_STATS)
    return next((match[1] for match in matches if match), "")


def _link(stats: Mapping[str, Any]) -> int:
    text = str(stats.get("correlation_id", ""))
    return int(text) if text.isdecimal() and len(text) < 19 else NONE
