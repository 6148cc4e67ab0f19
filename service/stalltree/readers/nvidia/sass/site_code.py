"""Lists the source text and the costliest instructions of each site, for the HTML report."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from stalltree.figures import MEASURED, MODELLED, shorten
from stalltree.readers.costliest_instructions import LONGEST_TEXT, costliest
from stalltree.readers.nvidia.sass import sites
from stalltree.readers.nvidia.sass.decoded_kernel import DecodedKernel
from stalltree.readers.nvidia.sass.listing import UNREADABLE
from stalltree.v1 import Code, Instruction


def code_of(
    kernel: DecodedKernel, counters: sites.Counters, lines: sites.Lines, groups: sites.Groups, names: Collection[str]
) -> Iterator[Code]:
    """Yields the code of the sites with these names."""
    indices_of: dict[str, list[int]] = defaultdict(list)
    for indices in groups:
        if (name := sites.name_at(kernel, indices[0], lines)) in names:
            indices_of[name] += indices
    caused = list(map(sites.samples_in, counters))
    samples = sum(caused)
    for name, indices in indices_of.items():
        costs = {index: caused[index] if samples else kernel.operations[index].executed for index in indices}
        shown = (_instruction(kernel, index, caused[index], samples) for index in costliest(costs))
        code = Code(site=name, instruction_count=len(indices), instructions=shown)
        leader = max(costs, key=costs.__getitem__)
        if line := lines[leader]:
            code.source = sites.source_of(kernel, line.frame)
        if loop := kernel.loops[leader]:
            code.loop = sites.name_of_region(kernel, loop, lines)
        if samples:
            code.share, code.measure = sum(costs.values()) / samples, "stall samples"
            code.basis = MODELLED if kernel.is_traced else MEASURED
        yield code


def _instruction(kernel: DecodedKernel, index: int, caused: float, all_samples: float) -> Instruction:
    listed = kernel.operations[index].instruction
    text = listed.access if listed.text == UNREADABLE else " ".join(listed.text.split())
    shown = Instruction(address=hex(listed.address), text=shorten(text, LONGEST_TEXT), executed=listed.executed or None)
    if all_samples:
        shown.share = caused / all_samples
        if kernel.is_traced:
            shown.waiting = sites.samples_in(listed.counters) / all_samples
    return shown
