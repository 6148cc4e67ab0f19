"""Lists the source text and the costliest instructions of each site, for the HTML report."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from stalltree.figures import MEASURED, MODELLED, shorten
from stalltree.readers.costliest_instructions import LONGEST_TEXT, costliest
from stalltree.readers.nvidia.sass.decoded_kernel import DecodedKernel
from stalltree.readers.nvidia.sass.listing import UNREADABLE
from stalltree.readers.nvidia.sass.sites import Sites, samples_in
from stalltree.v1 import Code, Instruction


def code_of(sites: Sites, names: Collection[str]) -> Iterator[Code]:
    """Yields the code of the sites with these names."""
    indices_of: dict[str, list[int]] = defaultdict(list)
    for indices in sites.groups:
        if (name := sites.name_at(indices[0])) in names:
            indices_of[name] += indices
    kernel, caused = sites.kernel, list(map(samples_in, sites.counters))
    samples = sum(caused)
    for name, indices in indices_of.items():
        costs = {index: caused[index] if samples else kernel.operations[index].executed for index in indices}
        shown = (_instruction(kernel, index, caused[index], samples) for index in costliest(costs))
        code = Code(site=name, instruction_count=len(indices), instructions=shown)
        leader = max(costs, key=costs.__getitem__)
        if line := sites.lines[leader]:
            code.source = sites.source_of(line.frame)
        if loop := kernel.loops[leader]:
            code.loop = sites.name_of_region(loop)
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
            shown.waiting = samples_in(listed.counters) / all_samples
    return shown
