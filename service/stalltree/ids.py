"""Keeps ids apart, where an input uses one twice."""

from collections import Counter


class UniqueIds:
    """Hands out each id once. Its second use becomes `ID#2`, and an empty one becomes its place from 0."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._uses: Counter[str] = Counter()
        self._latest: dict[str, str] = {}

    def claim(self, wanted: str) -> str:
        wanted = wanted or str(len(self._taken))
        id = wanted
        while id in self._taken:
            self._uses[wanted] += 1
            id = f"{wanted}#{self._uses[wanted] + 1}"
        self._taken.add(id)
        self._latest[wanted] = id
        return id

    def latest(self, wanted: str) -> str:
        """Returns the id that the latest claim of `wanted` got, so that a child finds its nearest earlier parent."""
        return self._latest.get(wanted, wanted)
