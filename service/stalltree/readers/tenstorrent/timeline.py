"""Puts the ops of a window on one line of time: each once, however many devices ran it, with the gap before it."""

import statistics
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from stalltree.figures import figure, listed, plural
from stalltree.readers.context import ReadContext
from stalltree.readers.tenstorrent import columns
from stalltree.readers.tenstorrent.devices import rows_by_op
from stalltree.readers.tenstorrent.sheet import Row, Sheet


@dataclass(slots=True)
class Op:
    rows: list[Row]  # One for each device.
    slowest: Row
    duration: float | None  # That of the slowest device, or for a collective the mean.
    gap: float = 0.0  # The time before it in which neither a host op nor another op of the timeline ran.

    @property
    def name(self) -> str:
        return self.slowest.name

    @property
    def times(self) -> list[float]:
        return [row.duration for row in self.rows if row.duration]


class Timeline:
    """Holds the device ops and the host ops of a window. With `merged`, each row is a whole op already."""

    def __init__(self, sheet: Sheet, window: list[Row], merged: bool, is_collective: Callable[[str], bool]) -> None:
        self._sheet, self._merged = sheet, merged
        self._rows = [row for row in window if row.on_device]
        self.devices = None if merged else len({row.device for row in self._rows})
        self.host_ops = Counter(row.name for row in window if row.on_host)
        self.host_ns = 0.0
        self._host_before = self._time_host_ops(window)
        self._by_op = [[row] for row in self._rows] if merged else rows_by_op(sheet, self._rows)
        sound = ([row for row in rows if not row.is_corrupt] for rows in self._by_op)
        self.ops = [_op(rows, is_collective(rows[0].name)) for rows in sound if rows]
        self._place_gaps()

    def note_losses(self, context: ReadContext) -> None:
        """Notes the time that the ops lack, and where their sum can be more than passed."""
        if dropped := len(self._by_op) - len(self.ops):
            context.note_loss(
                "implausible", f"Dropped {plural(dropped, 'op')} with corrupt timings, and the gaps after them."
            )
        if partial := sum(0 < sum(bool(row.duration) for row in rows) < len(rows) for rows in self._by_op):
            context.note_loss("untimed", f"For {plural(partial, 'op')}, only some of the devices have a usable time.")
        untimed = [op.name for op in self.ops if not op.duration]
        if untimed and len(untimed) < len(self.ops):
            names = listed(list(dict.fromkeys(untimed)), 4)
            context.note_loss("untimed", f"No device time is recorded for {plural(len(untimed), 'op')}: {names}.")
        if negative := [gap for rows in self._by_op if (gap := min(row.gap or 0.0 for row in rows)) < 0]:
            count, total = plural(len(negative), "negative gap"), figure(sum(negative), "ns")
            context.note(
                "implausible",
                f"The file has {count} between ops, of {total} in all. "
                "Each is counted as no gap, and the kernel times are kept. If those ops overlapped, the run is shorter "
                "by as much; otherwise the profiler gave its timestamps to the wrong ops.",
            )
        if self._has_sub_devices():
            context.note(
                "low_confidence", "Ops ran on several sub-devices and may overlap, so their sum can pass the wall time."
            )
        if self._has_submeshes():
            context.note(
                "low_confidence", "No device ran every op. Ops may overlap, so their sum can pass the wall time."
            )

    @property
    def may_overlap(self) -> bool:
        return self._has_sub_devices() or self._has_submeshes()

    def _has_sub_devices(self) -> bool:
        return len({self._sheet.text(op.slowest, columns.SUB_DEVICE) for op in self.ops} - {""}) > 1

    def _has_submeshes(self) -> bool:
        ops_by_device = Counter(row.device for row in self._rows)
        return not self._merged and len(self._by_op) > max(ops_by_device.values(), default=0)

    def _time_host_ops(self, window: list[Row]) -> dict[Row, float]:
        """Sums up the host ops, and returns for each device row the time of those directly before it."""
        before, since = {}, 0.0
        for row in window:
            if row.on_host:
                spent = max(0.0, self._sheet.number(row, columns.HOST_DURATION) or 0.0)
                since += spent
                self.host_ns += spent
            elif since:
                before[row], since = since, 0.0
        return before

    def _place_gaps(self) -> None:
        """Takes from a device's gap, which reaches back to its own last op, what the host and others did since."""
        measured = self._rows_with_a_gap()
        now = 0.0
        idle_since: dict[float | None, float] = {}
        for op in self.ops:
            now += sum(self._host_before.get(row, 0.0) for row in op.rows)
            if rows := [row for row in op.rows if row in measured]:
                row = max(rows, key=lambda row: row.duration or 0.0)
                counted = now - idle_since.get(self._device(row), now)
                op.gap = max(0.0, (row.gap or 0.0) - counted)
            start = now + op.gap
            now = start + (op.duration or 0.0)
            for row in op.rows:
                idle_since[self._device(row)] = min(now, start + (row.duration or 0.0))

    def _rows_with_a_gap(self) -> set[Row]:
        """Returns the rows that follow an op of their device whose end is known."""
        rows = set()
        has_ended: dict[float | None, bool] = {}
        for row in self._rows:
            if has_ended.get(self._device(row)):
                rows.add(row)
            has_ended[self._device(row)] = row.duration is not None
        return rows

    def _device(self, row: Row) -> float | None:
        return None if self._merged else row.device


def _op(rows: list[Row], is_collective: bool) -> Op:
    slowest = max(rows, key=lambda row: row.duration or 0.0)
    op = Op(rows, slowest, slowest.duration)
    if is_collective and op.times:
        op.duration = statistics.fmean(op.times)
    return op
