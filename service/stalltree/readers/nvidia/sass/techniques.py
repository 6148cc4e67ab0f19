"""Measures a kernel's instruction mix and software pipelining, so that no rule advises what it already does."""

from collections import defaultdict

from stalltree.readers.nvidia.sass import opcodes
from stalltree.readers.nvidia.sass.decoded_kernel import DecodedKernel
from stalltree.readers.nvidia.sass.dependences import mask_of_roles


def instruction_mix(kernel: DecodedKernel) -> dict[str, float]:
    """Returns each role's share of the instructions that ran, and the shares of the table `opcodes.counted`."""
    tables = kernel.opcodes
    if kernel.listing.is_readable:
        counts = [(each.opcode, each.role, each.executed) for each in kernel.operations]
    else:
        counts = [(opcode, tables.role_of(opcode), count) for opcode, count in kernel.listing.opcode_counts.items()]
    if not (total := sum(count for _, _, count in counts)):
        return {}
    executed: dict[str, float] = defaultdict(float)
    for opcode, role, count in counts:
        executed[f"ops.{role}"] += count
        executed[tables.counted.key_of(opcode)] += count
    facts = [*(f"ops.{role}" for role in tables.all_roles), *tables.words("opcodes.counted")]
    return {fact: executed[fact] / total for fact in facts}


def pipelined_share(kernel: DecodedKernel) -> float | None:
    """Returns the part of the arithmetic in loops that overlaps the copy of a later tile to shared memory."""
    working = kernel.roles & opcodes.MATRIX or opcodes.ARITHMETIC
    in_loops = ((index, each) for index, each in enumerate(kernel.operations) if kernel.loops[index])
    if not (executed := {index: each.executed for index, each in in_loops if each.role in working}):
        return None
    if _bulk_copies_run_ahead(kernel, frozenset(working)):
        return 1.0
    staging = _staging_loads(kernel) | mask_of_roles(kernel.operations, [opcodes.ASYNC_COPY])
    overlapped = sum(count for index, count in executed.items() if kernel.dependences[index].in_flight & staging)
    return overlapped / sum(executed.values())


def _staging_loads(kernel: DecodedKernel) -> int:
    """Returns the global loads whose result is first needed by a store to shared memory."""
    awaited = 0
    for operation, dependences in zip(kernel.operations, kernel.dependences, strict=True):
        if operation.role == opcodes.SHARED_STORE:
            awaited |= dependences.results
    return awaited & mask_of_roles(kernel.operations, [opcodes.GLOBAL_LOAD])


def _bulk_copies_run_ahead(kernel: DecodedKernel, working: frozenset[str]) -> bool:
    """Returns whether TMA copies are issued by a producer loop, or are first issued in a prologue before the loop."""
    copying = {
        loop
        for operation, loop in zip(kernel.operations, kernel.loops, strict=True)
        if operation.role == opcodes.BULK_COPY and operation.executed
    }
    if any(loop and kernel.roles_in[loop].isdisjoint(working) for loop in copying):
        return True
    return any(loop and loop.parent in copying for loop in copying)
