"""Axes for plots. Positions are percentages, so that a plot fits any screen while its text keeps its size."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from stalltree.figures import figure, scale_of

_MOST_TICKS = 6


class Axis(NamedTuple):
    low: float
    high: float
    ticks: list[tuple[float, str]]  # Each is a position and its text.
    unit: str

    def position(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)


def linear(low: float, high: float, unit: str = "", size: float = 1.0) -> Axis:
    """Returns an axis with ticks at its start and at round values, which are printed as multiples of `size`."""
    axis = Axis(low, high, [], unit)
    least = (high - low) / size / _MOST_TICKS
    power = 10.0 ** math.floor(math.log10(least))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
    values = [count * step for count in range(math.floor(high / size / step + 1e-9) + 1)]
    for value in (low / size, *(value for value in values if value > low / size + step / 2)):
        axis.ticks.append((axis.position(value * size), f"{value:,.4g}"))
    return axis


def of_time(times_ns: Iterable[float]) -> Axis:
    longest = max(times_ns) or 1.0
    size, unit = scale_of(longest, "ns")
    return linear(0.0, longest, unit, size)


def of_speedup(highest: float) -> Axis:
    return linear(1.0, max(1.1, 1 + 1.05 * (highest - 1)), "times as fast")


class LogAxis:
    """An axis between two powers of ten, with some room around the values."""

    def __init__(self, values: Iterable[float], unit: str) -> None:
        powers = [math.log10(value) for value in values]
        self._low, self._high = math.floor(min(powers) - 0.2), math.ceil(max(powers) + 0.2)
        self.low, self.high = 10.0**self._low, 10.0**self._high
        marked = range(self._low, self._high + 1, math.ceil((self._high - self._low) / _MOST_TICKS))
        self.ticks = [(self.position(10.0**power), figure(10.0**power, unit)) for power in marked]

    def position(self, value: float) -> float:
        return round(100 * (math.log10(value) - self._low) / (self._high - self._low), 2)
