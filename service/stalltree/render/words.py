"""The words in which every view gives a node, a finding or a step of a plan."""

from collections.abc import Sequence

from stalltree.figures import MEASURED, figure, gain, plural, shorten, time_text, with_basis
from stalltree.v1 import Assumption, Diagnosis, Figure, Finding, Node, PlanStep, Setting, SiteShare, SubjectRef


def value_of(node: Node) -> str:
    return figure(node.value, node.unit) if node.HasField("value") else ""


def basis_of(item: Node | Figure, parent: Node | None = None) -> str:
    """Returns a basis only where a figure is not measured, and its parent has not said the same."""
    return "" if item.basis in ("", MEASURED, parent.basis if parent else "") else item.basis


def figure_text(item: Figure, parent: Node | None = None) -> str:
    text = shorten(item.text, 60) if item.HasField("text") else figure(item.value, item.unit)
    return with_basis(text, basis_of(item, parent))


def site_text(site: SiteShare, width: int = 100) -> str:
    return shorten(f"{figure(site.share, 'fraction')} {site.name}  {site.text}".strip(), width)


def speedup_range(fix: Finding | PlanStep) -> str:
    """Returns words such as "1.5x (1.3x to 1.6x)". A range too narrow to print is left out."""
    low, high = gain(fix.speedup_low), gain(fix.speedup_high)
    return gain(fix.speedup) if low == high else f"{gain(fix.speedup)} ({low} to {high})"


def next_limit(fix: Finding | PlanStep) -> str:
    if not fix.then:
        return ""
    return f"then {fix.then}, {fix.then_busy:.0%} busy" if fix.HasField("then_busy") else f"then {fix.then}"


def worth(finding: Finding) -> str:
    if not finding.HasField("speedup"):
        return ""
    speedup = f"about {speedup_range(finding)}"
    if finding.per:
        return f"{speedup}, {figure(finding.saving_per_ns, 'ns')} a {finding.per}"
    return f"{speedup}, {figure(finding.saving_ns, 'ns')}" if finding.HasField("saving_ns") else speedup


def worth_and_limit(finding: Finding) -> str:
    return "; ".join(filter(None, (worth(finding), next_limit(finding))))


def assumption_text(assumption: Assumption) -> str:
    low, likely, high = (
        figure(value, assumption.unit) for value in (assumption.low, assumption.likely, assumption.high)
    )
    return f"{assumption.doc.rstrip('.')}: {likely} ({low} to {high})."


def assumed(finding: Finding) -> str:
    """Returns what this finding's gain assumes, besides what every gain does."""
    own = [assumption_text(assumption) for assumption in finding.assumptions if not assumption.general]
    return f"Assumed: {' '.join(own)}" if own else ""


def settings_text(finding: Finding) -> str:
    """Returns words such as "Set: grid_size from 32 to 96; BLOCK_M times 2."."""
    return f"Set: {'; '.join(map(_setting, finding.settings))}." if finding.settings else ""


def _setting(setting: Setting) -> str:
    if setting.now:
        return f"{setting.name} from {setting.now} to {setting.to}"
    change = {"*": "times", "+": "plus"}.get(setting.to[:1])
    return f"{setting.name} {change} {setting.to[1:]}" if change else f"{setting.name} to {setting.to}"


def message_of(finding: Finding) -> str:
    """Returns a finding's message. In a summary, it starts with the subjects that the finding is about."""
    return f"{some_ids(finding.subject_ids)}: {finding.message}" if finding.subject_name else finding.message


def some_ids(ids: Sequence[str]) -> str:
    first = f"ID {shorten(ids[0], 40)}"
    return f"{first} (and {len(ids) - 1:,} more)" if len(ids) > 1 else first


def time_taken(diagnosis: Diagnosis) -> str:
    """Returns the time of one repeat, with the number of repeats."""
    subject = diagnosis.subject
    time = figure(subject.duration_ns, "ns") if subject.HasField("duration_ns") else ""
    if not time and diagnosis.time_ns:
        time = f"{figure(diagnosis.time_ns / subject.count, 'ns')} ({diagnosis.time_basis})"
    if subject.count > 1:
        return f"{subject.count:,} x {time}" if time else plural(subject.count, "repeat")
    return time


def unmatched(subject: SubjectRef, width: int = 80) -> str:
    """Returns the name of a subject that only one run of a diff has, with its time."""
    name = shorten(subject.name or subject.kind, width)
    return f"{name}: {time_text(subject.time_ns, subject.time_basis)}" if subject.HasField("time_ns") else name


def subject_line(diagnosis: Diagnosis) -> str:
    """Returns the kind, id, time and hardware of a subject, on one line."""
    subject = diagnosis.subject
    return ", ".join(
        filter(None, (subject.kind, f"id {shorten(subject.id, 40)}", time_taken(diagnosis), diagnosis.hardware))
    )
