"""Finds the ways in which two runs are not like for like."""

from collections.abc import Iterable, Iterator, Sequence

from stalltree.engine.analysis import lacks_facts
from stalltree.engine.diff.causes import name_of
from stalltree.engine.diff.matching import Pair
from stalltree.engine.diff.sides import Side
from stalltree.engine.diff.words import NOISE
from stalltree.figures import MEASURED, figure, listed, shorten
from stalltree.v1 import DiffRequest, Notice

# A subject shorter than this share of the longest has clock readings that are noise.
_MATTERS = 0.1


def costliest_pair(before: Side, after: Side) -> list[Pair]:
    """Returns the subjects by which to compare the chips and clocks of two runs that share no subject."""
    return list(map(Pair, before.hierarchy.by_cost[:1], after.hierarchy.by_cost[:1]))


def other_conditions(pairs: Sequence[Pair]) -> Iterator[str]:
    """Yields how devices and clocks differ, and what is left out. The times can still be compared, with care."""
    reported, longest = set(), max((pair.before.diagnosis.time_ns for pair in pairs), default=0.0)
    for pair in pairs:
        old, new = pair.before.diagnosis, pair.after.diagnosis
        for label in {**pair.before.blind_spots, **pair.after.blind_spots}:
            yield f"Not compared: {label}."
        for which, own, opposite in (("first", pair.before, pair.after), ("second", pair.after, pair.before)):
            if lacks_facts([own]) and own.gate.absent_facts - opposite.gate.absent_facts:
                yield f"Only the {which} run lacks some figures, so the findings that need them are not compared."
        now = {condition.fact: condition for condition in new.must_match}
        for was in old.must_match if old.time_ns >= _MATTERS * longest else ():
            other = now.get(was.fact, was)
            if was.fact not in reported and (
                was.text != other.text or abs(was.value - other.value) > NOISE * abs(was.value)
            ):
                reported.add(was.fact)
                yield _differs(was.label, was.text or was.value, other.text or other.value, was.unit)


def _differs(label: str, was: float | str, now: float | str, unit: str = "") -> str:
    return f"{label} changed: {shorten(figure(was, unit), 60)} before, {shorten(figure(now, unit), 60)} after."


def unlike_times(pairs: Sequence[Pair], before: Side, after: Side) -> str:
    """Returns why the totals of the two runs cannot be compared at all, or nothing."""
    for side, name in ((before, "first"), (after, "second")):
        if not side.total_ns:
            return f"The {name} run has no time."
    kinds = [sorted({analysis.kind for analysis in side.hierarchy.tops}) for side in (before, after)]
    if set(kinds[0]).isdisjoint(kinds[1]):
        return f"The runs are of different kinds: {listed(kinds[0])} before, {listed(kinds[1])} after."
    timed = (pair for pair in pairs if pair.is_timed)
    if mixed := [name_of(a.diagnosis.subject) for b, a in timed if a.is_measured != b.is_measured]:
        return f"Measured in one run, and only estimated in the other: {listed(mixed, 3)}."
    if (before.basis == MEASURED) != (after.basis == MEASURED):
        return f"The time is {before.basis} before, and {after.basis} after."
    return ""


def other_hardware(pairs: Sequence[Pair]) -> Iterator[str]:
    """Yields how the chips, or their number, differ. That can hide a slowdown, and can look like one."""
    reported = set()
    for old, new in pairs:
        if old.diagnosis.hardware != new.diagnosis.hardware:
            was, now = old.diagnosis, new.diagnosis
            titles = was.hardware_title, now.hardware_title
            first, second = titles if titles[0] != titles[1] else (was.hardware, now.hardware)
            yield f"The hardware differs: {first} before, {second} after."
            continue
        for name, (label, value) in old.gate.environment.items():
            if (other := new.gate.environment.get(name)) and other.value != value and name not in reported:
                reported.add(name)
                for_a_part = f" for {name_of(old.diagnosis.subject)}" if old.diagnosis.subject.parent else ""
                yield _differs(label + for_a_part, value, other.value)


def hiding_places(pairs: Sequence[Pair], after: Side) -> Iterator[str]:
    """Yields what could hide a slowdown: time that a diff cannot compare in the second run, and can in the first."""
    for old, new in pairs:
        for label, amount in new.blind_spots.items():
            if amount > old.blind_spots.get(label, 0.0):
                yield f"The second run has more of what is not compared: {label}."
    never_timed = {pair.after for pair in pairs if not pair.before.is_timed}
    untimed = [each for each in after.hierarchy.by_cost if not each.is_timed and each not in never_timed]
    if untimed:
        yield f"The second run has no time for {listed([name_of(each.diagnosis.subject) for each in untimed], 3)}."


def unequal_losses(request: DiffRequest, pairs: Sequence[Pair], before: Side, after: Side) -> tuple[str, str]:
    """Returns a sentence for each run that has lost time which the other run has not, or nothing."""
    old, new = losses(request.before.notices, before), losses(request.after.notices, after)
    # The same words can stand for a larger loss, so they excuse one only where no launch has gone.
    has_all_launches = len(pairs) == len(before.hierarchy.by_cost) and all(new.count >= old.count for old, new in pairs)
    shared = set(old) & set(new) if has_all_launches else set()
    old, new = ([loss for loss in own if loss not in shared] for own in (old, new))
    return not_whole("first", old) if old else "", not_whole("second", new) if new else ""


def losses(general: Iterable[Notice], side: Side) -> list[str]:
    """Returns what says that time was lost in reading."""
    found = [notice.message for notice in general if notice.loses_time]
    for analysis in side.hierarchy.by_cost:
        own = (notice for notice in analysis.diagnosis.notices if notice.loses_time)
        found += [f"{name_of(analysis.diagnosis.subject)}: {notice.message}" for notice in own]
    return found


def not_whole(which: str, lost: Sequence[str]) -> str:
    more = f" There are {len(lost):,} such losses." if len(lost) > 1 else ""
    return f"The {which} run is not whole. {lost[0]}{more}"
