"""Merges a kernel's groups of launches where the reader grouped the launches differently in the two runs.

Readers group launches of one name and size by their build and their time. A launch that has slowed can therefore move
to another group, and would look like one vanished kernel and one new kernel.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from copy import copy, deepcopy

from stalltree.engine.analysis import Analysis
from stalltree.engine.gate_facts import Spread

_MOST_LAUNCHES = 2**32 - 1  # The limit of `SubjectRef.count`.
_Groups = dict[Hashable, list[Analysis]]


def pooled(before: Sequence[Analysis], after: Sequence[Analysis]) -> tuple[list[Analysis], list[Analysis]]:
    old, new = _groups(before), _groups(after)
    uneven = {key for key in old.keys() & new.keys() if _counts(old[key]) != _counts(new[key])}
    return _joined(before, old, uneven), _joined(after, new, uneven)


def _groups(analyses: Sequence[Analysis]) -> _Groups:
    """Returns the timed subjects without a parent or parts, by kind, name and size, with the longest launch first."""
    parents = {analysis.diagnosis.subject.parent for analysis in analyses}
    groups: _Groups = defaultdict(list)
    for analysis in analyses:
        stands_alone = not analysis.diagnosis.subject.parent and analysis.id not in parents
        if stands_alone and analysis.size is not None and analysis.is_timed:
            groups[analysis.kind, analysis.name, analysis.size].append(analysis)
    return {key: sorted(group, key=lambda analysis: -analysis.mean_ns) for key, group in groups.items()}


def _counts(group: Sequence[Analysis]) -> list[int]:
    return [analysis.count for analysis in group]


def _joined(analyses: Sequence[Analysis], groups: _Groups, keys: set[Hashable]) -> list[Analysis]:
    """Returns the subjects, with each of these groups merged into the group's costliest subject."""
    replacements: dict[Analysis, Analysis | None] = {}
    for group in (groups[key] for key in keys if len(groups[key]) > 1):
        costliest = max(group, key=lambda analysis: analysis.diagnosis.time_ns)
        diagnosis = deepcopy(costliest.diagnosis)
        diagnosis.time_ns = math.fsum(analysis.diagnosis.time_ns for analysis in group)
        diagnosis.subject.count = min(sum(_counts(group)), _MOST_LAUNCHES)
        for analysis in group:
            diagnosis.notices.extend(each for each in analysis.diagnosis.notices if each not in diagnosis.notices)
            replacements[analysis] = None
        whole = replacements[costliest] = copy(costliest)
        whole.diagnosis, whole.gate = diagnosis, costliest.gate._replace(between_launches=_spread(group))
    return [kept for analysis in analyses if (kept := replacements.get(analysis, analysis))]


def _spread(group: Sequence[Analysis]) -> Spread:
    """Returns the spread of all the launches in a group, whose last subject has the shortest launches."""
    count = sum(_counts(group))
    mean = math.fsum(part.diagnosis.time_ns for part in group) / count
    deviations = [(part.mean_ns - mean) * math.sqrt(part.count) for part in group]
    deviations += [
        own.deviation_ns * math.sqrt(part.count - 1) for part in group if (own := part.gate.between_launches)
    ]
    shortest = group[-1].gate.between_launches
    fastest = shortest.fastest_ns if shortest else group[-1].mean_ns
    return Spread(math.hypot(*deviations) / math.sqrt(count - 1), None, fastest)
