"""Finds a listing's loops, and how often each bundle runs."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from stalltree.figures import listed
from stalltree.readers.tpu.listing import Bundle, Op

_CONSTANT = re.compile(r", (\d{1,12})\s*$")


@dataclass
class Loop:
    first: int
    depth: int
    last: int = 0
    exit_constant: int | None = None  # What the exit test compares with.
    last_compared: int | None = None  # The last constant in any other comparison, for a guess at the trips.
    # A pipelined grid runs a few more trips than it has steps, to fill and drain.
    steps: int | None = None

    @property
    def trips(self) -> int:
        limit = self.exit_constant or self.last_compared or 1
        return self.steps if self.steps and (self.steps <= limit or not self.exit_constant) else limit

    @property
    def is_guessed(self) -> bool:
        return not self.exit_constant and not self.steps


def comment_tuple(comment: str, name: str) -> list[int]:
    """Returns the tuple of that name in a DMA's comment."""
    match = re.search(rf"\b{name}: \(([\d, ]{{1,80}})\)", comment)
    return [int(side) for side in re.findall(r"\d{1,12}", match[1])] if match else []


def find_loops(bundles: Sequence[Bundle], delay_slots: int) -> list[Loop]:
    """Returns the loops, outer first. A loop's empty bundles and its closing branch have no depth mark."""
    loops: list[Loop] = []
    inside: list[Loop] = []
    for place, bundle in enumerate(bundles):
        control = [op for op in bundle.ops if op.opcode.startswith(("sbr", "scmp", "dma"))]
        branches = bool(control) and any(op.opcode.startswith("sbr") for op in control)
        depth = max(1, bundle.depth) - 1 if bundle.starts_loop else bundle.depth
        closing = branches and not bundle.starts_loop and inside and inside[-1].last >= place - delay_slots - 1
        deepest_open = depth + 1 if closing else depth
        while inside and inside[-1].depth > deepest_open and place > inside[-1].last and bundle.ops:
            inside.pop()
        if bundle.starts_loop:
            loops.append(Loop(place, depth + 1, place))
            inside.append(loops[-1])
        if inside and bundle.ops:
            _read_trip_counts(inside[-1], control)
            if branches or bundle.depth >= inside[-1].depth:
                reach = place + delay_slots if branches else place
                for loop in inside[-8:]:
                    loop.last = min(len(bundles) - 1, max(loop.last, reach))
    return loops


def _read_trip_counts(loop: Loop, ops: list[Op]) -> None:
    for op in ops:
        if op.opcode.startswith(("scmp.ge", "scmp.lt")) and (constant := _CONSTANT.search(op.operands)):
            if "loop exit test" in op.comment:
                loop.exit_constant = int(constant[1])
            else:
                loop.last_compared = int(constant[1])
        elif (
            op.opcode.startswith("dma") and loop.depth == 1 and (grid := comment_tuple(op.comment, "iteration_bounds"))
        ):
            loop.steps = math.prod(grid)


def guessed_trips(loops: Sequence[Loop]) -> str:
    guessed = [f"{loop.trips:,}" for loop in loops if loop.is_guessed]
    return f"A loop has no constant exit test. Trips assumed: {listed(guessed)}." if guessed else ""


def weights_of(loops: Sequence[Loop], count: int) -> list[float]:
    """Returns how often each bundle runs: the product of the trips of the loops round it."""
    weights, inside = [], [(count, 1.0)]  # Each open loop's last bundle, and its weight.
    starting = {loop.first: loop for loop in loops}
    for place in range(count):
        while inside[-1][0] < place:
            inside.pop()
        if loop := starting.get(place):
            inside.append((loop.last, min(1e18, inside[-1][1] * loop.trips)))
        weights.append(inside[-1][1])
    return weights
