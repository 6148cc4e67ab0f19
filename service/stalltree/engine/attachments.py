"""Copies a subject's timelines and source code into its diagnosis. Reports show them, and no rule reads them."""

import math
from collections.abc import Iterable, Iterator

from stalltree.engine.evaluation import Evaluation
from stalltree.engine.messages import words_on_site
from stalltree.figures import shorten
from stalltree.knowledge.packs.rules import Branch
from stalltree.v1 import Code, Diagnosis, Finding, Lane, Node, Subject

# Shares are rounded, so those of a slice can add up to a little over 1.
_FULL = 1.001


def add_attachments(subject: Subject, evaluation: Evaluation, diagnosis: Diagnosis) -> None:
    if subject.code:
        diagnosis.code.extend(code_named_by([*diagnosis.findings, *_nodes(diagnosis.tree)], subject.code))
    for timeline in subject.timelines:
        if timeline.lanes and all(map(_is_possible, timeline.lanes)):
            diagnosis.timelines.append(timeline)
            for lane in diagnosis.timelines[-1].lanes:
                _add_labels(lane, evaluation)
        else:
            message = f"The timeline '{shorten(timeline.title, 80)}' has impossible times or shares, and is left out."
            diagnosis.notices.add(code="implausible", message=message)


def code_named_by(holders: Iterable[Finding | Node], code: Iterable[Code]) -> list[Code]:
    names = {site.name for holder in holders for site in holder.sites}
    return [each for each in code if each.site in names]


def _nodes(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children:
        yield from _nodes(child)


def _is_possible(lane: Lane) -> bool:
    series = [activity.shares for activity in lane.activities]
    return (
        0 <= lane.start_ns < lane.end_ns < math.inf
        and all(0 <= end < math.inf for end in lane.step_ends_ns)
        and len({len(shares) for shares in series}) == 1
        and len(series[0]) > 0
        and all(min(shares) >= 0 and sum(shares) <= _FULL for shares in zip(*series, strict=True))
    )


def _add_labels(lane: Lane, evaluation: Evaluation) -> None:
    pack = evaluation.pack
    lane.remark = words_on_site(evaluation, pack.kind.lanes, {"name": lane.name, "kind": "lane"})
    for activity in lane.activities:
        branch = pack.rules.get(activity.branch)
        if isinstance(branch, Branch) and not branch.each:
            activity.label = branch.label.render(evaluation.scope, pack.units)
        else:
            activity.label = activity.branch
