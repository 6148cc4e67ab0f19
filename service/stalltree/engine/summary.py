"""Several subjects at once: ranked by time, with their findings rolled up by time at stake."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from stalltree.engine.findings import headline, ranked
from stalltree.figures import figure, plural, shorten
from stalltree.knowledge.packs.schema import BASES
from stalltree.v1 import Diagnosis, Finding, Node, Summary

# A rolled-up finding is minor below this share of the time of all subjects.
_MINOR_STAKE = 0.01


def by_cost(diagnoses: Iterable[Diagnosis]) -> list[Diagnosis]:
    """Whole runs, then the costliest subjects. Equals keep their order."""
    return sorted(diagnoses, key=lambda diagnosis: (not diagnosis.whole, -diagnosis.time_ns))


def summarize(diagnoses: Sequence[Diagnosis]) -> Summary:
    """The diagnoses must be in the order of `by_cost`. Their trees are not read."""
    wholes = [diagnosis for diagnosis in diagnoses if diagnosis.whole]
    parts = [diagnosis for diagnosis in diagnoses if not diagnosis.whole]
    if not parts:
        wholes, parts = [], wholes
    total = sum(diagnosis.time_ns for diagnosis in parts)
    tree = _tree(parts, total)
    findings = _rolled_up(parts, total)
    for whole in wholes:
        for finding in whole.findings:
            findings.append(copy := Finding(subject_ids=[whole.subject.id]))
            copy.MergeFrom(finding)
            copy.node = tree.id
    findings = ranked(findings)
    verdict = f"{_headline(findings, parts, total)} {_counted(parts)}"
    if total:
        time = figure(total, "ns") + ("" if tree.basis == BASES[0] else f" ({tree.basis})")
        first = tree.children[0]
        verdict += f" in {time}; the costliest is {shorten(first.label, 60)}, with {figure(first.value, 'fraction')}"
    return Summary(verdict=verdict + ".", tree=tree, findings=findings)


def _counted(parts: Sequence[Diagnosis]) -> str:
    """Subjects are called by the last word of their kind, such as kernel or op."""
    nouns = {diagnosis.subject.kind.rpartition(".")[2] for diagnosis in parts}
    return plural(len(parts), nouns.pop() if len(nouns) == 1 else "subject")


def _headline(findings: Sequence[Finding], parts: Sequence[Diagnosis], total: float) -> str:
    """Advice without an estimate says how much of the time it is about."""
    first = next((finding for finding in findings if not finding.minor), None)
    if first is None:
        return "Nothing stands out in the facts given."
    ids = set(first.subject_ids)
    covered = sum(diagnosis.time_ns for diagnosis in parts if diagnosis.subject.id in ids)
    if first.HasField("speedup") or not 0 < covered < total:
        return headline(findings)
    return f"{first.title}, in {figure(covered / total, 'fraction')} of the time."


def _tree(parts: Sequence[Diagnosis], total: float) -> Node:
    tree = Node(id="summary", label=f"Time of {_counted(parts)}")
    if total:
        tree.value, tree.unit = total, "ns"
        tree.basis = max((d.time_basis for d in parts if d.time_ns), key=BASES.index)
    for diagnosis in parts:
        node = tree.children.add(id=diagnosis.subject.id, label=diagnosis.subject.name)
        if diagnosis.time_ns:
            node.value, node.unit = diagnosis.time_ns / total, "fraction"
            node.basis, node.part = diagnosis.time_basis, True
    return tree


def _rolled_up(parts: Sequence[Diagnosis], total: float) -> list[Finding]:
    """One finding for each rule, in the words of the subject where the most is at stake."""
    by_rule: dict[str, list[tuple[float, Diagnosis, Finding]]] = defaultdict(list)
    for diagnosis in parts:
        share = diagnosis.time_ns / total if total else 1 / len(parts)
        for finding in diagnosis.findings:
            by_rule[finding.rule].append((finding.stake * share, diagnosis, finding))
    findings = []
    for found in by_rule.values():
        found = sorted([entry for entry in found if not entry[2].minor] or found, key=lambda entry: -entry[0])
        rolled = Finding(subject_ids=[diagnosis.subject.id for _, diagnosis, _ in found])
        rolled.MergeFrom(found[0][2])
        rolled.node = found[0][1].subject.id
        rolled.stake = sum(stake for stake, _, _ in found)
        rolled.minor = rolled.stake < _MINOR_STAKE or all(finding.minor for _, _, finding in found)
        rolled.ClearField("speedup")
        if total and all(finding.HasField("speedup") for _, _, finding in found) and rolled.stake < 1:
            rolled.speedup, rolled.saving_ns = 1 / (1 - rolled.stake), rolled.stake * total
        findings.append(rolled)
    return findings
