"""Tells whose each range is: the user's, a library's, or that of another process on the same device."""

import numpy as np

from stalltree.readers.program.events import Array, Range, Trace
from stalltree.readers.program.vocabulary import Vocabulary


def settle_owners(trace: Trace, vocabulary: Vocabulary) -> None:
    """Retypes libraries' ranges and step-like ops by their names, and strips the NVTX domains from the names."""
    ranges, names = trace.ranges, list(trace.names)
    is_annotation = ranges["type"] == Range.ANNOTATION
    named = np.unique(ranges["name"][is_annotation]).tolist()
    libraries = [name for name in named if vocabulary.meaning("ranges.libraries", names[name])]
    ranges["type"][is_annotation & np.isin(ranges["name"], libraries)] = Range.LIBRARY

    steps = [name for name in trace.doubtful_ops if _is_called_step(name, vocabulary) and name in trace.names]
    ranges["type"][np.isin(ranges["name"], [trace.names[name] for name in steps])] = Range.ANNOTATION

    if trace.without_domain:
        renamed = [trace.names[trace.without_domain.get(name, name)] for name in names]
        ranges["name"] = np.array(renamed, np.int64)[ranges["name"]]


def without_other_loops(ranges: Array, trace: Trace, vocabulary: Vocabulary) -> Array:
    """Keeps the possible steps of one process: the busiest process that has any.

    Each process on a shared device has a loop of its own, and their markers together would cut every step into pieces.
    """
    names = list(trace.names)
    roles = {name: vocabulary.meaning("ranges.roles", names[name]) for name in np.unique(ranges["name"]).tolist()}
    is_marker = np.isin(ranges["name"], [name for name, role in roles.items() if role in ("step", "step_function")])
    is_plain = np.isin(ranges["name"], [name for name, role in roles.items() if not role])
    can_be_step = is_marker | (is_plain & (ranges["type"] == Range.ANNOTATION))
    for process in trace.sharers:
        threads = [number for lane, number in trace.lanes.items() if isinstance(lane, tuple) and lane[0] == process]
        if (is_own := can_be_step & np.isin(ranges["thread"], threads)).any():
            return np.asarray(ranges[is_own | ~can_be_step])
    return ranges


def _is_called_step(name: str, vocabulary: Vocabulary) -> bool:
    return vocabulary.meaning("steps.names", name) == "step"
