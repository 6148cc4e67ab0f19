"""Adds an NVTX or ROCTX range. Only its text shows whether it is a framework's op or the user's annotation."""

import re
from collections.abc import Hashable

from stalltree.readers.program.events import Range, Trace

# PyTorch's emit_nvtx numbers its ops. It gives an `op_id`, though never a `seq`, to the user's record_function too.
_OP_SUFFIX = re.compile(r", (op_id|seq|sizes) = ")


def add_marked_range(trace: Trace, start: int, end: int, text: str, thread: Hashable, domain: str = "") -> None:
    name, type = text, Range.ANNOTATION
    if suffix := _OP_SUFFIX.search(text):
        name, type = text[: suffix.start()], Range.OP
    if "::" in name:
        type = Range.OP
    elif suffix and suffix[1] != "seq":
        trace.doubtful_ops.add(name)
    if domain:
        trace.without_domain[f"{domain}:{name}"] = name
        name = f"{domain}:{name}"
    trace.add_range(start, end, name, thread, type)
