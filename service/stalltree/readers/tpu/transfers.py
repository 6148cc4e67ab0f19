"""Counts the bytes of the DMAs between HBM and the core, and the DMA waits that no work hides."""

import math
import re
from collections.abc import Iterator, Sequence

from stalltree.readers.tpu.listing import Bundle, Op
from stalltree.readers.tpu.loops import comment_tuple
from stalltree.readers.tpu.machine import Machine

_SIZE = re.compile(r"[^,]*,\s*(\d{1,12})\s*,")
_PREDICATE = re.compile(r"\(!?%\w+\),?")
_ELEMENT = re.compile(r"element_size_in_bytes: (\d{1,12})")
_FLAG = re.compile(r"\[(#allocation\d+[^\]]{0,20})\]")
_FACTS = ("dma.starts", "dma.bytes", "dma.refetched_bytes", "dma.unsized", "dma.exposed", "dma.exposed_bytes")


def _granules(op: Op) -> int | None:
    match = _SIZE.match(_PREDICATE.sub("", op.operands))
    return int(match[1]) if match else None


def _window_bytes(op: Op) -> int | None:
    window, element = comment_tuple(op.comment, "window_bounds"), _ELEMENT.search(op.comment)
    return math.prod(window) * int(element[1]) if window and element else None


def granule_sizes(ops: Sequence[Op]) -> Iterator[float]:
    """Yields the bytes per granule that each DMA implies, which tells old generations from new."""
    for op in ops:
        if "_to_" in op.opcode and (granules := _granules(op)) and (size := _window_bytes(op)):
            yield size / granules


def _runs_and_refetches(op: Op, weight: float) -> tuple[float, float]:
    """Returns how often a DMA is taken to run, and how many of those runs fetch a block again.

    An output's block is written once, and an input of one block is read once. The listing does not show which steps
    share a block of any other input, so each step is taken to fetch one.
    """
    whole, window = comment_tuple(op.comment, "base_bounds"), comment_tuple(op.comment, "window_bounds")
    if not whole or len(whole) != len(window) or not all(window):
        return weight, 0.0
    blocks = math.prod(math.ceil(a / b) for a, b in zip(whole, window, strict=True))
    repeats = min(weight, blocks) if blocks == 1 or op.opcode.endswith("_to_hbm") else weight
    return repeats, max(0.0, repeats - blocks)


def transfer_facts(
    bundles: Sequence[Bundle], weights: Sequence[float], cycles: Sequence[float], machine: Machine
) -> dict[str, float]:
    """Returns the counts and bytes of the DMAs, and of those whose wait is exposed.

    A wait is exposed if it names the sync flag of a DMA that has not had enough cycles to finish.
    Double-buffered DMAs keep their flags in registers, and count as covered.
    """
    facts = dict.fromkeys(_FACTS, 0.0)
    per_cycle = machine.figure("core_bandwidth", math.inf) / (machine.figure("clock") or 1.0) or math.inf
    pending: dict[str, tuple[float, float, float]] = {}  # By flag: when it ends, its bytes and its repeats.
    now = busy_until = 0.0
    for bundle, weight, length in zip(bundles, weights, cycles, strict=True):
        now += length * weight
        for op in [op for op in bundle.ops if op.opcode.startswith("dma")]:
            flag = "".join(_FLAG.findall(op.operands)[-1:])
            if "hbm" in op.opcode:
                granules, (repeats, again) = _granules(op), _runs_and_refetches(op, weight)
                size = granules * machine.figure("dma_granule") if granules else _window_bytes(op) or 0.0
                facts["dma.starts"] += repeats
                facts["dma.bytes"] += size * repeats
                facts["dma.refetched_bytes"] += size * again
                if not size:
                    facts["dma.unsized"] += 1
                if flag:
                    busy_until = max(now, busy_until) + size / per_cycle
                    pending[flag] = busy_until, size, repeats
            elif op.opcode.startswith("dma.done") and flag in pending:
                ends, size, repeats = pending.pop(flag)
                if ends > now:
                    facts["dma.exposed"] += repeats
                    facts["dma.exposed_bytes"] += min(size, (ends - now) * per_cycle) * repeats
                    now = ends
    return facts
