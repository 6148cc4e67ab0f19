"""Writes a subject, a summary or a diff as DOT."""

from collections.abc import Sequence

from stalltree.figures import gain, shorten, time_text, with_basis
from stalltree.render import labels, outline, words
from stalltree.render.overview import overview, subjects_opened
from stalltree.render.picture import Picture
from stalltree.v1 import Comparison, Diagnosis, DiffResponse, Finding, Notice, PlanStep, SubjectRef, Summary

_NOTICES_SHOWN = 4
_FINDINGS_IN_DIFF = 3
_TREE_KEY = (
    "Key: a solid line leads to a share of the box on its left, and a dashed line to a figure about it. "
    "The thick path leads to the first finding. A box with a folded corner is advice."
)
_DIFF_KEY = "Key: the bars are times, on one scale for each tree. A box with a folded corner is advice."


def subject_dot(diagnosis: Diagnosis) -> str:
    about = shorten(diagnosis.subject.name, 220), words.subject_line(diagnosis)
    heading = labels.heading(diagnosis.verdict, (*about, _plan_line(diagnosis.plan), words.caution(diagnosis.notices)))
    picture = Picture(heading, _footer(diagnosis.findings, outline.merged_notices((), [diagnosis])))
    picture.tree(outline.own_tree(diagnosis), outline.major(diagnosis.findings), labels.WIDE)
    return picture.text()


def summary_dot(summary: Summary, diagnoses: Sequence[Diagnosis], notices: Sequence[Notice], top: int | None) -> str:
    notices = outline.merged_notices(notices, diagnoses)
    heading = labels.heading(summary.verdict, (summary.why_first, _plan_line(summary.plan), words.caution(notices)))
    picture = Picture(heading, _footer(summary.findings, notices))
    picture.tree(overview(summary, diagnoses, top), outline.major(summary.findings), labels.NARROW)
    return picture.text()


def _footer(findings: Sequence[Finding], notices: Sequence[Notice]) -> str:
    return labels.footer((outline.folded_findings(findings), _TREE_KEY), outline.brief(notices, _NOTICES_SHOWN))


def _plan_line(plan: Sequence[PlanStep]) -> str:
    """Returns the plan as a sentence, unless it has one step and would only repeat a finding."""
    steps = "; ".join(f"{step.title}, to {gain(step.speedup)}" for step in plan)
    return f"Plan: {steps}." if len(plan) > 1 else ""


def diff_dot(response: DiffResponse, top: int | None) -> str:
    unmatched = len(response.only_before) + len(response.only_after)
    footnote = f"{unmatched:,} had no match in the other run." if unmatched else ""
    footer = labels.footer((footnote, _DIFF_KEY), outline.brief(response.notices, _NOTICES_SHOWN))
    picture = Picture(labels.heading(response.verdict, [words.caution(response.notices)]), footer)
    # A picture grows upwards, so what matters most comes last.
    for subject in reversed(response.only_after[: subjects_opened(top)]):
        picture.box(labels.change_label(subject.name, 0, subject.time_ns, subject.time_ns, _only("New", subject)))
    for subject in reversed(response.only_before[: subjects_opened(top)]):
        picture.box(labels.change_label(subject.name, subject.time_ns, 0, subject.time_ns, _only("Gone", subject)))
    for comparison in reversed(response.comparisons[: subjects_opened(top)]):
        _draw_comparison(picture, comparison)
    return picture.text()


def _only(mark: str, subject: SubjectRef) -> str:
    return f"{mark}, with {time_text(subject.time_ns, subject.time_basis)}." if subject.time_ns else f"{mark}."


def _draw_comparison(picture: Picture, comparison: Comparison) -> None:
    times = comparison.before_ns, comparison.after_ns
    root = picture.box(labels.change_label(comparison.after.name, *times, max(times), comparison.verdict))
    for branch in () if comparison.unchanged else comparison.branches[:4]:
        label = with_basis(shorten(branch.label, 58), branch.basis)
        picture.box(labels.change_label(label, branch.before_ns, branch.after_ns, max(times)), root)
    for fate, findings in words.findings_by_fate(comparison)[:2]:
        for finding in findings[:_FINDINGS_IN_DIFF]:
            shown = Finding(healthy=finding in comparison.gone)
            shown.MergeFrom(finding)
            picture.advice(f"{fate}:", shown, root)
