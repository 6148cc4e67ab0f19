"""Finds collective kernels whose names are in no table, by their trace arguments and by the op that launches them."""

from collections.abc import Mapping

import numpy as np

from stalltree.kernel_names import stem
from stalltree.readers.program.events import NONE, Array, Range, Trace
from stalltree.readers.program.timeline.intervals import enclosing
from stalltree.readers.program.vocabulary import Vocabulary

# A collective's name can put it in one of these classes, by a word such as "reduce" or "gather".
_DOUBTFUL_CLASSES = ("other", "reduction", "indexing")


def unlisted_collectives(
    work: Array,
    classes: Mapping[int, str],
    is_direct: Array,
    launches: Array,
    ranges: Array,
    trace: Trace,
    vocabulary: Vocabulary,
) -> list[int]:
    """Returns the kernels' name ids. Every launch of such a name is a collective, also a launch in a graph.

    `classes` gives the class of each name id. `is_direct` marks the work that has its own launch, outside any graph,
    and `launches` holds the launching call of that work.
    """
    names = list(trace.names)
    doubtful = [
        name
        for name, work_class in classes.items()
        if work_class in _DOUBTFUL_CLASSES and not vocabulary.meaning("collectives.helpers", stem(names[name]))
    ]
    if not doubtful:
        return []
    is_candidate, op_calls = np.isin(work["name"], doubtful), np.full(len(work), NONE)
    op_calls[is_direct] = _collective_calls(launches, ranges, names, vocabulary)
    # Where a call of the op launches a listed collective, the call's other kernels only prepare or finish the data.
    is_listed = np.isin(work["name"], [name for name, work_class in classes.items() if work_class == "communication"])
    is_candidate &= (op_calls == NONE) | ~np.isin(op_calls, op_calls[is_listed])

    is_declared = np.isin(work["op"], [trace.names.get(op, NONE - 1) for op in trace.collective_ops])
    declared, inside, launched = (
        np.bincount(work["name"][chosen], minlength=len(names))
        for chosen in (is_candidate & is_declared, is_candidate & (op_calls != NONE), is_direct)
    )
    share = vocabulary.thresholds["collectives.launched_inside"]
    return [name for name in doubtful if declared[name] or inside[name] > share * launched[name]]


def _collective_calls(launches: Array, ranges: Array, names: list[str], vocabulary: Vocabulary) -> Array:
    """Returns the row of the collective op round each launch. A launch by a local op inside it gets NONE."""
    ops = set(np.unique(ranges["name"][ranges["type"] == Range.OP]).tolist())
    collective, local = [], []
    for name in np.unique(ranges["name"]).tolist():
        meaning = vocabulary.meaning("collectives.ops", names[name])
        if meaning == "local":
            local.append(name)
        elif meaning or (name in ops and "::" in names[name] and vocabulary.speaks_of_collective(names[name])):
            collective.append(name)
    rows = np.full(len(launches), NONE)
    if collective:
        outer, inner = (ranges[np.isin(ranges["name"], own)] for own in (collective, collective + local))
        middles, threads = (launches["start"] + launches["end"]) // 2, launches["thread"]
        rows = enclosing(outer, middles, threads, outermost=True)
        inside = np.flatnonzero(rows != NONE)
        innermost = inner["name"][enclosing(inner, middles[inside], threads[inside])]
        rows[inside[np.isin(innermost, local)]] = NONE
    return rows
