"""Moves each stall sample from the instruction that waited to the one that made it wait. No sample is lost or made."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from stalltree.readers.nvidia.sass.decoded_kernel import DecodedKernel
from stalltree.readers.nvidia.sass.dependences import indices_in, mask_of_roles
from stalltree.readers.nvidia.sass.opcodes import COPY_WAIT, MATRIX_WAIT, MBARRIER_WAIT


class Blame(NamedTuple):
    # For each instruction: its counters, with the stall samples that it caused instead of those taken at it.
    counters: list[dict[str, float]]
    # The part of the scoreboard samples whose cause was found, or None if there are none.
    traced: float | None
    # For each instruction whose result is waited for: the samples moved to it, by the waiter's index.
    waiters: dict[int, dict[int, float]]


def blame(kernel: DecodedKernel) -> Blame:
    counters = [dict(operation.instruction.counters) for operation in kernel.operations]
    if not kernel.is_traced:
        return Blame(counters, None, {})
    words, found, sampled = kernel.opcodes.words, 0.0, 0.0
    waiters: dict[int, dict[int, float]] = defaultdict(dict)
    for stall, roles in words("blame.results").items():
        causes = _result_causes(kernel, stall, mask_of_roles(kernel.operations, roles))
        samples = _samples(kernel, stall)
        found += sum(samples[index] for index in causes)
        sampled += sum(samples.values())
        for cause, taken in _move(kernel, stall, causes, counters).items():
            waiters[cause] |= taken
    for stall, roles in words("blame.syncs").items():
        _move(kernel, stall, _sync_causes(kernel, stall, mask_of_roles(kernel.operations, roles)), counters)
    for stall, roles in words("blame.queues").items():
        _spread(kernel, stall, roles, counters)
    return Blame(counters, found / sampled if sampled else None, dict(waiters))


def _samples(kernel: DecodedKernel, stall: str) -> dict[int, float]:
    """Returns the samples of one stall reason, by the index of the instruction that waited."""
    counts = (operation.instruction.counters.get(stall) for operation in kernel.operations)
    return {index: count for index, count in enumerate(counts) if count}


def _result_causes(kernel: DecodedKernel, stall: str, suspects: int) -> dict[int, int]:
    """Returns, by waiter, the mask of the instructions that it waited for. A waiter with no known cause is left out."""
    causes = {}
    for index in _samples(kernel, stall):
        results, operands, in_flight, _ = kernel.dependences[index]
        if index and kernel.operations[index - 1].role == COPY_WAIT:
            # A wait for copies, like a barrier, is sampled at the next instruction.
            results |= kernel.dependences[index - 1].results
        if kernel.operations[index].role == MBARRIER_WAIT:
            causes[index] = 1 << index
        # A warp has six scoreboards, so a wait can also be for another result that shares one.
        elif found := results & suspects or operands & suspects or in_flight & suspects or operands:
            causes[index] = found
    return causes


def _sync_causes(kernel: DecodedKernel, stall: str, suspects: int) -> dict[int, int]:
    """A barrier or fence is sampled at the next instruction. A wait for WGMMA is sampled at itself."""
    return {
        index: found
        for index in _samples(kernel, stall)
        if kernel.operations[index].role != MATRIX_WAIT and (found := kernel.dependences[index].syncs & suspects)
    }


def _move(
    kernel: DecodedKernel, stall: str, causes: Mapping[int, int], counters: list[dict[str, float]]
) -> dict[int, dict[int, float]]:
    """Shares each waiter's samples among its causes, by how often each ran. Returns `Blame.waiters`."""
    taken: dict[int, dict[int, float]] = defaultdict(dict)
    for index, found in causes.items():
        waiter = kernel.operations[index].executed
        weights = {cause: min(waiter, kernel.operations[cause].executed) for cause in indices_in(found)}
        for cause, samples in _shares(counters[index].pop(stall), weights).items():
            taken[cause][index] = samples
    for cause, by_waiter in taken.items():
        counters[cause][stall] = counters[cause].get(stall, 0.0) + sum(by_waiter.values())
    return taken


def _spread(kernel: DecodedKernel, stall: str, roles: list[str], counters: list[dict[str, float]]) -> None:
    """Shares a throttle stall among the instructions that fill the queue, by the counters in `blame.weights`."""
    by = kernel.opcodes.words("blame.weights").get(stall, [])
    weights = {
        index: next((counters[index][name] for name in by if counters[index].get(name)), operation.executed)
        for index, operation in enumerate(kernel.operations)
        if operation.role in roles and operation.executed
    }
    if weights and (total := sum(each.pop(stall, 0.0) for each in counters)):
        for index, samples in _shares(total, weights).items():
            counters[index][stall] = samples


def _shares(samples: float, weights: Mapping[int, float]) -> dict[int, float]:
    whole = sum(weights.values())
    return {index: samples * weight / whole for index, weight in weights.items()}
