"""Gives each line that is a site its source text and its instructions."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from stalltree.figures import MEASURED, MODELLED, shorten
from stalltree.readers.costliest_instructions import LONGEST_TEXT, costliest
from stalltree.readers.nvidia.sass import sites
from stalltree.readers.nvidia.sass.listing import UNREADABLE
from stalltree.readers.nvidia.sass.program import Program
from stalltree.v1 import Code, Instruction


def code_of(
    program: Program, counters: sites.Counters, lines: sites.Lines, groups: sites.Groups, names: Collection[str]
) -> list[Code]:
    """Returns the code of the sites with these names."""
    places_of: dict[str, list[int]] = defaultdict(list)
    for places in groups:
        if (name := sites.name_at(program, places[0], lines)) in names:
            places_of[name] += places
    listed = _Listed(program, counters, lines)
    return [listed.code(name, places) for name, places in places_of.items()]


class _Listed:
    def __init__(self, program: Program, counters: sites.Counters, lines: sites.Lines) -> None:
        self._program, self._lines = program, lines
        self._caused = [sites.samples_in(own) for own in counters]
        self._samples = sum(self._caused)

    def code(self, name: str, places: Sequence[int]) -> Code:
        program = self._program
        costs = {
            place: self._caused[place] if self._samples else program.operations[place].executed for place in places
        }
        code = Code(site=name, instruction_count=len(places), instructions=map(self._instruction, costliest(costs)))
        leader = max(costs, key=costs.__getitem__)
        if line := self._lines[leader]:
            code.source = sites.source_of(program, line.frame)
        if loop := program.loops[leader]:
            code.loop = sites.name_of_region(program, loop, self._lines)
        if self._samples:
            code.share, code.measure = sum(costs.values()) / self._samples, "stall samples"
            code.basis = MODELLED if program.is_traced else MEASURED
        return code

    def _instruction(self, place: int) -> Instruction:
        read = self._program.operations[place].instruction
        text = read.access if read.text == UNREADABLE else " ".join(read.text.split())
        instruction = Instruction(address=f"{read.address:#x}", text=shorten(text, LONGEST_TEXT))
        if read.executed:
            instruction.executed = read.executed
        if self._samples:
            instruction.share = self._caused[place] / self._samples
            if self._program.is_traced:
                instruction.waiting = sites.samples_in(read.counters) / self._samples
        return instruction
