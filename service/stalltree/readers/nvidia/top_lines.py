"""Makes sites of the source lines with the largest counts."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from heapq import nlargest
from typing import NamedTuple

from stalltree.figures import shorten
from stalltree.v1 import Site

# The lines kept for each counter. The others are summed into one site, so that shares stay right.
_LINES_KEPT = 12


class Line(NamedTuple):
    """A source line, or the instructions of one opcode on that line. All parts of a line have the same name."""

    name: str
    code: str
    metrics: Mapping[str, float]


def summed(parts: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """Returns the sum of each counter that is not always 0."""
    totals: dict[str, float] = defaultdict(float)
    for part in parts:
        for name, value in part.items():
            if value:
                totals[name] += value
    return dict(totals)


def sites_of(lines: Iterable[Line]) -> list[Site]:
    """Returns sites for each line that is among the largest by some counter, and one site for all the others."""
    lines = [line._replace(metrics=summed([line.metrics])) for line in lines if any(line.metrics.values())]
    amounts: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for line in lines:
        for counter, value in line.metrics.items():
            amounts[counter][line.name] += value
    kept = {name for by_line in amounts.values() for name in nlargest(_LINES_KEPT, by_line, key=by_line.__getitem__)}
    sites = [
        Site(name=name, kind="line", metrics=metrics, labels={"text": shorten(" ".join(code.split()), 200)})
        for name, code, metrics in lines
        if name in kept
    ]
    if rest := summed(line.metrics for line in lines if line.name not in kept):
        sites.append(Site(name="other lines", kind="rest", metrics=rest))
    return sites
