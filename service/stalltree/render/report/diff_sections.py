"""The sections of a diff: the overview, and each subject's change with its findings and lines."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from stalltree.render import words
from stalltree.render.report.finding_sections import HOME, OVERVIEW, FindingSection, LineSections, Link, breadcrumb
from stalltree.v1 import Comparison, DiffResponse, Finding

_BARS_DRAWN = 10


class Bars(NamedTuple):
    """One time, before and after."""

    of: Link
    before_ns: float
    after_ns: float
    basis: str


class ChangeSection:
    """One subject's comparison. A finding that is gone shows the old code, and any other finding the new code."""

    def __init__(self, comparison: Comparison, anchor: str) -> None:
        self.comparison = comparison
        self.link = breadcrumb(anchor, comparison.after)
        self.trail = [OVERVIEW]
        trail = self.trail if anchor == HOME else [*self.trail, self.link]
        self.lines_before = LineSections(f"{anchor}/before", trail, comparison.code_before)
        self.lines_after = LineSections(f"{anchor}/after", trail, comparison.code_after)
        self.causes_by_fate = {
            fate: [self._cause(finding, fate) for finding in findings]
            for fate, findings in words.findings_by_fate(comparison)
            if findings
        }

    @property
    def causes(self) -> list[FindingSection]:
        return [cause for causes in self.causes_by_fate.values() for cause in causes]

    @property
    def bars(self) -> list[Bars]:
        branches = self.comparison.branches[:_BARS_DRAWN]
        return [Bars(Link("", each.label), each.before_ns, each.after_ns, each.basis) for each in branches]

    def _cause(self, finding: Finding, fate: str) -> FindingSection:
        is_gone = finding in self.comparison.gone
        lines = self.lines_before if is_gone else self.lines_after
        remark = f"{fate}. The figures and lines are those of the run {'before' if is_gone else 'after'} the change."
        return lines.cause(finding, self.link, remark=remark)


class DiffReport:
    def __init__(self, answer: DiffResponse) -> None:
        self._answer = answer
        subjects = [*(each.after for each in answer.comparisons), *answer.only_before, *answer.only_after]
        has_one_top = sum(not subject.parent for subject in subjects) == 1
        self.all = [
            ChangeSection(each, HOME if has_one_top and not each.after.parent else f"change-{number}")
            for number, each in enumerate(answer.comparisons, 1)
        ]
        # The overview stands for a subject that holds all other subjects.
        self.whole = next((change for change in self.all if change.link.anchor == HOME), None)
        self.parts = [change for change in self.all if change is not self.whole]
        for causes in self.whole.causes_by_fate.values() if self.whole else ():
            causes[:] = map(self._with_its_part, causes)

    @property
    def bars(self) -> Sequence[Bars]:
        """Returns the largest changes among the parts, including the parts that only one run has."""
        bars = [
            Bars(
                Link(change.link.anchor, words.name_of(each.after, 100)),
                each.before.time_ns,
                each.after.time_ns,
                each.time_basis,
            )
            for change in self.parts
            if (each := change.comparison).HasField("speedup")
        ]
        for gone in self._answer.only_before:
            bars.append(Bars(Link("", f"{words.name_of(gone, 100)} (only before)"), gone.time_ns, 0, gone.time_basis))
        for new in self._answer.only_after:
            bars.append(Bars(Link("", f"{words.name_of(new, 100)} (only after)"), 0, new.time_ns, new.time_basis))
        timed = [each for each in bars if each.before_ns or each.after_ns]
        return sorted(timed, key=lambda each: -abs(each.before_ns - each.after_ns))[:_BARS_DRAWN]

    def _with_its_part(self, cause: FindingSection) -> FindingSection:
        """Names the part that a finding of the whole comes from, and takes that part's lines, which have the code."""
        finding = cause.finding
        if not finding.subject_name:
            return cause
        is_gone = self.whole is not None and finding in self.whole.comparison.gone
        for part in self.parts:
            if (part.comparison.before if is_gone else part.comparison.after).id == finding.subject_ids[0]:
                lines = {**cause.lines, **(part.lines_before if is_gone else part.lines_after)}
                return replace(cause, about=Link(part.link.anchor, finding.subject_name), lines=lines)
        return replace(cause, about=Link("", finding.subject_name))
