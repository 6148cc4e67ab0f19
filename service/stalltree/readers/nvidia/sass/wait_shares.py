"""Splits the long-scoreboard and barrier stalls by what was waited for, since some of those waits are harmless."""

from collections.abc import Sequence

from stalltree.readers.nvidia.sass import opcodes
from stalltree.readers.nvidia.sass.decoded_kernel import DecodedKernel

_LONG, _BARRIER = "stall.long_scoreboard", "stall.barrier"
_LOADS, _SCATTERED, _COPIES, _IDLE = "blamed.loads", "blamed.scattered", "blamed.copies", "blamed.idle"
_PRODUCTS = "blamed.products"

FACTS = (_LOADS, _SCATTERED, _COPIES, _IDLE, _PRODUCTS)


def add_wait_shares(kernel: DecodedKernel, counters: Sequence[dict[str, float]]) -> None:
    """Gives each instruction its share of the kernel's samples of a stall, under the fact for what it waited for."""
    totals = {stall: sum(each.get(stall, 0.0) for each in counters) for stall in (_LONG, _BARRIER)}
    for index, (operation, own) in enumerate(zip(kernel.operations, counters, strict=True)):
        if own.get(_BARRIER) and operation.role == opcodes.MATRIX_WAIT:
            own[_PRODUCTS] = own[_BARRIER] / totals[_BARRIER]
        if not own.get(_LONG):
            continue
        share = own[_LONG] / totals[_LONG]
        if operation.role == opcodes.GLOBAL_LOAD:
            own[_LOADS] = share
            if own.get("gmem.sectors_excess"):
                own[_SCATTERED] = share
        elif operation.role == opcodes.ASYNC_COPY:
            own[_COPIES] = share
        elif operation.role == opcodes.MBARRIER_WAIT:
            own[_COPIES if _consumes(kernel, index) else _IDLE] = share


def _consumes(kernel: DecodedKernel, index: int) -> bool:
    """Returns whether an mbarrier wait holds up work on a tile. A producer only waits for a stage to be free."""
    beside = kernel.roles_in.get(kernel.loops[index], set())
    if kernel.roles & opcodes.MATRIX:
        return bool(beside & opcodes.MATRIX)
    return opcodes.SHARED_LOAD in beside or beside.isdisjoint({opcodes.BULK_COPY, opcodes.ASYNC_COPY})
