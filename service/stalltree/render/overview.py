"""Prunes a summary's tree to fit a screen. Shares fold as in `outline`, with tighter limits inside each subject."""

from collections.abc import Sequence

from stalltree.figures import brief_name, shorten
from stalltree.render import outline
from stalltree.v1 import Diagnosis, Finding, Node, Summary

_DEFAULT_TOP, _MAX_TOP = 3, 50
_SUBJECTS_LISTED = 6
_REPEATS_LISTED = 8  # Of a branch that is repeated for each site.
_SHARES_LISTED = 2  # Where many nodes of one level each have shares of their own.


def subjects_opened(top: int | None) -> int:
    """Returns how many of the costliest subjects show their own shares, for the `top` that was asked for."""
    return min(top or _DEFAULT_TOP, _MAX_TOP)


def overview(summary: Summary, diagnoses: Sequence[Diagnosis], top: int | None) -> Node:
    """Returns the pruned tree. The `top` costliest subjects show their largest shares even without a finding."""
    members, root = [each.subject.id for each in outline.members(diagnoses)], summary.tree
    return _Pruner(root, outline.major(summary.findings), members, top).above_subjects(root, _SUBJECTS_LISTED)


class _Pruner:
    def __init__(self, root: Node, findings: Sequence[Finding], members: Sequence[str], top: int | None) -> None:
        self._root = root
        self._members = set(members)
        self._opened = set(members[: subjects_opened(top)])
        self._finding_nodes = {finding.node for finding in findings}
        self._keep = outline.paths_to(root, findings).union(*(outline.path_to(root, id) for id in self._opened))

    def above_subjects(self, node: Node, most: int) -> Node:
        if node.id in self._members:
            return self._inside_subject(node, is_open=node.id in self._opened)
        shown, untimed = self._bare(node), 0
        has_subjects = any(child.subject_id for child in node.children)
        children = outline.shown_children(node, self._keep, most if has_subjects else _SUBJECTS_LISTED)
        repeats = [child for child in children if not child.part and child.id not in self._keep and _is_repeat(child)]
        unlisted = {child.id for child in repeats[_REPEATS_LISTED:]}
        for child in (child for child in children if child.id not in unlisted):
            if child.subject_id and not child.part and child.id not in self._keep and len(shown.children) >= most:
                untimed += 1
            else:
                shown.children.append(self.above_subjects(child, _SHARES_LISTED))
        if untimed:
            shown.children.add(id=f"{node.id}/untimed", label=f"{untimed:,} more without a time")
        if unlisted:
            shown.children.add(id=f"{node.id}/unlisted", label=f"{len(unlisted):,} more")
        return shown

    def _inside_subject(self, node: Node, *, is_open: bool) -> Node:
        shown = self._bare(node)
        has_shares = is_open or any(child.part and child.id in self._keep for child in node.children)
        for child in outline.shown_children(node, self._keep, _SHARES_LISTED if is_open else 0):
            # A subject's root stands below it as its only child.
            goes_on = is_open and bool(node.subject_id) and len(node.children) == 1
            if child.id in self._keep or goes_on or (child.part and has_shares):
                shown.children.append(self._inside_subject(child, is_open=goes_on))
        return shown

    def _bare(self, node: Node) -> Node:
        """Copies a node without its children. Only the root, a finding's node and a valueless node keep figures."""
        is_subject = node.subject_id and node is not self._root
        bare = Node(
            id=node.id,
            subject_id=node.subject_id,
            label=f"{brief_name(node.label, 56)} (ID {shorten(node.subject_id, 20)})" if is_subject else node.label,
            value=node.value if node.HasField("value") else None,
            unit=node.unit,
            basis=node.basis,
            part=node.part,
            formula=node.formula,
        )
        if node.id in self._finding_nodes or node is self._root or not (node.HasField("value") or is_subject):
            bare.figures.extend(node.figures)
            bare.sites.extend(node.sites)
        if node.id in self._finding_nodes and node.cells:
            bare.cells.extend(node.cells)
            bare.legend.CopyFrom(node.legend)
        return bare


def _is_repeat(node: Node) -> bool:
    return bool(node.branch) and not node.id.endswith(node.branch)
