"""Gives each site the ops that take most of its cycles."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from stalltree.figures import MODELLED, shorten
from stalltree.readers.code import LONGEST_TEXT, costliest
from stalltree.readers.tpu.listing import Bundle, Op
from stalltree.v1 import Code, Instruction


class OpCycles:
    """Sums up the cycles of each op under each site's name: those in which it issues, and those that wait for it."""

    def __init__(self, bundles: Sequence[Bundle], weights: Sequence[float]) -> None:
        self._bundles, self._weights = bundles, weights
        self._ops = [(place, op) for place, bundle in enumerate(bundles) for op in bundle.ops]
        self._numbers = {id(op): number for number, (_, op) in enumerate(self._ops)}
        self._cycles: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))

    def add(self, site: str, op: Op, cycles: float) -> None:
        self._cycles[site][self._numbers[id(op)]] += cycles

    def code_of(self, names: Collection[str], total_cycles: float) -> list[Code]:
        return [
            Code(
                site=name,
                instructions=[self._instruction(number, own[number] / total_cycles) for number in costliest(own)],
                instruction_count=len(own),
                share=sum(own.values()) / total_cycles,
                basis=MODELLED,
                measure="cycles",
            )
            for name, own in self._cycles.items()
            if name in names
        ]

    def _instruction(self, number: int, share: float) -> Instruction:
        place, op = self._ops[number]
        text = shorten(" ".join(f"{op.result} = {op.opcode} {op.operands}".split()), LONGEST_TEXT)
        return Instruction(address=self._bundles[place].address, text=text, executed=self._weights[place], share=share)
