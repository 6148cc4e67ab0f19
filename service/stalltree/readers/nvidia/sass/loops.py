"""Finds the loops of a control-flow graph, and their trip counts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from stalltree.readers.nvidia.sass.control_flow import Block, callers_of, reachable
from stalltree.readers.nvidia.sass.operations import Operation

# Fewer trips are a retry, or the remainder of a loop that the compiler unrolled.
_LEAST_TRIPS = 1.5
# A loop with only these roles spins on an mbarrier. It counts as a wait in the enclosing loop.
_SPIN_ROLES = frozenset({"mbarrier_wait", "branch", "compare", "integer", "uniform", "constant", "other"})


@dataclass(eq=False, slots=True)
class Loop:
    header: Block
    blocks: set[Block]
    # The index of the exit test, which has the line of the `for`.
    test_index: int
    # The mean trip count per entry, after unrolling.
    trips: float
    parent: "Loop | None" = None

    def with_parents(self) -> Iterator["Loop"]:
        loop: Loop | None = self
        while loop:
            yield loop
            loop = loop.parent


def innermost_loops(operations: Sequence[Operation], blocks: Sequence[Block]) -> list[Loop | None]:
    """Returns the innermost loop of each operation. A subroutine counts as part of the loop that calls it most."""
    loops = [
        loop
        for loop in _natural_loops(operations, blocks)
        if loop.trips >= _LEAST_TRIPS and not _spins(loop, operations)
    ]
    innermost: dict[Block, Loop] = {}
    for loop in sorted(loops, key=lambda loop: -len(loop.blocks)):
        loop.parent = innermost.get(next(iter(loop.blocks)))
        innermost |= dict.fromkeys(loop.blocks, loop)
    for block, caller in callers_of(blocks).items():
        if block not in innermost and caller in innermost:
            innermost[block] = innermost[caller]
    by_index: list[Loop | None] = [None] * len(operations)
    for block, loop in innermost.items():
        by_index[block.indices.start : block.indices.stop] = [loop] * len(block.indices)
    return by_index


def _natural_loops(operations: Sequence[Operation], blocks: Sequence[Block]) -> Iterator[Loop]:
    """Yields a loop for each header: a block that dominates one of its own predecessors."""
    bit = {block: 1 << number for number, block in enumerate(blocks)}
    dominators = _dominators(blocks, bit)
    for header in blocks:
        if latches := [block for block in header.predecessors if dominators[block] & bit[header]]:
            body = _body(header, latches)
            entries = sum(_taken(block, header) for block in header.predecessors if block not in body)
            closing = max(latches, key=lambda block: (block.executed, block.indices.start))
            trips = _rounds(header, latches) / entries if entries else 0.0
            yield Loop(header, body, _test_of(closing, operations), trips)


def _rounds(header: Block, latches: list[Block]) -> float:
    """Returns how often a loop's body ran. A header that only tests runs once more, a bare back edge once less."""
    is_body = len(header.indices) > sum(len(block.indices) for block in latches)
    return header.executed if is_body else min(header.executed, sum(block.executed for block in latches))


def _test_of(block: Block, operations: Sequence[Operation]) -> int:
    """Returns the index of the comparison that the block's branch reads, or else of the branch."""
    tests = (index for index in reversed(block.indices) if operations[index].writes & block.last.reads)
    return next(tests, block.indices[-1])


def _body(header: Block, latches: list[Block]) -> set[Block]:
    return set(reachable(latches, lambda block: () if block is header else block.predecessors))


def _dominators(blocks: Sequence[Block], bit: dict[Block, int]) -> dict[Block, int]:
    """Returns, for each block, the bits of the blocks that lie on every path to it."""
    everything = (1 << len(blocks)) - 1
    dominators = dict.fromkeys(blocks, everything)
    changed = True
    while changed:
        changed = False
        for block in blocks:
            shared = everything if block.predecessors and block is not blocks[0] else 0
            for predecessor in block.predecessors:
                shared &= dominators[predecessor]
            if shared | bit[block] != dominators[block]:
                dominators[block], changed = shared | bit[block], True
    return dominators


def _taken(source: Block, target: Block) -> float:
    """Returns how often an edge was taken. The report counts only instructions, so the other exits are subtracted."""
    others = [block for block in source.successors if block is not target and len(block.predecessors) == 1]
    left = source.last.executed - sum(block.executed for block in others)
    # A warp that diverges takes both ways.
    return min(target.executed, left if left > 0 else source.last.executed)


def _spins(loop: Loop, operations: Sequence[Operation]) -> bool:
    roles = {operations[index].role for block in loop.blocks for index in block.indices}
    return "mbarrier_wait" in roles and roles <= _SPIN_ROLES
