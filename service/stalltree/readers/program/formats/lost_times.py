"""Drops the events whose start the profiler lost, and wrote as 0."""

import numpy as np

from stalltree.readers.program.events import LATEST, Array, Events, Trace, is_linked

# Where every other event is further from 0 than this, the trace's clock does not start with the recording.
_FAR_NS = 10 * 10**9
_SKEW_NS = 10**6  # The clocks of a host and its device disagree by less.


def without_lost_times(trace: Trace, zero: int = 0) -> Trace:
    """Returns the trace with lost events counted as dropped. `zero` is what a time of 0 in the file has become.

    Some clocks do start with the first event, so a start at 0 counts as lost only if other events contradict it.
    """
    events = trace.events
    is_lost = [table["start"] == zero for table in events]
    if not any(each.any() for each in is_lost):
        return trace
    others = np.concatenate([table["start"][~each] for table, each in zip(events, is_lost, strict=True)])
    if not len(others) or np.abs(others - zero).min() < _FAR_NS:
        is_lost[0] &= _cannot_start_at(zero, events)
        is_lost[1:] = [each & False for each in is_lost[1:]]
    kept = trace.without_events()
    kept.take(trace, Events(*(table[~each] for table, each in zip(events, is_lost, strict=True))))
    kept.dropped = trace.dropped + sum(int(each.sum()) for each in is_lost)
    return kept


def _cannot_start_at(zero: int, events: Events) -> Array:
    """Tells which work also ends at 0, is launched long after 0, or would enclose other work of its own stream."""
    work, calls = events.work, events.calls
    is_launched_later = is_linked(work, calls) & ~is_linked(work, calls[calls["start"] <= zero + _SKEW_NS])
    lanes = work["device"] * (work["stream"].max(initial=0) + 1) + work["stream"]
    is_later = (work["start"] > zero) & (work["end"] > work["start"])
    first_ends = np.full(lanes.max(initial=0) + 1, LATEST)
    np.minimum.at(first_ends, lanes[is_later], work["end"][is_later])
    encloses = first_ends[lanes] < work["end"]
    return np.asarray((work["end"] == zero) | is_launched_later | encloses)
