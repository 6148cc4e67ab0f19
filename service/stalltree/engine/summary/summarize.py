"""Sums up several subjects."""

from collections.abc import Sequence

from stalltree.engine.analysis import Analysis
from stalltree.engine.findings import headline
from stalltree.engine.summary.hierarchy import Hierarchy
from stalltree.engine.summary.plan import plan_for_whole
from stalltree.engine.summary.rollup import rolled_up
from stalltree.engine.summary.trees import Joiner, counted
from stalltree.figures import figure, shorten, time_text
from stalltree.v1 import Finding, Node, Summary


def summarize(hierarchy: Hierarchy, unfolded: set[Analysis]) -> Summary:
    """Returns the summary. Of the subjects' own trees, only the `unfolded` ones are read."""
    joiner, members = Joiner(hierarchy, unfolded), hierarchy.members
    tree, findings = joiner.side_by_side(members), rolled_up(hierarchy)
    for finding in findings:
        first = hierarchy.by_id[finding.subject_ids[0]]
        own = next(own for own in first.diagnosis.findings if own.rule == finding.rule)
        finding.cause_node = joiner.cause_node(first, own.node)
    of_whole = hierarchy.tops[0].summary if len(hierarchy.tops) == 1 else ""
    return Summary(
        verdict=f"{_headline(findings, tree)} {of_whole or f'{counted(members)}{_costliest(tree)}.'}",
        tree=tree,
        run_tree=None if members == hierarchy.tops else joiner.from_the_top(),
        findings=findings,
        plan=plan_for_whole(hierarchy),
    )


def _headline(findings: Sequence[Finding], tree: Node) -> str:
    """Returns the first finding in a sentence. One without an estimate says how much of the time it is about."""
    first = next((finding for finding in findings if not finding.minor), None)
    if first is None:
        return "Nothing stands out in the facts given."
    ids = set(first.subject_ids)
    covered = [node.value for node in tree.children if node.subject_id in ids and node.part]
    if first.HasField("speedup") or len(covered) in (0, sum(node.part for node in tree.children)):
        return headline(findings)
    return f"{first.title}, in {figure(sum(covered), 'fraction')} of the time."


def _costliest(tree: Node) -> str:
    if not tree.value:
        return ""
    time = time_text(tree.value, tree.basis)
    first = tree.children[0]
    return f" in {time}; the costliest is {shorten(first.label, 60)}, with {figure(first.value, 'fraction')}"
