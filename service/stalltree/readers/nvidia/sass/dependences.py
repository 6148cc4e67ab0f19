"""Works out what each instruction can be waiting for.

A slow (variable-latency) instruction is in flight from its issue until another instruction reads its result. Only that
first reader waits. A set of instructions is a bit mask over their indices in the listing.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from stalltree.readers.nvidia.sass.control_flow import Block
from stalltree.readers.nvidia.sass.opcodes import ASYNC_COPY, COPY_WAIT
from stalltree.readers.nvidia.sass.operations import Operation


class Dependences(NamedTuple):
    """The instructions that can stall one instruction, on any path that leads to it."""

    # The slow instructions whose registers, predicates or copies this instruction is the first to read.
    results: int = 0
    # The slow instructions that may still have to read a register that this instruction overwrites.
    operands: int = 0
    in_flight: int = 0
    # The latest barriers and the latest fences.
    syncs: int = 0


class _State(NamedTuple):
    in_flight: int = 0
    reading: int = 0
    syncs: int = 0


class _Effect(NamedTuple):
    """What one instruction does to the state."""

    needs: int
    overwrites: int
    ends: _State
    starts: _State


def indices_in(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def mask_of_roles(operations: Sequence[Operation], roles: Collection[str]) -> int:
    """Returns the mask of the instructions that ran and have one of these roles."""
    return sum(1 << index for index, each in enumerate(operations) if each.role in roles and each.executed)


def dependences_of(
    operations: Sequence[Operation], blocks: Sequence[Block], slow: int, sync_kinds: Sequence[int]
) -> list[Dependences]:
    """Returns the dependences of each operation. A barrier replaces earlier barriers, and a fence earlier fences."""
    effects = _effects(operations, slow, sync_kinds)
    found = [Dependences()] * len(operations)
    at_start = dict.fromkeys(blocks, _State())
    stale = set(blocks)
    while stale:
        for block in blocks:
            if block not in stale:
                continue
            stale.remove(block)
            in_flight, reading, syncs = at_start[block]
            for index in block.indices:
                needs, overwrites, ends, starts = effects[index]
                found[index] = Dependences(in_flight & needs, reading & overwrites, in_flight, syncs)
                in_flight = in_flight & ~ends.in_flight | starts.in_flight
                reading = reading & ~ends.reading | starts.reading
                syncs = syncs & ~ends.syncs | starts.syncs
            for successor in block.successors:
                before = at_start[successor]
                merged = _State(in_flight | before.in_flight, reading | before.reading, syncs | before.syncs)
                if merged != before:
                    at_start[successor] = merged
                    stale.add(successor)
    return found


def _effects(operations: Sequence[Operation], slow: int, sync_kinds: Sequence[int]) -> list[_Effect]:
    writers: dict[str, int] = defaultdict(int)
    readers: dict[str, int] = defaultdict(int)
    guarded: dict[str, int] = defaultdict(int)
    for index in indices_in(slow):
        guarded[operations[index].guard] |= 1 << index
        for register in operations[index].writes:
            writers[register] |= 1 << index
        for register in operations[index].reads:
            # A predicate is read at once, and registers only when the instruction leaves its queue.
            readers[register] |= 0 if "P" in register else 1 << index
    copies = mask_of_roles(operations, [ASYNC_COPY])
    effects = []
    for index, operation in enumerate(operations):
        own, needs, overwrites = 1 << index, 0, 0
        for register in operation.reads:
            needs |= writers[register]
        for register in operation.writes:
            # The two arms of an `if` can write one register without waiting for each other.
            needs |= writers[register] & ~guarded[_opposite(operation.guard)]
            overwrites |= readers[register]
        arrived = needs
        if operation.role == COPY_WAIT:
            needs |= copies
            # A wait with a count above 0 leaves the latest copies in flight.
            arrived |= 0 if operation.number else copies
        kind = next((kind for kind in sync_kinds if kind & own), 0)
        has_result = operation.writes or operation.role == ASYNC_COPY
        starts = _State(own & slow if has_result else 0, own & slow, own & kind)
        effects.append(_Effect(needs, overwrites, _State(arrived, arrived | overwrites, kind), starts))
    return effects


def _opposite(guard: str) -> str:
    return guard[1:] if guard.startswith("!") else f"!{guard}"
