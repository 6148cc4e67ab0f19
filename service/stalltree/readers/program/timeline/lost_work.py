"""Finds where a device ran work that the profiler did not record.

Three things show lost work: a launch without a kernel, a graph's replay that lacks some of its kernels, and a sync that
goes on long after the last recorded work.
"""

import numpy as np

from stalltree.readers.program.events import LATEST, NONE, Array, Range
from stalltree.readers.program.timeline.device import SYNC_ROLES, Device
from stalltree.readers.program.timeline.intervals import Intervals, Span
from stalltree.readers.program.timeline.launches import Launches


class LostWork:
    def __init__(self, device: Device, launches: Launches, busy: Intervals, chosen: Span) -> None:
        """`chosen` holds the launches that the user asked to read."""
        self._device, self._busy, self._threshold = device, busy, device.process.threshold
        process = device.process
        syncs = process.calls[device.is_own_call & process.call_roles.among(*SYNC_ROLES)]
        self._syncs = syncs[np.argsort(syncs["start"], kind="stable")]
        self._last_call_end = process.calls["end"][device.is_own_call].max(initial=-LATEST)
        self._markers = process.ranges[process.range_roles.among("step")]
        self._launched_at, starts = device.launched_at[device.in_launch_order], device.starts[device.in_launch_order]
        # By index in launch order: the latest start of the earlier work, and the earliest start of the remaining work.
        self._started_before = np.append(-LATEST, np.maximum.accumulate(starts))
        self._started_after = np.append(np.minimum.accumulate(starts[::-1])[::-1], LATEST)

        empty = launches.without_work[chosen.holds(launches.without_work)]
        empty = empty[~self._has_unlinked_work(empty)]
        is_early = empty < launches.recorded.min(initial=LATEST)
        is_late = empty > launches.recorded.max(initial=-LATEST)
        # The times of the launches after the last recorded work's. They may still have been queued as the trace ended.
        self.trailing = empty[is_late]
        at_the_ends = (self._if_long(empty[is_early]), self._if_long(self.trailing))
        # The times of the launches whose kernels are lost, and of the graph replays that lost some kernels.
        self.launches = np.sort(np.concatenate((empty[~is_early & ~is_late], *at_the_ends)))
        self.replays = self._partial_replays()
        long_syncs, unexplained = self._unexplained_syncs(launches, chosen)
        # The times of all calls that show lost work, and the moments at which the lost work may have run.
        self.calls = np.concatenate((self.launches, self.replays, long_syncs))
        self.times = unexplained | self._idle_after(self.launches, self.replays)
        if self.times.length > self._threshold("notable") * device.window.length:
            self.times |= self._long_in_the_queue()

    def ended_by(self, launches: Array) -> Array:
        """Returns by when the work of these launches had ended: the next work's start, or the next sync's end.

        With neither, the work can have run for as long as the host was recorded.
        """
        next_work = self._started_after[np.searchsorted(self._launched_at, launches, "right")]
        next_sync = np.append(self._syncs["end"], LATEST)[np.searchsorted(self._syncs["start"], launches)]
        ends = np.minimum(next_work, next_sync)
        return np.asarray(np.maximum(np.where(ends == LATEST, self._last_call_end, ends), launches))

    def _idle_after(self, *launches: Array) -> Intervals:
        starts = np.concatenate(launches)
        return Intervals(starts, self.ended_by(starts)) - self._busy

    def _if_long(self, launches: Array) -> Array:
        """Returns the launches at one end of the trace, unless they are the few that a profiler misses there."""
        is_long = self._idle_after(launches).length > self._threshold("notable") * self._device.window.length
        return launches[self.ended_by(launches) > launches] if is_long else launches[:0]

    def _has_unlinked_work(self, launches: Array) -> Array:
        """Tells for each launch whether an unlinked kernel ran in its place, so that only the link is lost."""
        device = self._device
        unlinked = device.starts[~device.is_launched & ~device.is_copy]
        due = np.maximum(launches, self._started_before[np.searchsorted(self._launched_at, launches)])
        return np.asarray(np.searchsorted(unlinked, self.ended_by(launches)) > np.searchsorted(unlinked, due))

    def _partial_replays(self) -> Array:
        """Returns the launch times of replays that lack kernels of a fuller replay, and leave time for them."""
        device, most = self._device, self._threshold("most")
        rows = np.flatnonzero(device.is_in_graph)
        rows = rows[np.lexsort((device.call[rows], device.launched_at[rows]))]
        firsts = np.flatnonzero(np.diff(device.call[rows], prepend=NONE))
        counts, launched_at = np.diff(firsts, append=len(rows)), device.launched_at[rows[firsts]]
        ended = self.ended_by(launched_at)
        room = ended - launched_at - self._busy.between(launched_at, ended)
        suspects = np.flatnonzero((counts < counts.max(initial=0)) & (room > self._threshold("call.prompt")))
        if not len(suspects):
            return np.empty(0, np.int64)
        replays = np.split(device.work[rows], firsts[1:])
        kernels = [frozenset(replay[["name", "size"]].tolist()) for replay in replays]
        times = [int((replay["end"] - replay["start"]).sum()) for replay in replays]
        places = self._places_in_steps(launched_at)
        examples = {key: row for row, key in enumerate(zip(kernels, counts.tolist(), places, strict=True))}.values()

        def is_part_of(part: int, whole: int) -> bool:
            # A model that is cut into several graphs can end in a graph that is only a little shorter than the others.
            is_same_graph = places[part] == places[whole] != NONE or counts[part] <= most * counts[whole]
            has_room = room[part] > most * (times[whole] - times[part]) > 0
            return bool(is_same_graph and counts[part] < counts[whole] and has_room and kernels[part] <= kernels[whole])

        partial = [part for part in suspects.tolist() if any(is_part_of(part, each) for each in examples)]
        return np.asarray(launched_at[partial])

    def _places_in_steps(self, launches: Array) -> list[int]:
        """Returns each sorted launch's index within its marked step, or NONE before the first step."""
        starts = np.sort(self._markers["start"])
        steps = np.searchsorted(starts, launches, side="right")
        return list(np.where(steps > 0, np.arange(len(steps)) - np.searchsorted(steps, steps), NONE))

    def _long_in_the_queue(self) -> Intervals:
        """Returns the long gaps in which launched work did not start, presumably queued behind lost work."""
        device = self._device
        gaps = Intervals(np.minimum(device.returned_at, device.starts), device.starts) - self._busy
        is_long = gaps.ends - gaps.starts > self._threshold("gap.queued")
        return Intervals(gaps.starts[is_long], gaps.ends[is_long])

    def _unexplained_syncs(self, launches: Launches, chosen: Span) -> tuple[Array, Intervals]:
        """Returns the starts of the syncs that far outlast all devices' recorded work, and the excess time."""
        device, process, threshold = self._device, self._device.process, self._threshold
        syncs = self._syncs[chosen.holds(self._syncs["start"]) & (self._syncs["end"] > device.window.start)]
        finished = np.append(-LATEST, np.sort(process.trace.work["end"] - device.skew))
        ends = syncs["end"]
        starts = np.maximum(syncs["start"], finished[np.searchsorted(finished, ends, side="right") - 1])
        # The profiler flushes its buffers inside syncs, and work can go on after a sync of another stream.
        explained = Intervals.of(process.ranges[process.ranges["type"] == Range.OVERHEAD]) | self._busy
        lengths = ends - starts - explained.between(starts, ends)
        graphs = np.searchsorted(launches.graphs, syncs["start"])
        follows_graph = np.diff(graphs, prepend=0) > 0
        is_long = np.where(follows_graph, lengths > threshold("call.prompt"), lengths > threshold("call.long"))
        # A profiler syncs as it stops, after the last step, and that sync can be slow with nothing to wait for.
        is_long &= follows_graph | (ends <= self._markers["end"].max(initial=device.window.end))
        return syncs["start"][is_long], Intervals(starts[is_long], ends[is_long]) - explained
