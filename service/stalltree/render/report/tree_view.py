"""A tree as a report shows it: as a picture whose boxes are links, and as a list for a narrow screen."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import deepcopy

from markupsafe import Markup

from stalltree.render import labels, outline
from stalltree.render.images import draw
from stalltree.render.picture import Picture
from stalltree.render.report.finding_sections import FindingSection, LineSection
from stalltree.v1 import Node

# Graphviz's prolog, its names for elements, and titles that would show those names on hover.
_NOISE = re.compile(r'^.*?(?=<svg)|<title>[^<]*</title>|<!--[^<]*-->|(?<=<g) id="[^"]*"', re.DOTALL)


class TreeView:
    def __init__(
        self,
        root: Node,
        causes: Sequence[FindingSection],
        size: labels.Size,
        subjects: Mapping[str, str],
        lines: Mapping[str, LineSection],
    ) -> None:
        """`causes` are the findings to draw, best first. `subjects` maps a subject's id to its anchor."""
        self.root, self.lines, self._causes, self._size = root, lines, causes, size
        self.nodes = [node for _, node, _ in outline.walk(root)]
        ids = {node.id for node in self.nodes}
        # By a node's id: the findings that hang from the node, with their ranks.
        self.advice: dict[str, list[tuple[int, FindingSection]]] = defaultdict(list)
        for rank, cause in enumerate(causes, 1):
            id = cause.finding.node
            self.advice[id if id in ids else root.id].append((rank, cause))
        self.marked = outline.path_to_first(root, [cause.finding for cause in causes])
        self.links = {node.id: subjects.get(node.subject_id, "") or self._anchor_of(node) for node in self.nodes}

    def svg(self) -> Markup:
        root = deepcopy(self.root)
        for _, node, _ in outline.walk(root):
            node.ClearField("cells")  # A map has a plot of its own.
        links = {("node", id): anchor for id, anchor in self.links.items()}
        picture = Picture(links=links | {("finding", cause.finding.rule): cause.anchor for cause in self._causes})
        picture.tree(root, [cause.finding for cause in self._causes], self._size)
        return Markup(_NOISE.sub("", draw(picture.text(), "svg").decode()))

    def _anchor_of(self, node: Node) -> str:
        """Returns the anchor of a node's first finding, or else of its first line."""
        if node.id in self.advice:
            return self.advice[node.id][0][1].anchor
        return next((self.lines[site.name].anchor for site in node.sites if site.name in self.lines), "")
