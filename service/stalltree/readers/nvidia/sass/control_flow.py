"""Builds the control-flow graph of the instructions that ran."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from stalltree.readers.nvidia.sass.operations import Operation

# The keys of the table `opcodes.flow`.
JUMP, BRANCH, INDIRECT, CALL, RETURN, EXIT = "jump", "branch", "indirect", "call", "return", "exit"
_INSTRUCTION_BYTES = 16  # From Volta on.


@dataclass(eq=False, slots=True)
class Block:
    """A basic block."""

    # In the list of operations.
    indices: range
    last: Operation
    executed: float
    successors: list["Block"] = field(default_factory=list, repr=False)
    predecessors: list["Block"] = field(default_factory=list, repr=False)
    # The successor that the last instruction calls.
    callee: "Block | None" = field(default=None, repr=False)


def blocks_of(operations: Sequence[Operation]) -> list[Block]:
    """Returns the blocks that ran, in address order. No edge leads through code that never ran."""
    index_of = {operation.instruction.address: index for index, operation in enumerate(operations)}
    targets = {
        index: index_of[operation.number]
        for index, operation in enumerate(operations)
        if operation.flow in (JUMP, BRANCH, CALL) and operation.number in index_of
    }
    starts = {0, len(operations), *targets.values()}
    for index, operation in enumerate(operations):
        if not operation.executed:
            starts |= {index, index + 1}
        elif operation.flow or _next_address(operation) not in index_of:
            starts.add(index + 1)
    blocks = {
        start: Block(range(start, stop), operations[stop - 1], operations[start].executed)
        for start, stop in pairwise(sorted(starts))
        if operations[start].executed
    }
    for block in blocks.values():
        if target := blocks.get(targets.get(block.indices[-1], -1)):
            _link(block, target)
            block.callee = target if block.last.flow == CALL else None
        if _falls_through(block.last) and (following := blocks.get(index_of.get(_next_address(block.last), -1))):
            _link(block, following)
    _link_indirect_branches(list(blocks.values()))
    return list(blocks.values())


def reachable(starts: Iterable[Block], neighbours: Callable[[Block], Iterable[Block]]) -> Iterator[Block]:
    """Yields the starts, and each block that a chain of neighbours leads to, once."""
    pending = list(dict.fromkeys(starts))
    seen = set(pending)
    while pending:
        yield (block := pending.pop())
        for neighbour in neighbours(block):
            if neighbour not in seen:
                seen.add(neighbour)
                pending.append(neighbour)


def callers_of(blocks: Sequence[Block]) -> dict[Block, Block]:
    """Returns, for each block of a subroutine, the block of the subroutine's most executed call."""
    busiest: dict[Block, Block] = {}
    for block in sorted(blocks, key=lambda block: block.executed):
        if block.callee:
            busiest[block.callee] = block
    callers: dict[Block, Block] = {}
    for callee, caller in busiest.items():
        body = list(reachable([callee], lambda block: (each for each in block.successors if each is not block.callee)))
        # The compiler also leaves a long loop with a call that never returns.
        if caller not in body and any(block.last.flow == RETURN for block in body):
            callers |= dict.fromkeys(body, caller)
    return callers


def _next_address(operation: Operation) -> int:
    return operation.instruction.address + _INSTRUCTION_BYTES


def _falls_through(operation: Operation) -> bool:
    return operation.is_conditional or operation.flow not in (JUMP, INDIRECT, RETURN, EXIT)


def _link(source: Block, target: Block) -> None:
    if target not in source.successors:
        source.successors.append(target)
        target.predecessors.append(source)


def _link_indirect_branches(blocks: list[Block]) -> None:
    """A switch's targets are not in its text. A block that ran but has no predecessor follows the latest switch."""
    switch = None
    for block in blocks:
        if switch and not block.predecessors:
            _link(switch, block)
        if block.last.flow == INDIRECT:
            switch = block
