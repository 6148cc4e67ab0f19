"""Decides whether the second run may pass: nothing slowed by more than is allowed, and nothing could hide that."""

from collections.abc import Iterator, Sequence

from stalltree.engine.diff import words
from stalltree.engine.diff.causes import causes_of, name_of, subject_change
from stalltree.engine.diff.sides import Side
from stalltree.v1 import DiffResponse, Gate

# A subject this much cheaper than the costliest is too noisy to fail a build by itself.
_SMALLEST_JUDGED = 0.01


def gate_of(response: DiffResponse, before: Side, after: Side, doubts: Sequence[str], percent: float) -> Gate:
    allowed = 1 + percent / 100
    whole = _of_the_whole(response, before, after, allowed)
    others = [f"{reason}." for reason in _of_subjects(response, allowed) if reason not in whole]
    slowdowns = [whole, *others] if whole else others
    return Gate(passed=not slowdowns and not doubts, slowdowns=slowdowns, doubts=doubts)


def _of_the_whole(response: DiffResponse, before: Side, after: Side, allowed: float) -> str:
    if not response.HasField("speedup"):
        return ""
    totals = {
        "The whole": (response.before_ns, response.after_ns),
        # Waits between the ops can dwarf the ops, and would hide a new one.
        "The parts of the run together": tuple(side.sum_of(side.hierarchy.members) for side in (before, after)),
    }
    for what, (was, now) in totals.items():
        if was and now > was * allowed:
            times = words.span(was, now, response.time_basis, response.per)
            return f"{what}, {times}. {causes_of(response, before, after)}".strip()
    return ""


def _of_subjects(response: DiffResponse, allowed: float) -> Iterator[str]:
    timed = [comparison for comparison in response.comparisons if comparison.HasField("speedup")]
    least = _SMALLEST_JUDGED * max((max(c.before.time_ns, c.after.time_ns) for c in timed), default=0.0)
    for comparison in (each for each in timed if each.after.time_ns >= least):
        was, now = comparison.before, comparison.after
        if now.time_ns > was.time_ns * allowed:
            is_the_whole = (was.time_ns, now.time_ns) == (response.before_ns, response.after_ns)
            if not is_the_whole or was.count != now.count:
                yield subject_change(comparison, response.per)
        elif was.count != now.count and comparison.after_ns > comparison.before_ns * allowed:
            # A profile with fewer launches must not hide that each is slower.
            times = words.span(comparison.before_ns, comparison.after_ns, comparison.time_basis)
            yield f"The mean launch of {name_of(now)}, {times}"
