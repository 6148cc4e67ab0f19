"""Merges the repeated launches of one kernel or op into one subject."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from stalltree.ids import UniqueIds
from stalltree.v1 import Subject

T = TypeVar("T")

MOST_REPEATS = 2**31
# Launches do different work if their times differ by more than both of these. Cold caches and clocks explain less.
_UNLIKE_FACTOR, _UNLIKE_NS = 3, 10_000


class Repeat(NamedTuple, Generic[T]):
    id: str
    key: Hashable  # Equal for the repeats of one kernel or op.
    duration_ns: float | None
    detail: T
    times: int = 1  # More than 1 where the input has already merged several launches.


class Group(list[Repeat[T]]):
    """Holds the repeats of one kernel or op."""

    @property
    def times(self) -> int:
        return sum(repeat.times for repeat in self)

    @property
    def total_ns(self) -> float:
        return sum((repeat.duration_ns or 0.0) * repeat.times for repeat in self)

    @property
    def deviation_ns(self) -> float:
        """Returns the standard deviation of the times of two or more repeats."""
        mean = self.total_ns / self.times
        distances = (((repeat.duration_ns or 0.0) - mean) * math.sqrt(repeat.times) for repeat in self)
        return math.hypot(*distances) / math.sqrt(self.times - 1)


def groups_of(repeats: Iterable[Repeat[T]]) -> list[Group[T]]:
    """Returns the groups in the order in which they first occur."""
    groups: dict[Hashable, Group[T]] = defaultdict(Group)
    for repeat in repeats:
        groups[repeat.key].append(repeat)
    return list(groups.values())


def apart_by_time(repeats: Sequence[Repeat[T]]) -> list[Repeat[T]]:
    """Returns the repeats in order, with separate keys for repeats whose times show that they do different work.

    One repeat's counters stand for its whole group, so a long launch must not hide among short ones.
    """
    keys: dict[int, Hashable] = {}
    for group in groups_of(repeats):
        # The repeats without a time keep their key, and so stay with the first part.
        parts = _alike_in_time([repeat for repeat in group if repeat.duration_ns and repeat.duration_ns > 0])
        for number, part in enumerate(parts):
            keys |= {id(repeat): (repeat.key, number) for repeat in part if number}
    return [repeat._replace(key=keys[id(repeat)]) if id(repeat) in keys else repeat for repeat in repeats]


def _alike_in_time(timed: list[Repeat[T]]) -> Iterator[list[Repeat[T]]]:
    times = [repeat.duration_ns or 0.0 for repeat in timed]
    if not timed or max(times) <= max(_UNLIKE_FACTOR * min(times), min(times) + _UNLIKE_NS):
        yield timed
        return
    middle = math.sqrt(min(times)) * math.sqrt(max(times))
    yield from _alike_in_time([repeat for repeat, time in zip(timed, times, strict=True) if time <= middle])
    yield from _alike_in_time([repeat for repeat, time in zip(timed, times, strict=True) if time > middle])


def medians(repeats: Iterable[Repeat[T]], select: str) -> list[tuple[Subject, T]]:
    """Returns a subject for each group, costliest first, with the id and the detail of its repeat of median duration.

    If `select` is the id of one repeat, only that repeat is returned. The second repeat with an id is `ID#2`.
    """
    ids = UniqueIds()
    unique = []
    for repeat in repeats:
        id = ids.claim(repeat.id)
        unique.append(repeat if id == repeat.id else repeat._replace(id=id))
    chosen = [repeat for repeat in unique if repeat.id == select] or unique
    return sorted(map(_summed_up, groups_of(chosen)), key=lambda entry: -entry[0].total_ns)


def _summed_up(group: Group[T]) -> tuple[Subject, T]:
    timed = Group(repeat for repeat in group if repeat.duration_ns and repeat.duration_ns > 0)
    timed.sort(key=lambda repeat: repeat.duration_ns or 0.0)
    median = timed[(len(timed) - 1) // 2] if timed else group[0]
    subject = Subject(id=median.id, count=min(MOST_REPEATS, (timed or group).times), duration_ns=median.duration_ns)
    if timed:
        subject.total_ns = timed.total_ns
        if len(timed) > 1:
            subject.metrics["spread.launch"] = timed.deviation_ns
            subject.metrics["spread.launch_fastest"] = timed[0].duration_ns or 0.0
        if len(timed) < len(group):
            untimed = f"{len(group) - len(timed):,} of {len(group):,} repeats have no usable time"
            subject.notices.add(code="untimed", message=f"{untimed}, and are left out.", loses_time=True)
    return subject, median.detail
