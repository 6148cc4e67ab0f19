"""Keeps the costliest instructions of a site, for a report to show. The others are not put into the facts."""

from collections.abc import Mapping
from heapq import nlargest

LONGEST_TEXT = 160

_INSTRUCTIONS_KEPT = 16


def costliest(costs: Mapping[int, float]) -> list[int]:
    """Returns the keys of the costliest instructions, in rising order."""
    return sorted(nlargest(_INSTRUCTIONS_KEPT, costs, key=costs.__getitem__))
