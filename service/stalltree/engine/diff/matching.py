"""Finds which subject of one run is which of the other."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from stalltree.engine.analysis import Analysis


class Pair(NamedTuple):
    before: Analysis
    after: Analysis


def matched(before: Sequence[Analysis], after: Sequence[Analysis]) -> list[Pair]:
    """Pairs subjects, which come costliest first, by kind and name. Two lone subjects of one kind always pair."""
    was, now = _by_name(before), _by_name(after)
    pairs = [pair for name, namesakes in was.items() for pair in _among_namesakes(namesakes, now.get(name, []))]
    if not pairs and len(before) == len(after) == 1 and before[0].kind == after[0].kind:
        return [Pair(before[0], after[0])]
    return pairs


def _by_name(analyses: Sequence[Analysis]) -> dict[tuple[str, str], list[Analysis]]:
    groups = defaultdict(list)
    for analysis in analyses:
        groups[analysis.kind, "" if analysis.is_run else analysis.name].append(analysis)
    return groups


def _among_namesakes(before: list[Analysis], after: list[Analysis]) -> list[Pair]:
    """Pairs by id where both runs have the same ids. One launch more shifts them, and then the times must tell."""
    by_id = {analysis.id: analysis for analysis in after}
    if by_id.keys() == {analysis.id for analysis in before}:
        return [Pair(analysis, by_id[analysis.id]) for analysis in before]
    before, after = (sorted(side, key=lambda analysis: -analysis.mean_ns) for side in (before, after))
    if len(before) <= len(after):
        return list(map(Pair, before, _nearest(before, after)))
    return list(map(Pair, _nearest(after, before), after))


def _nearest(fewer: list[Analysis], more: list[Analysis]) -> list[Analysis]:
    """Returns a partner for each of the fewer. Both are longest first, and spare ones are passed for a nearer time."""
    partners, place, spare = [], 0, len(more) - len(fewer)
    for analysis in fewer:
        time = analysis.mean_ns
        while spare and abs(more[place + 1].mean_ns - time) < abs(more[place].mean_ns - time):
            place, spare = place + 1, spare - 1
        partners.append(more[place])
        place += 1
    return partners
