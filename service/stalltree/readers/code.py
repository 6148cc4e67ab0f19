"""Keeps the costliest instructions of a site, for a report to show. The others stay with the reader."""

from collections.abc import Mapping
from heapq import nlargest

LONGEST_TEXT = 160

_INSTRUCTIONS_KEPT = 16


def costliest(costs: Mapping[int, float]) -> list[int]:
    """Returns the places of the costliest instructions, in the order of the listing."""
    return sorted(nlargest(_INSTRUCTIONS_KEPT, costs, key=costs.__getitem__))
