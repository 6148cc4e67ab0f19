"""Splits a trace by process, where the file does not say which process launched each kernel.

A kernel has only its launch's correlation id, and every process counts its own ids from the start.
"""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np

from stalltree.readers.program.events import NONE, Array, Events, Numbering, Range, Trace
from stalltree.readers.program.vocabulary import Vocabulary


class Stream(NamedTuple):
    """The lane of a kernel or copy in such a file. The lane of a host event is (process, thread)."""

    track: Hashable  # If every process can have a track of its own, all of a track's work belongs to one process.
    number: Hashable
    kind: str = "stream"  # Keeps this tuple from being equal to a thread's lane.


def by_process(
    trace: Trace,
    vocabulary: Vocabulary,
    owner_of: Callable[[Hashable], Hashable] = lambda process: process,
    launchers: Array | None = None,
) -> dict[Hashable, Trace]:
    """Returns a trace for each process that calls the device's API, or the trace itself if only one does.

    `owner_of` turns a thread's process or a stream's track into the process that it is known to be part of.
    `launchers` holds the lane of each work's launching thread, where the file has it, and else NONE.
    """
    processes = Numbering[Hashable]()
    owners = np.array([processes[owner_of(lane[0] if isinstance(lane, tuple) else lane)] for lane in trace.lanes], int)
    work, calls, ranges, frames = trace.events
    callers = np.unique(owners[calls["thread"]])
    keys = list(processes)
    if len(callers) < 2 or not len(work):
        return {keys[callers[0]] if len(callers) else None: trace}
    tracks = owners[work["stream"]]
    workers = tracks if launchers is None else np.where(launchers == NONE, tracks, owners[launchers])
    is_open = ~np.isin(workers, callers)
    if is_open.any():
        launching = [name for name in trace.names_in(calls) if vocabulary.meaning("calls.launching", name)]
        launches = calls[trace.has_name(calls, launching) & (calls["link"] != NONE)]
        launches = launches[~np.isin(owners[launches["thread"]], workers[~is_open])]
        guesses = _in_file_order(work["link"][is_open], launches["link"], owners[launches["thread"]])
        workers[is_open] = _by_track(guesses, tracks[is_open])
    # The profiler's own work can lie on a track that names no process.
    is_common = (ranges["type"] == Range.OVERHEAD) & ~np.isin(owners[ranges["thread"]], callers)
    parts = {}
    for process in np.union1d(callers, workers).tolist():
        own_calls, own_ranges, own_frames = (owners[table["thread"]] == process for table in (calls, ranges, frames))
        parts[keys[process]] = part = trace.without_events()
        part.take(
            trace,
            Events(work[workers == process], calls[own_calls], ranges[own_ranges | is_common], frames[own_frames]),
        )
        part.dropped = trace.dropped if len(parts) == 1 else 0
    return parts


def _in_file_order(links: Array, launch_links: Array, launch_processes: Array) -> Array:
    """Returns each kernel's process, or NONE. The nth kernel with a correlation id goes to the nth launch with it.

    That is exact for concatenated files. Where the kernels of a graph share one id, the launches with that id each
    get an equal part of the kernels.
    """
    launch_order, order = np.argsort(launch_links, kind="stable"), np.argsort(links, kind="stable")
    first_launch, launches = _runs(launch_links[launch_order], links[order])
    first_work, works = _runs(links[order], links[order])
    chosen = first_launch + (np.arange(len(links)) - first_work) * launches // works
    processes = np.full(len(links), NONE)
    processes[order[launches > 0]] = launch_processes[launch_order[chosen[launches > 0]]]
    return processes


def _runs(ordered: Array, values: Array) -> tuple[Array, Array]:
    """Returns where each value's run starts in the sorted array, and its length."""
    first = np.searchsorted(ordered, values)
    return first, np.searchsorted(ordered, values, side="right") - first


def _by_track(guesses: Array, tracks: Array) -> Array:
    """Returns each kernel's process, by the majority of the guesses on the kernel's track.

    If the processes must share tracks, a kernel keeps its own guess where it has one.
    A track without any launch stands for a process of its own.
    """
    votes = Counter(zip(tracks[guesses != NONE].tolist(), guesses[guesses != NONE].tolist(), strict=True))
    ranked = [pair for pair, _ in votes.most_common()]
    owners: dict[int, int] = {}
    for track, process in ranked:
        if track not in owners and process not in owners.values():
            owners[track] = process
    has_own_tracks = len(owners) == len({process for _, process in ranked})
    usual_owners = dict(reversed(ranked)) | (owners if has_own_tracks else {})
    distinct, places = np.unique(tracks, return_inverse=True)
    usual = np.array([usual_owners.get(track, track) for track in distinct.tolist()])[places]
    return usual if has_own_tracks else np.where(guesses == NONE, usual, guesses)
