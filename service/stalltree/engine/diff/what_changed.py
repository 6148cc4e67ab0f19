"""Names the subjects, branches and findings behind a change of the total time."""

from collections.abc import Iterator

from stalltree.engine.analysis import lacks_facts
from stalltree.engine.diff.change_text import name_of, time_span, total_change
from stalltree.engine.diff.run_pair import RunPair
from stalltree.figures import time_text
from stalltree.v1 import Comparison, DiffResponse

_CHANGES_NAMED = 3
_Change = tuple[float, str]  # The added nanoseconds, and a phrase.


def largest_changes(response: DiffResponse, runs: RunPair) -> str:
    """Returns the largest changes as one sentence, or "" if no single change stands out from the noise."""
    changes = sorted(_changes(response, runs), key=lambda change: -abs(change[0]))[:_CHANGES_NAMED]
    was, now, tolerances = runs.before.total_ns, runs.after.total_ns, runs.tolerances
    largest_ns = max(abs(now - was), tolerances["diff.noise"] * was, *(abs(added_ns) for added_ns, _ in changes))
    notable = [text for added_ns, text in changes if abs(added_ns) >= tolerances["diff.notable_share"] * largest_ns]
    return f"What changed: {'; '.join(notable)}." if notable else ""


def changed_finding(response: DiffResponse, runs: RunPair) -> str:
    """Returns a sentence on the top finding that a speedup has removed, or that a slowdown has brought."""
    tops = [analysis.id for analysis in runs.after.hierarchy.tops]
    whole = next((each for each in response.comparisons if [each.after.id] == tops), None)
    if whole is None or whole.unchanged or not whole.HasField("speedup"):
        return ""
    is_faster = whole.speedup > 1
    findings, faster_run = (whole.gone, runs.after) if is_faster else (whole.added, runs.before)
    if not findings or lacks_facts(faster_run.hierarchy.by_cost):
        return ""
    if any(own.rule == findings[0].rule for each in faster_run.hierarchy.by_cost for own in each.diagnosis.findings):
        return f'The finding "{findings[0].title}" {"is minor now" if is_faster else "was minor before"}.'
    return f'The finding "{findings[0].title}" is {"gone" if is_faster else "new"}.'


def _changes(response: DiffResponse, runs: RunPair) -> Iterator[_Change]:
    old_members, new_members = ({analysis.id for analysis in run.hierarchy.members} for run in runs.both)
    for comparison in response.comparisons:
        was, now = comparison.before.time_ns, comparison.after.time_ns
        if not comparison.HasField("speedup") or runs.tolerances.is_unchanged(was, now):
            continue
        if runs.after.hierarchy.by_id[comparison.after.id].is_run and comparison.per == response.per:
            yield from _main_branch(comparison)
        elif len(runs.after.hierarchy.by_cost) == 1:
            yield from _main_branch(comparison, comparison.after.count)
        elif comparison.after.id in new_members:
            yield now - was, total_change(comparison, response.per)
    for each in response.only_after:
        if each.id in new_members and each.time_ns:
            yield each.time_ns, f"{name_of(each)} is new, with {time_text(each.time_ns, each.time_basis)}"
    for each in response.only_before:
        if each.id in old_members and each.time_ns:
            yield -each.time_ns, f"{name_of(each)} is gone, with {time_text(each.time_ns, each.time_basis)}"


def _main_branch(whole: Comparison, repeats: int = 1) -> Iterator[_Change]:
    """Yields the branch that moved most in the direction of the total. A branch can hold the idle time between ops."""
    added_ns, per = whole.after_ns - whole.before_ns, whole.per or ("launch" if repeats > 1 else "")
    along = [branch for branch in whole.branches if (branch.after_ns - branch.before_ns) * added_ns > 0]
    for branch in [] if whole.unchanged else along[:1]:
        times = time_span(branch.before_ns, branch.after_ns, branch.basis, per)
        yield (branch.after_ns - branch.before_ns) * repeats, f"{branch.label}, {times}"
