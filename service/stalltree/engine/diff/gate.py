"""Finds what has slowed by more than a gate allows."""

import math
from collections.abc import Iterator, Sequence

from stalltree.engine.diff import words
from stalltree.engine.diff.causes import causes_of, name_of, subject_change
from stalltree.engine.diff.matching import Pair
from stalltree.engine.diff.sides import Side
from stalltree.v1 import DiffResponse

# A subject this much cheaper than the costliest is too noisy to fail a build by itself.
_SMALLEST_JUDGED = 0.01
# Launches whose sizes add up to within this part of what they did were given the same work.
_SAME_WORK = 0.1


def slowdowns(response: DiffResponse, pairs: Sequence[Pair], before: Side, after: Side, percent: float) -> list[str]:
    """Returns what slowed by more than the percentage, each in a sentence."""
    allowed = 1 + percent / 100
    least = _SMALLEST_JUDGED * max(map(after.time_of, after.hierarchy.by_cost))
    whole = _of_the_whole(response, before, after, allowed)
    reasons = list(_of_subjects(response, allowed, least))
    if response.HasField("speedup"):
        # A time for each step does not depend on the length of the profile.
        reasons += _of_mean_launches([pair for pair in pairs if not pair.after.period(response.per)], allowed, least)
    return [*filter(None, [whole]), *(f"{reason}." for reason in reasons if reason not in whole)]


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


def _of_subjects(response: DiffResponse, allowed: float, least: float) -> Iterator[str]:
    for comparison in response.comparisons:
        was, now = comparison.before, comparison.after
        is_the_whole = (was.time_ns, now.time_ns) == (response.before_ns, response.after_ns) and was.count == now.count
        if comparison.HasField("speedup") and now.time_ns > max(least, was.time_ns * allowed) and not is_the_whole:
            yield subject_change(comparison, response.per)


def _of_mean_launches(pairs: Sequence[Pair], allowed: float, least: float) -> Iterator[str]:
    """Where most subjects have fewer launches, the profile may only be shorter, which must not hide slower launches."""
    timed = [pair for pair in pairs if pair.is_timed and not pair.after.is_run]
    fewer = [pair for pair in timed if pair.after.count < pair.before.count and not _is_batched(pair)]
    for old, new in fewer if len(fewer) > len(timed) / 2 else ():
        if new.mean_ns > old.mean_ns * allowed and new.diagnosis.time_ns >= least:
            times = words.span(old.mean_ns, new.mean_ns, new.diagnosis.time_basis)
            launches = words.launches(old.count, new.count)
            yield f"The mean launch of {name_of(new.diagnosis.subject)}, {times}, as {launches}"


def _is_batched(pair: Pair) -> bool:
    was, now = ((analysis.size or 0) * analysis.count for analysis in pair)
    return was > 0 and math.isclose(was, now, rel_tol=_SAME_WORK)
