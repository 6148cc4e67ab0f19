"""The phrases in which a diff says how a time changed."""

from stalltree.engine.diff.tolerances import Tolerances
from stalltree.figures import MEASURED, brief_name, figure, noun_of, plural, with_basis
from stalltree.v1 import Comparison, SubjectRef


def name_of(subject: SubjectRef) -> str:
    return brief_name(subject.name or f"{noun_of(subject.kind)} {subject.id}", 60)


def time_span(before_ns: float, after_ns: float, basis: str, per: str = "") -> str:
    """Returns a phrase such as "2 ms to 3 ms a step", marked if the times were not measured."""
    return with_basis(f"{figure(before_ns, 'ns')} to {figure(after_ns, 'ns')}{per and f' a {per}'}", basis)


def launches_became(before: int, after: int) -> str:
    return f"{plural(before, 'launch', 'launches')} became {after:,}"


def speed_change(before_ns: float, after_ns: float, basis: str, tolerances: Tolerances, per: str = "") -> str:
    """Returns a phrase such as "1.50 times as slow (2 ms to 3 ms a step)"."""
    times = time_span(before_ns, after_ns, MEASURED, per) + ("" if basis == MEASURED else f", {basis}")
    if tolerances.is_unchanged(before_ns, after_ns):
        return f"Unchanged ({times})"
    if after_ns < before_ns:
        return f"{before_ns / after_ns:.2f} times as fast ({times})"
    return f"{after_ns / before_ns:.2f} times as slow ({times})"


def total_change(comparison: Comparison, per: str) -> str:
    """Returns a phrase on a subject's total time, such as "add, 1 ms to 2 ms, as 1 launch became 2"."""
    before, after = comparison.before, comparison.after
    text = f"{name_of(after)}, {time_span(before.time_ns, after.time_ns, comparison.time_basis, per)}"
    return text if before.count == after.count else f"{text}, as {launches_became(before.count, after.count)}"
