"""Puts one device's work beside the calls that launched it, on one clock."""

from collections.abc import Callable, Sequence

import numpy as np

from stalltree.readers.program.events import LATEST, NONE, Array, Range, Trace
from stalltree.readers.program.timeline.collectives import unlisted_collectives
from stalltree.readers.program.timeline.intervals import Intervals, Span
from stalltree.readers.program.timeline.range_owners import settle_owners, without_other_loops
from stalltree.readers.program.vocabulary import Vocabulary

COPIES = ("to_device", "to_host", "copy")
SYNC_ROLES = ("device_sync", "stream_sync", "sync")


class Categories:
    """The category of each event in a table, such as "sync" for a call. Each distinct name is looked up once."""

    def __init__(self, name_column: Array, names: list[str], category_of: Callable[[str], str]) -> None:
        self._column, self._size = name_column, len(names)
        self.by_name = {id: category_of(names[id]) for id in np.flatnonzero(np.bincount(name_column)).tolist()}

    def among(self, *categories: str) -> Array:
        chosen = np.zeros(self._size, bool)
        chosen[[id for id, category in self.by_name.items() if category in categories]] = True
        return chosen[self._column]


class Process:
    """What the devices of one trace share: the host's calls and ranges, and what their names mean."""

    def __init__(self, trace: Trace, vocabulary: Vocabulary, without_threads: Sequence[int] = ()) -> None:
        settle_owners(trace, vocabulary)
        self.trace, self.vocabulary, self.names = trace, vocabulary, list(trace.names)
        self.calls, self.ranges, self.frames = trace.calls, trace.ranges, trace.frames
        if without_threads:
            self.calls, self.ranges = (
                each[~np.isin(each["thread"], without_threads)] for each in (self.calls, self.ranges)
            )
        if trace.sharers:
            self.ranges = without_other_loops(self.ranges, trace, vocabulary)
        self.call_roles = self.categories(self.calls, "calls.roles")
        self.range_roles = self.categories(self.ranges, "ranges.roles")
        # Some profilers record the user's ranges as ops. A range with a role is known not to be an op.
        has_role = ~self.range_roles.among("")
        self.is_annotation = (self.ranges["type"] == Range.ANNOTATION) | (has_role & (self.ranges["type"] == Range.OP))
        self.ops = self.ranges[(self.ranges["type"] == Range.OP) & ~has_role]
        self.host_collectives = self.ranges[self.range_roles.among("collective")]
        # The op that starts such a collective makes its first copy, before the collective's own range begins.
        ops = self.ops if len(self.host_collectives) else self.ops[:0]
        starters = ops[self.categories(ops, "collectives.starters").among("starter")]
        self.in_host_collectives = Intervals.of(self.host_collectives, starters)

    def categories(self, table: Array, lookup: str) -> Categories:
        return Categories(table["name"], self.names, lambda name: self.vocabulary.meaning(lookup, name))

    def name(self, id: int) -> str:
        return "" if id == NONE else self.names[id]

    def threshold(self, name: str) -> float:
        return self.vocabulary.thresholds[name]


