"""Gives each site the ops that take most of its cycles."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from stalltree.figures import MODELLED, shorten
from stalltree.readers.costliest_instructions import LONGEST_TEXT, costliest
from stalltree.readers.tpu.listing import Bundle, Op
from stalltree.v1 import Code, Instruction


class OpCycles:
    """Sums each op's cycles by site: the cycles in which the op issues, and the cycles spent waiting for the op."""

    def __init__(self, bundles: Sequence[Bundle], weights: Sequence[float]) -> None:
        self._bundles, self._weights = bundles, weights
        # Two ops with the same text compare equal, so the key is the op's id().
        self._cycles: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))

    def add(self, site: str, op: Op, cycles: float) -> None:
        self._cycles[site][id(op)] += cycles

    def code_of(self, names: Collection[str], total_cycles: float) -> list[Code]:
        cycles = {name: own for name, own in self._cycles.items() if name in names}
        code: dict[str, Code] = {}
        sites_showing: dict[int, list[str]] = defaultdict(list)
        for name, own in cycles.items():
            share = sum(own.values()) / total_cycles
            code[name] = Code(site=name, instruction_count=len(own), share=share, basis=MODELLED, measure="cycles")
            for identity in costliest(own):
                sites_showing[identity].append(name)
        for bundle, weight in zip(self._bundles, self._weights, strict=True):
            for op in bundle.ops:
                for name in sites_showing.get(id(op), ()):
                    share = cycles[name][id(op)] / total_cycles
                    code[name].instructions.append(
                        Instruction(address=bundle.address, text=_text(op), executed=weight, share=share)
                    )
        return list(code.values())


def _text(op: Op) -> str:
    return shorten(" ".join(f"{op.result} = {op.opcode} {op.operands}".split()), LONGEST_TEXT)
