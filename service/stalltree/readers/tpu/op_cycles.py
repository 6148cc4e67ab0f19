"""Gives each site the ops that take most of its cycles."""

from collections import defaultdict
from collections.abc import Sequence

from stalltree.figures import MODELLED, shorten
from stalltree.readers.costliest_instructions import LONGEST_TEXT, costliest
from stalltree.readers.tpu.listing import Bundle, Op
from stalltree.v1 import Code

# By site and op: the cycles in which the op issues, and the cycles spent waiting for the op.
# Two ops with the same text compare equal, so the key of an op is its id().
OpCycles = dict[str, dict[int, float]]


def code_of(cycles: OpCycles, total_cycles: float, bundles: Sequence[Bundle], weights: Sequence[float]) -> list[Code]:
    code: dict[str, Code] = {}
    sites_showing: dict[int, list[str]] = defaultdict(list)
    for name, own in cycles.items():
        share = sum(own.values()) / total_cycles
        code[name] = Code(site=name, instruction_count=len(own), share=share, basis=MODELLED, measure="cycles")
        for identity in costliest(own):
            sites_showing[identity].append(name)
    for bundle, weight in zip(bundles, weights, strict=True):
        for op in bundle.ops:
            for name in sites_showing.get(id(op), ()):
                share = cycles[name][id(op)] / total_cycles
                code[name].instructions.add(address=bundle.address, text=_text(op), executed=weight, share=share)
    return list(code.values())


def _text(op: Op) -> str:
    return shorten(" ".join(f"{op.result} = {op.opcode} {op.operands}".split()), LONGEST_TEXT)
