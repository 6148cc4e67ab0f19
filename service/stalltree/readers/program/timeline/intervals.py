"""Sets of moments, in whole nanoseconds, so that their lengths add up exactly."""

from typing import NamedTuple

import numpy as np

from stalltree.readers.program.events import LATEST, NONE, Array


class Span(NamedTuple):
    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start

    def holds(self, times: Array) -> Array:
        return (self.start <= times) & (times < self.end)


class Intervals:
    """The union of some spans, kept as sorted, disjoint spans."""

    def __init__(self, starts: Array, ends: Array) -> None:
        order = starts.argsort(kind="stable")
        starts, reached = starts[order], np.maximum.accumulate(ends[order])
        is_break = np.ones(len(starts) + 1, bool)  # Before each span, and after the last.
        is_break[1:-1] = starts[1:] > reached[:-1]
        self.starts, self.ends = starts[is_break[:-1]], reached[is_break[1:]]
        self._totals = np.concatenate(([0], (self.ends - self.starts).cumsum()))

    @classmethod
    def of(cls, *tables: Array) -> "Intervals":
        """Returns the union of the events in these tables."""
        return cls(*(np.concatenate([table[column] for table in tables]) for column in ("start", "end")))

    def __or__(self, other: "Intervals") -> "Intervals":
        if not len(other.starts):
            return self
        return Intervals(np.concatenate((self.starts, other.starts)), np.concatenate((self.ends, other.ends)))

    def __sub__(self, other: "Intervals") -> "Intervals":
        if not len(self.starts):
            return self
        moments = np.unique(np.concatenate((self.starts, self.ends, other.starts, other.ends)))
        is_kept = self.holds(moments[:-1]) & ~other.holds(moments[:-1])
        return Intervals(moments[:-1][is_kept], moments[1:][is_kept])

    def __and__(self, other: "Intervals") -> "Intervals":
        return self - (self - other)

    @property
    def length(self) -> int:
        return int(self._totals[-1])

    def holds(self, times: Array) -> Array:
        return np.asarray(np.searchsorted(self.starts, times, "right") > np.searchsorted(self.ends, times, "right"))

    def before(self, times: Array) -> Array:
        """Returns how much of the set lies before each time."""
        if not len(self.starts):
            return np.zeros(len(times), np.int64)
        begun = self.starts.searchsorted(times, "right")
        unfinished = np.maximum(self.ends[begun - 1] - times, 0) * (begun > 0)
        return np.asarray(self._totals[begun] - unfinished)

    def between(self, starts: Array, ends: Array) -> Array:
        return np.asarray(self.before(ends) - self.before(starts))

    def within(self, span: Span) -> int:
        before_start, before_end = self.before(np.array(span)).tolist()
        return int(before_end - before_start)

    def first_from(self, times: Array) -> Array:
        """Returns the first moment of the set at or after each time."""
        later = np.append(self.starts, LATEST)[np.searchsorted(self.ends, times, side="right")]
        return np.asarray(np.maximum(times, later))


def any_between(moments: Array, starts: Array, ends: Array) -> Array:
    """Tells for each span whether one of these sorted moments lies in it, or on one of its bounds."""
    return np.asarray(np.searchsorted(moments, ends, side="right") > np.searchsorted(moments, starts))


def enclosing(ranges: Array, times: Array, threads: Array, *, outermost: bool = False) -> Array:
    """Returns the row of the shortest range round each time on its thread (the longest if `outermost`), or NONE."""
    rows = np.full(len(times), NONE)
    for thread in np.unique(threads) if len(ranges) else ():
        queries = np.flatnonzero(threads == thread)
        queries = queries[np.argsort(times[queries])]
        own, moments = np.flatnonzero(ranges["thread"] == thread), times[queries]
        first = np.searchsorted(moments, ranges["start"][own])
        last = np.searchsorted(moments, ranges["end"][own], side="right")
        holds_any = first < last
        own, first, last = own[holds_any], first[holds_any], last[holds_any]
        lengths = ranges["end"][own] - ranges["start"][own]
        order = np.argsort(lengths if outermost else -lengths, kind="stable")
        # Each range writes over those before it. Unlike a stack, this copes with ranges that overlap.
        found = np.full(len(queries), NONE)
        for low, high, row in zip(first[order].data, last[order].data, own[order].data, strict=True):
            found[low:high] = row
        rows[queries] = found
    return rows


def names_of(ranges: Array, rows: Array) -> Array:
    """Returns the name of the range in each row, and NONE for NONE."""
    return np.where(rows == NONE, NONE, ranges["name"][rows]) if len(ranges) else np.full(len(rows), NONE)
