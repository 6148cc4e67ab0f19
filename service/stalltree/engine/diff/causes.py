"""Says which subjects or branches moved the time of the whole."""

from collections.abc import Iterator
from typing import NamedTuple

from stalltree.engine.analysis import lacks_facts
from stalltree.engine.diff import words
from stalltree.engine.diff.sides import Side
from stalltree.figures import brief_name, noun_of, time_text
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


def advice_moved(response: DiffResponse, before: Side, after: Side) -> str:
    """Names the first finding of the whole that a speedup has removed, or that a slowdown has brought."""
    tops = [analysis.id for analysis in after.hierarchy.tops]
    whole = next((each for each in response.comparisons if [each.after.id] == tops), None)
    if whole is None or whole.unchanged or not whole.HasField("speedup"):
        return ""
    is_faster = whole.speedup > 1
    findings, without = (whole.gone, after) if is_faster else (whole.added, before)
    if not findings or lacks_facts(without.hierarchy.by_cost):
        return ""
    if any(own.rule == findings[0].rule for each in without.hierarchy.by_cost for own in each.diagnosis.findings):
        return f'The finding "{findings[0].title}" {"is minor now" if is_faster else "was minor before"}.'
    return f'The finding "{findings[0].title}" is {"gone" if is_faster else "new"}.'


def name_of(subject: SubjectRef) -> str:
    return brief_name(subject.name or f"{noun_of(subject.kind)} {subject.id}", _NAME_WIDTH)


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
        elif len(after.hierarchy.by_cost) == 1:
            yield from _branch_causes(comparison, comparison.after.count)
        elif comparison.after.id in new_members:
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


def _branch_causes(whole: Comparison, repeats: int = 1) -> Iterator[_Cause]:
    """Yields the branch that moved most in the way that the whole did. Much of a run's time can lie between its ops."""
    added_ns = whole.after_ns - whole.before_ns
    along = [branch for branch in whole.branches if (branch.after_ns - branch.before_ns) * added_ns > 0]
    for branch in [] if whole.unchanged else along[:1]:
        times = words.span(
            branch.before_ns, branch.after_ns, branch.basis, whole.per or ("launch" if repeats > 1 else "")
        )
        yield _Cause((branch.after_ns - branch.before_ns) * repeats, f"{branch.label}, {times}")
