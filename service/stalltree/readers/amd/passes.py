"""Merges the dispatches that record the same launch in different passes.

A chip has few counter registers, so a profiler runs the program again for each group of counters. Runs that
collected different counters are therefore passes over the same launches. Runs that collected the same ones are other
processes, or the program run again, and their launches add up.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Sequence

from stalltree.figures import listed, shorten
from stalltree.readers.amd.dispatch import CYCLES, Dispatch
from stalltree.readers.context import ReadContext

Run = list[Dispatch]

_RUNS_TRIED = 100  # A file that has one id throughout would otherwise take quadratic time.


def launches_in(files: Iterable[Sequence[Dispatch]], context: ReadContext) -> list[Dispatch]:
    """Returns each launch once, with the counters of all passes."""
    passes: dict[frozenset[str], list[Dispatch]] = defaultdict(list)
    for dispatches in _without_copies(files):
        for run in _runs_in(dispatches):
            passes[collected_by(run)] += run
    launches: dict[str, list[Dispatch]] = defaultdict(list)
    uneven: dict[str, None] = {}
    for dispatches in passes.values():
        for name, own in _by_name(dispatches).items():
            if not _merge(launches[name], own):
                uneven[shorten(name, 40)] = None
    if uneven:
        context.note(
            "low_confidence",
            f"The passes did not run the same launches of {listed(list(uneven), 3)}, so some launches lack counters. "
            "They are counted as in the pass that has most.",
        )
    return sorted((launch for own in launches.values() for launch in own), key=_id_order)


def collected_by(dispatches: Iterable[Dispatch]) -> frozenset[str]:
    return frozenset().union(*{dispatch.collected for dispatch in dispatches})


def _without_copies(files: Iterable[Sequence[Dispatch]]) -> Iterator[list[Dispatch]]:
    """Leaves out a dispatch that was read before. A workload can hold its passes both apart and in one file."""
    seen: set[Hashable] = set()
    for dispatches in files:
        fresh = []
        for dispatch in dispatches:
            event = dispatch.id, dispatch.name, dispatch.agent, dispatch.start, dispatch.duration, dispatch.collected
            # A start of 0 is no timestamp, and without a timestamp a copy looks like another launch.
            if event not in seen or not (dispatch.start and dispatch.duration):
                seen.add(event)
                fresh.append(dispatch)
        yield fresh


def _runs_in(dispatches: Sequence[Dispatch]) -> Iterator[Run]:
    """Yields the runs in one file. In a run no id comes twice, although its counters can rotate over its launches."""
    by_process: dict[str, Run] = defaultdict(list)
    for dispatch in sorted(dispatches, key=lambda dispatch: dispatch.start or 0):
        by_process[dispatch.process].append(dispatch)
    for own in by_process.values():
        runs: list[dict[str, Dispatch]] = []
        for group in _groups_of_counters(own):
            if (run := next((run for run in runs[-_RUNS_TRIED:] if run.keys().isdisjoint(group)), None)) is None:
                runs.append(run := {})
            run |= group
        yield from (sorted(run.values(), key=_id_order) for run in runs)


def _groups_of_counters(dispatches: Iterable[Dispatch]) -> Iterable[dict[str, Dispatch]]:
    """Returns the dispatches that collected the same counters, by id. An id that comes again starts a new group."""
    groups: dict[Hashable, dict[str, Dispatch]] = defaultdict(dict)
    uses: Counter[Hashable] = Counter()
    for dispatch in dispatches:
        uses[dispatch.id, dispatch.collected] += 1
        groups[dispatch.collected, uses[dispatch.id, dispatch.collected]][dispatch.id] = dispatch
    return groups.values()


def _id_order(dispatch: Dispatch) -> tuple[int, str]:
    return len(dispatch.id), dispatch.id


def _by_name(dispatches: Iterable[Dispatch]) -> dict[str, list[Dispatch]]:
    by_name = defaultdict(list)
    for dispatch in dispatches:
        by_name[dispatch.name].append(dispatch)
    return by_name


def _merge(launches: list[Dispatch], later: Sequence[Dispatch]) -> bool:
    """Adds a later pass to one kernel's launches, and returns whether both passes had the same launches.

    Launches are matched by shape and order. Their ids can differ between passes, where several streams are in use.
    """
    have_sizes = all(any(dispatch.shape) for dispatch in (*launches, *later))
    waiting: dict[Hashable, deque[Dispatch]] = defaultdict(deque)
    for launch in launches:
        waiting[launch.shape if have_sizes else None].append(launch)
    unmatched = []
    for dispatch in later:
        if fitting := waiting[dispatch.shape if have_sizes else None]:
            _take_counters(fitting.popleft(), dispatch)
        else:
            unmatched.append(dispatch)
    passed_over = sum(map(len, waiting.values()))
    is_even = not launches or not (unmatched or passed_over)
    launches += unmatched[passed_over:]
    return is_even


def _take_counters(launch: Dispatch, later: Dispatch) -> None:
    # The duration comes from the pass that counts cycles, so that the two give the right clock.
    gives_cycles = CYCLES in later.counters and CYCLES not in launch.counters
    if later.duration is not None and (launch.duration is None or gives_cycles):
        launch.duration = later.duration
    launch.counters = later.counters | launch.counters
