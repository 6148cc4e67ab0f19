"""The sections of a diagnosis: the overview, and each subject with its findings and lines."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from stalltree.figures import noun_of
from stalltree.render import labels, outline, words
from stalltree.render.overview import overview
from stalltree.render.report.finding_sections import OVERVIEW, FindingSection, LineSections, Link, anchor_of, breadcrumb
from stalltree.render.report.tree_view import TreeView
from stalltree.v1 import DiagnoseResponse, Diagnosis, Finding, PlanStep

_IN_FULL = 25
_OTHERS_LINKED = 12


class SubjectSection:
    """A subject that is not shown in full has no tree, and no sections for its findings and lines."""

    def __init__(self, diagnosis: Diagnosis, trail: Sequence[Link], *, in_full: bool) -> None:
        self.diagnosis, self.trail = diagnosis, trail
        self.link = _link_to(diagnosis)
        self.parts: list[SubjectSection] = []
        lanes = {lane.name for timeline in diagnosis.timelines for lane in timeline.lanes}
        self.lines = LineSections(self.link.anchor, [*trail, self.link], diagnosis.code, lanes)
        major = outline.major(diagnosis.findings)
        causes = self._finding_sections() if in_full else map(FindingSection, major)
        self.causes = {cause.finding.rule: cause for cause in causes}
        self.major = [self.causes[finding.rule] for finding in major]
        self.tree: TreeView | None = None
        if in_full:
            root = outline.own_tree(diagnosis)
            for _, node, _ in outline.walk(root):
                self.lines.note(node)
            self.tree = TreeView(root, self.major, labels.WIDE, {}, self.lines)

    def anchor_for(self, rule: str) -> str:
        """Returns the anchor of this rule's finding, or else the subject's anchor."""
        return (rule in self.causes and self.causes[rule].anchor) or self.link.anchor

    def step_anchor(self, step: PlanStep) -> str:
        return self.causes[step.rule].anchor if step.rule in self.causes else ""

    def _finding_sections(self) -> Iterator[FindingSection]:
        tree = self.diagnosis.tree
        nodes = {node.id: node for _, node, _ in outline.walk(tree)}
        for finding in self.diagnosis.findings:
            yield self.lines.cause(finding, self.link, path=[nodes[id] for id in outline.path_to(tree, finding.node)])


class DiagnosisReport:
    def __init__(self, answer: DiagnoseResponse, top: int | None) -> None:
        self._summary, self._top, self.in_full = answer.summary, top, top or _IN_FULL
        self.are_several = answer.HasField("summary")
        self._diagnoses = {diagnosis.subject.id: diagnosis for diagnosis in answer.diagnoses}
        tops = [each for each in answer.diagnoses if each.subject.parent not in self._diagnoses]
        # The overview stands for a run that holds all other subjects.
        self.whole = tops[0] if len(tops) == 1 and tops[0].run else None
        self.noun = noun_of(*(each.subject.kind for each in answer.diagnoses if not each.run))
        times = {each.subject.id: each.time_ns for each in outline.members(answer.diagnoses) if each.time_ns}
        total = sum(times.values())
        self.shares = {id: time / total for id, time in times.items()}
        opened = {diagnosis.subject.id for diagnosis in answer.diagnoses[: self.in_full]}
        opened.update(id for finding in answer.summary.findings for id in finding.subject_ids[:1] if not finding.minor)
        self.by_id = {
            id: SubjectSection(each, self._trail(each), in_full=id in opened) for id, each in self._diagnoses.items()
        }
        for subject in self.by_id.values():
            if parent := self.by_id.get(subject.diagnosis.subject.parent):
                parent.parts.append(subject)
        self.causes = {finding.rule: self._in_summary(finding) for finding in answer.summary.findings}
        self.major = [self.causes[finding.rule] for finding in outline.major(answer.summary.findings)]

    @property
    def tree(self) -> TreeView:
        anchors = {id: subject.link.anchor for id, subject in self.by_id.items()}
        return TreeView(
            overview(self._summary, list(self._diagnoses.values()), self._top), self.major, labels.NARROW, anchors, {}
        )

    def step_anchor(self, step: PlanStep) -> str:
        return self.by_id[step.subject_ids[0]].anchor_for(step.rule)

    def _trail(self, diagnosis: Diagnosis) -> list[Link]:
        if not self.are_several:
            return []
        parent = self._diagnoses.get(diagnosis.subject.parent)
        if parent is None or parent is self.whole:
            return [OVERVIEW]
        return [*self._trail(parent), _link_to(parent)]

    def _in_summary(self, finding: Finding) -> FindingSection:
        """Returns the card of a summary's finding, and links each subject's own finding to the summary's."""
        subjects = [self.by_id[id] for id in finding.subject_ids]
        links = [
            Link(each.anchor_for(finding.rule), words.name_of(each.diagnosis.subject, 100))
            for each in subjects[: _OTHERS_LINKED + 1]
        ]
        for subject in subjects:
            own = subject.causes.get(finding.rule)
            if own and own.anchor and finding.subject_name:
                own.in_whole, own.elsewhere = finding, [link for link in links if link.anchor != own.anchor]
        first = subjects[0]
        about = Link(first.link.anchor, links[0].name) if finding.subject_name else None
        return replace(first.causes.get(finding.rule, FindingSection(finding)), finding=finding, about=about)


def _link_to(diagnosis: Diagnosis) -> Link:
    return breadcrumb(anchor_of(f"id-{diagnosis.subject.id}"), diagnosis.subject)
