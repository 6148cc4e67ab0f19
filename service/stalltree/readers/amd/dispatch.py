"""Holds what one pass recorded of one dispatch."""

import math
import re
from dataclasses import dataclass, field

from stalltree.knowledge.counters.catalogue import Catalogue, counter_key

CYCLES = "grbm_gui_active"
# This counter accumulates the level counter listed before it, so only its pass's file name says what it holds.
_ACCUMULATOR = "sq_accum_prev_hires"
_SUFFIX = re.compile(r"( \[clone \.kd\]| \(\.kd\)|\.kd)$")
_SIZES = {"grid_size": "grd", "workgroup_size": "wgr"}  # With the names that rocprof 1 gives them.


@dataclass(eq=False, slots=True)
class Dispatch:
    id: str
    name: str
    agent: str
    process: str
    start: float | None = None
    duration: float | None = None
    # The names of all the counters that were collected, known or not. They tell one pass from another.
    collected: frozenset[str] = frozenset()
    # The known counters and the launch's sizes, by `counter_key`.
    counters: dict[str, float] = field(default_factory=dict)

    @property
    def shape(self) -> tuple[float | None, ...]:
        return tuple(self.counters.get(name, self.counters.get(earlier)) for name, earlier in _SIZES.items())

    def multiply_sides(self) -> None:
        """Computes the grid and workgroup sizes, if only their x, y and z were recorded."""
        for name in _SIZES:
            columns = (f"{name}_{side}" for side in "xyz")
            if sides := [self.counters.pop(column) for column in columns if column in self.counters]:
                self.counters.setdefault(name, math.prod(sides))

    def name_levels(self, level: str, catalogue: Catalogue) -> None:
        """Copies the counters to the names `LEVEL:COUNTER`, for each level counter that this pass accumulates.

        A latency is a level counter divided by an event count, and both must come from the same pass.
        """
        accumulated = [name.removesuffix("_accum") for name in self.counters if name.endswith("_accum")]
        for prefix in filter(None, (counter_key(level), *accumulated)):
            named = {f"{prefix}:{name}": value for name, value in self.counters.items()}
            self.counters |= {name: value for name, value in named.items() if catalogue.knows(name)}


def kernel_name(text: str) -> str:
    return _SUFFIX.sub("", text.strip())


def is_size(counter: str) -> bool:
    """Tells whether a column holds the size of the grid or of the workgroup, or one of their sides."""
    return counter.startswith(tuple(_SIZES)) or counter in _SIZES.values()


def is_wanted(counter: str, catalogue: Catalogue) -> bool:
    """Tells whether a counter, named by its `counter_key`, can give a fact."""
    return catalogue.knows(counter) or counter == _ACCUMULATOR or is_size(counter)
