"""Turns the values of a list of counters into facts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple


class Reading(NamedTuple):
    """Says where a counter stands in the list, and what brings its printed unit to the fact's unit."""

    position: int
    factor: float


class Plan(NamedTuple):
    """Says where each fact can be read in one list of counters, with the preferred counter first."""

    readings: Mapping[str, Sequence[Reading]]
    label_positions: Mapping[str, int]
    unknown_units: list[str]

    def metrics(self, value_at: Callable[[int], float | None], only: Iterable[str] | None = None) -> dict[str, float]:
        """Returns each fact in its own unit, from the first of its counters that has a value.

        `value_at` gives the value as printed at a position. It is asked only for those that are needed.
        """
        metrics = {}
        for name in self.readings if only is None else only:
            for position, factor in self.readings.get(name, ()):
                if (value := value_at(position)) is not None:
                    metrics[name] = _scaled(value, factor)
                    break
        return metrics

    def labels(self, cells: Sequence[str]) -> dict[str, str]:
        """Returns each label whose cell is not blank."""
        return {name: text for name, position in self.label_positions.items() if (text := cells[position].strip())}


def _scaled(value: float, factor: float) -> float:
    """Multiplies, and rounds away the error of doing so in binary: 57% is 0.57, not 0.5700000000000001."""
    return value if factor == 1 else float(f"{value * factor:.15g}")
