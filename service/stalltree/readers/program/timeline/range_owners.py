"""Tells whose each range is: the user's, a library's, or that of another process on the same device."""

import numpy as np

from stalltree.readers.program.events import Array, Range, Trace
from stalltree.readers.program.vocabulary import Vocabulary


def settle_owners(trace: Trace, vocabulary: Vocabulary) -> None:
    """Retypes libraries' ranges and step-like ops by their names, and strips the NVTX domains from the names."""
    ranges = trace.ranges
    is_annotation = ranges["type"] == Range.ANNOTATION
    libraries = [name for name in trace.names_in(ranges[is_annotation]) if vocabulary.meaning("ranges.libraries", name)]
    ranges["type"][is_annotation & trace.has_name(ranges, libraries)] = Range.LIBRARY

    steps = [name for name in trace.doubtful_ops if vocabulary.meaning("steps.names", name) == "step"]
    ranges["type"][trace.has_name(ranges, steps)] = Range.ANNOTATION

    if trace.without_domain:
        renamed = [trace.names[trace.without_domain.get(name, name)] for name in list(trace.names)]
        ranges["name"] = np.array(renamed, np.int64)[ranges["name"]]


def without_other_loops(ranges: Array, trace: Trace, vocabulary: Vocabulary) -> Array:
    """Keeps the possible steps of one process: the busiest process that has any.

    Each process on a shared device has a loop of its own, and their markers together would cut every step into pieces.
    """
    roles = {name: vocabulary.meaning("ranges.roles", name) for name in trace.names_in(ranges)}
    is_marker = trace.has_name(ranges, [name for name, role in roles.items() if role in ("step", "step_function")])
    is_plain = trace.has_name(ranges, [name for name, role in roles.items() if not role])
    can_be_step = is_marker | (is_plain & (ranges["type"] == Range.ANNOTATION))
    for process in trace.sharers:
        threads = [number for lane, number in trace.lanes.items() if isinstance(lane, tuple) and lane[0] == process]
        if (is_own := can_be_step & np.isin(ranges["thread"], threads)).any():
            return np.asarray(ranges[is_own | ~can_be_step])
    return ranges