class Device:
    """A device's kernels and copies, its "work", by start time. Each array has an entry for each kernel or copy."""

    def __init__(self, process: Process, rows: Array) -> None:
        """`rows` selects this device's work from the trace's."""
        work = process.trace.work
        self.process = process
        self.rows = rows[np.lexsort([work[column][rows] for column in ("name", "end", "start")])]
        self.work = work[self.rows]
        self.call = launching_calls(self.work, process)
        self.is_launched = self.call != NONE
        self.classes = Categories(self.work["name"], process.names, process.vocabulary.class_of)
        self.is_in_graph = self.launched_by("graph")
        calls = process.calls[self.call[is_direct := self.is_launched & ~self.is_in_graph]]
        for name in unlisted_collectives(
            self.work, self.classes.by_name, is_direct, calls, process.ranges, process.trace, process.vocabulary
        ):
            self.classes.by_name[name] = "communication"
        self.is_communication, self.is_copy = self.classes.among("communication"), self.classes.among(*COPIES)
        self.is_host_copy = self.classes.among("to_device", "to_host")
        self.is_compute = ~self.is_communication & ~self.is_copy
        self.skew = self._skew()
        self.work["start"] -= self.skew
        self.work["end"] -= self.skew
        self.starts, self.ends = self.work["start"].copy(), self.work["end"].copy()
        self.memories = process.categories(self.work, "copies.memories")
        self.is_managed = self.is_copy & self.memories.among("managed")
        self.is_short = self.ends - self.starts < process.threshold("copy.short")
        self.window = Span(int(self.starts[0]), int(self.ends.max()))
        # When the launching call began and returned. Work without a recorded launch has only its own start.
        self.launched_at = np.minimum(self._of_call("start", self.starts), self.starts)
        self.returned_at = self._of_call("end", self.starts)
        # Work that runs ahead of all launched work was queued before the first recorded launch.
        self.is_left_over = ~np.logical_or.accumulate(self.is_launched) & self.is_launched.any()
        first_launch = self.launched_at[self.is_launched].min(initial=LATEST)
        self.launched_at[self.is_left_over] = np.minimum(self.launched_at[self.is_left_over], first_launch - 1)
        # The rows of the work that has a launch, in launch order.
        launched = np.flatnonzero(self.is_launched)
        self.in_launch_order = launched[np.argsort(self.launched_at[launched], kind="stable")]
        self.threads = self._of_call("thread", np.full(len(rows), NONE))
        # The copies that take a collective's tensors to the host and back.
        self.is_collective_copy = self.is_host_copy & process.in_host_collectives.holds(self.launched_at)
        # A transfer moves data to or from the host. Reading a few values back is a sync instead.
        is_reading = self.classes.among("to_host") & self.is_short & ~self.is_managed
        self.is_transfer = self.is_host_copy & ~is_reading & ~self.is_collective_copy
        # For each call: whether its thread launches work here. Other threads cannot delay this device.
        self.is_own_call = np.isin(process.calls["thread"], self.threads)

    def _of_call(self, column: str, otherwise: Array) -> Array:
        """Returns a column of the launching calls, with the given values for work that has none."""
        values = otherwise.copy()
        values[self.is_launched] = self.process.calls[column][self.call[self.is_launched]]
        return values

    @property
    def is_own_module(self) -> Array:
        """Tells for each range whether it is a run of a compiled program on this device."""
        trace, ranges = self.process.trace, self.process.ranges
        lane = trace.lanes.get(list(trace.devices)[self.work["device"][0]], NONE)
        return np.asarray((ranges["type"] == Range.MODULE) & (ranges["thread"] == lane))

    def launched_by(self, *roles: str) -> Array:
        return np.asarray(np.append(self.process.call_roles.among(*roles), False)[self.call])

    def _skew(self) -> int:
        """Returns how far the device's clock is ahead of the host's, as far as cause and effect prove it.

        Work cannot start before its launch, nor end after a sync that waited for it. Quantiles stand in for the
        least and the greatest difference, so that a few mismatched calls prove nothing.
        """
        calls, launches = self.process.calls, self.call[self.is_launched]
        if not len(launches):
            return 0
        starts, ends, streams = (self.work[column][self.is_launched] for column in ("start", "end", "stream"))
        at_most = int(np.quantile(starts - calls["start"][launches], 0.01, method="lower"))
        roles = ("device_sync", "stream_sync") if np.ptp(streams) == 0 else ("device_sync",)
        syncs = calls[self.process.call_roles.among(*roles) & np.isin(calls["thread"], calls["thread"][launches])]
        order = np.argsort(returned := calls["end"][launches])
        before = np.searchsorted(returned[order], syncs["start"], side="right")
        late = (np.maximum.accumulate(ends[order])[before - 1] - syncs["end"])[before > 0]
        # With several devices or processes, a call waits for the work of just one of them.
        trace = self.process.trace
        is_proven = len(trace.devices) == 1 and not trace.sharers and len(late) and np.median(late) > 0
        return min(int(np.quantile(late, 0.99, method="higher")) if is_proven else 0, at_most)


def launching_calls(work: Array, process: Process) -> Array:
    """Returns the row of each work's call, by correlation id. If an id is reused, the last earlier call counts."""
    calls = process.calls
    if not len(calls):
        return np.full(len(work), NONE)
    links, times = np.concatenate((calls["link"], work["link"])), np.concatenate((calls["start"], work["end"]))
    order = np.lexsort((times, links))
    is_call = order < len(calls)
    sorted_calls = order[is_call]
    calls_before = np.empty(len(work), np.int64)
    calls_before[order[~is_call] - len(calls)] = np.cumsum(is_call)[~is_call]
    found = np.full(len(work), NONE)
    # A later call counts only where the clocks disagree, so a matching earlier call overwrites it.
    for place in (calls_before, calls_before - 1):
        candidate = sorted_calls[np.clip(place, 0, len(calls) - 1)]
        fits = (calls["link"][candidate] == work["link"]) & (work["link"] != NONE)
        found[fits] = candidate[fits]
    if process.trace.links_nest:
        can_launch = process.categories(calls, "calls.launching").among("launch")[candidate]
        is_inside = (found == NONE) & (calls_before > 0) & (work["link"] != NONE) & can_launch
        found[is_inside] = candidate[is_inside]
    return found
