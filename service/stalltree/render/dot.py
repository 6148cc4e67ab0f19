"""Writes a subject, a summary or a diff as DOT."""

from collections.abc import Sequence

from stalltree.figures import gain, plural, shorten, time_text, with_basis
from stalltree.render import labels, outline, words
from stalltree.render.overview import overview, subjects_opened
from stalltree.render.picture import Picture
from stalltree.v1 import Comparison, Diagnosis, DiffResponse, Finding, Notice, PlanStep, SubjectRef, Summary

_NOTICES_SHOWN = 4
_FINDINGS_IN_DIFF = 3


def subject_dot(diagnosis: Diagnosis) -> str:
    heading = labels.heading(
        diagnosis.subject.name or diagnosis.subject.kind,
        (words.subject_line(diagnosis), diagnosis.verdict, _plan_line(diagnosis.plan)),
        outline.brief(diagnosis.notices, _NOTICES_SHOWN),
        outline.folded_findings(diagnosis.findings),
    )
    picture, findings = Picture(heading), outline.major(diagnosis.findings)
    picture.tree(outline.folded(diagnosis.tree, outline.anchors(diagnosis.tree, findings)), findings, labels.WIDE)
    return picture.text()


def summary_dot(summary: Summary, diagnoses: Sequence[Diagnosis], notices: Sequence[Notice], top: int | None) -> str:
    remarks = outline.brief(outline.merged_notices(notices, diagnoses), _NOTICES_SHOWN)
    folded = outline.folded_findings(summary.findings)
    picture = Picture(labels.heading(summary.verdict, [_plan_line(summary.plan)], remarks, folded))
    picture.tree(overview(summary, top), outline.major(summary.findings), labels.NARROW)
    return picture.text()


def _plan_line(plan: Sequence[PlanStep]) -> str:
    """Returns the plan as a sentence, unless it has one step and would only repeat a finding."""
    steps = "; ".join(f"{step.title}, to {gain(step.speedup)}" for step in plan)
    return f"Plan: {steps}." if len(plan) > 1 else ""


def diff_dot(response: DiffResponse, top: int | None) -> str:
    unmatched = len(response.only_before) + len(response.only_after)
    footnote = f"{plural(unmatched, 'subject')} had no match." if unmatched else ""
    picture = Picture(labels.heading(response.verdict, (), outline.brief(response.notices, _NOTICES_SHOWN), footnote))
    for comparison in reversed(response.comparisons[: subjects_opened(top)]):
        _draw_comparison(picture, comparison)
    for subject in reversed(response.only_before[: subjects_opened(top)]):
        picture.box(labels.change_label(subject.name, subject.time_ns, 0, subject.time_ns, _only("Gone", subject)))
    for subject in reversed(response.only_after[: subjects_opened(top)]):
        picture.box(labels.change_label(subject.name, 0, subject.time_ns, subject.time_ns, _only("New", subject)))
    return picture.text()


def _only(mark: str, subject: SubjectRef) -> str:
    return f"{mark}, with {time_text(subject.time_ns, subject.time_basis)}." if subject.time_ns else f"{mark}."


def _draw_comparison(picture: Picture, comparison: Comparison) -> None:
    times = comparison.before_ns, comparison.after_ns
    root = picture.box(labels.change_label(comparison.after.name, *times, max(times), comparison.verdict))
    for branch in () if comparison.unchanged else comparison.branches[:4]:
        label = with_basis(shorten(branch.label, 58), branch.basis)
        picture.box(labels.change_label(label, branch.before_ns, branch.after_ns, max(times)), root)
    for mark, findings in (("Gone:", comparison.gone), ("New:", comparison.added)):
        for finding in findings[:_FINDINGS_IN_DIFF]:
            shown = Finding(healthy=mark == "Gone:")
            shown.MergeFrom(finding)
            picture.advice(mark, shown, root)
