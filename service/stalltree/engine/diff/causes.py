"""Says which subjects or branches moved the time of the whole."""

from collections.abc import Iterator
from typing import NamedTuple

from stalltree.engine.diff import words
from stalltree.engine.diff.sides import Side
from stalltree.figures import shorten, time_text
from stalltree.v1 import Comparison, DiffResponse, SubjectRef

_MOST_CAUSES = 3
# A cause is named if it moved at least this share of what the largest one did.
_NOTABLE = 0.09
_NAME_WIDTH = 60


class _Cause(NamedTuple):
    added_ns: float
    text: str


def causes_of(response: DiffResponse, before: Side, after: Side) -> str:
    """Returns the largest changes as one sentence, or nothing where no one thing changed by more than noise."""
    causes = sorted(_causes(response, before, after), key=lambda cause: -abs(cause.added_ns))
    if not causes:
        return ""
    moved = max(abs(causes[0].added_ns), abs(after.total_ns - before.total_ns), words.NOISE * before.total_ns)
    notable = [cause.text for cause in causes[:_MOST_CAUSES] if abs(cause.added_ns) >= _NOTABLE * moved]
    return f"What changed: {'; '.join(notable)}." if notable else ""


def name_of(subject: SubjectRef) -> str:
    return shorten(subject.name or f"{subject.kind} {subject.id}", _NAME_WIDTH)


def subject_change(comparison: Comparison, per: str) -> str:
    """Returns how the time of all of a subject's repeats changed, with their number where that changed too."""
    before, after = comparison.before, comparison.after
    text = f"{name_of(after)}, {words.span(before.time_ns, after.time_ns, comparison.time_basis, per)}"
    if before.count != after.count:
        text += f", as {words.launches(before.count, after.count)}"
    return text


def _causes(response: DiffResponse, before: Side, after: Side) -> Iterator[_Cause]:
    old_members, new_members = ({analysis.id for analysis in side.hierarchy.members} for side in (before, after))
    for comparison in response.comparisons:
        was, now = comparison.before.time_ns, comparison.after.time_ns
        if not comparison.HasField("speedup") or words.is_unchanged(was, now):
            continue
        is_run = after.hierarchy.by_id[comparison.after.id].is_run
        if is_run and comparison.per == response.per:
            yield from _branch_causes(comparison)
        elif comparison.after.id in new_members and (len(new_members) > 1 or after.hierarchy.tops[0].is_run):
            yield _Cause(now - was, subject_change(comparison, response.per))
    for subject in response.only_after:
        if subject.id in new_members and subject.time_ns:
            yield _Cause(
                subject.time_ns, f"{name_of(subject)} is new, with {time_text(subject.time_ns, subject.time_basis)}"
            )
    for subject in response.only_before:
        if subject.id in old_members and subject.time_ns:
            yield _Cause(
                -subject.time_ns, f"{name_of(subject)} is gone, with {time_text(subject.time_ns, subject.time_basis)}"
            )


def _branch_causes(run: Comparison) -> Iterator[_Cause]:
    """Yields the branch of a run that moved most. Much of a run's time can lie between its ops."""
    for branch in run.branches[:1]:
        times = words.span(branch.before_ns, branch.after_ns, branch.basis, run.per)
        yield _Cause(branch.after_ns - branch.before_ns, f"{branch.label}, {times}")
