"""Sums the instructions' counters into the sites that rules read: source lines, and regions (loop bodies)."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from stalltree.figures import shorten
from stalltree.readers.costliest_instructions import LONGEST_TEXT
from stalltree.readers.nvidia.sass.decoded_kernel import DecodedKernel
from stalltree.readers.nvidia.sass.listing import UNREADABLE, Frame
from stalltree.readers.nvidia.sass.loops import Loop
from stalltree.readers.nvidia.sass.user_lines import UserLine
from stalltree.readers.nvidia.top_lines import Line, sites_of, summed
from stalltree.v1 import Site

_STALL = "stall."
_COPIES = {"ops.async_copy", "ops.bulk_copy"}
_MOST_LOOPS = 2_000  # A server takes only so many sites.
_LARGE_SHARE = 0.1

Counters = Sequence[Mapping[str, float]]
Lines = Sequence[UserLine | None]
Groups = Sequence[list[int]]
Waiters = Mapping[int, Mapping[int, float]]


def groups_of(kernel: DecodedKernel, counters: Counters, lines: Lines) -> Groups:
    """Groups the instructions' indices by source line and opcode, with the most sampled instruction first.

    Instructions without a source line are grouped by loop and opcode, and an instruction that has a large share of
    any counter is a group of its own.
    """
    groups: dict[object, list[int]] = defaultdict(list)
    totals = summed(counters)
    for index, operation in enumerate(kernel.operations):
        if any(counters[index].values()):
            large = (value > _LARGE_SHARE * totals[name] for name, value in counters[index].items() if value)
            key = lines[index] or (kernel.loops[index] if kernel.is_traced and not any(large) else index)
            groups[key, operation.opcode].append(index)
    return [sorted(indices, key=lambda index: -samples_in(counters[index])) for indices in groups.values()]


def line_sites(kernel: DecodedKernel, counters: Counters, lines: Lines, groups: Groups, waiters: Waiters) -> list[Site]:
    return sites_of(
        Line(name_at(kernel, indices[0], lines), _text(kernel, indices, lines, waiters), _sum_at(counters, indices))
        for indices in groups
    )


def entry_site(kernel: DecodedKernel, lines: Lines) -> list[Site]:
    """Returns the line at which the kernel starts, which is the site of advice on the launch configuration."""
    for instruction, line in zip(kernel.listing.instructions, lines, strict=True):
        if line and instruction.address >= kernel.listing.entry:
            text = source_of(kernel, line.frame)
            return [Site(name=line.frame.name, kind="line", metrics={"code.entry": 1}, labels={"text": text})]
    return []


def region_sites(kernel: DecodedKernel, counters: Counters, lines: Lines) -> list[Site]:
    """Returns a site for each loop without its inner loops, and one for the code outside them all."""
    indices_in: dict[Loop | None, list[int]] = defaultdict(list)
    for index, loop in enumerate(kernel.loops):
        indices_in[loop].append(index)
    sampled = [operation.instruction.counters for operation in kernel.operations]
    own = {loop: samples_in(_sum_at(sampled, indices)) for loop, indices in indices_in.items()}
    if not any(indices_in) or not (total := sum(own.values())) or len(indices_in) > _MOST_LOOPS:
        return []
    within: dict[Loop, float] = defaultdict(float)
    for loop, samples in own.items():
        for holder in loop.with_parents() if loop else ():
            within[holder] += samples
    sites = []
    for copies in _copies_of_each_loop(kernel, indices_in, lines):
        metrics = _sum_at(counters, (index for loop in copies for index in indices_in[loop]))
        samples = sum(own[loop] for loop in copies)
        # A region that fills a queue also stalls warps in other regions. Asynchronous copies overlap all regions.
        reach = total if _COPIES & metrics.keys() else max(samples, samples_in(metrics))
        metrics |= {"region.time": samples / total, "region.reach": reach / total}
        if loops := [loop for loop in copies if loop]:
            longest = max(loops, key=within.__getitem__)
            metrics |= {"loop.time": sum(within[loop] for loop in loops) / total, "loop.trips": longest.trips}
        sites.append(Site(name=name_of_region(kernel, copies[0], lines), kind="region", metrics=metrics))
    return sites


def _copies_of_each_loop(kernel: DecodedKernel, loops: Iterable[Loop | None], lines: Lines) -> list[list[Loop | None]]:
    """Groups the loops of one line and depth. Unrolling a loop leaves several copies of each loop inside it."""
    groups: dict[tuple[str, int], list[Loop | None]] = defaultdict(list)
    for loop in loops:
        depth = len(list(loop.with_parents())) if loop else 0
        groups[name_of_region(kernel, loop, lines), depth].append(loop)
    return list(groups.values())


def _sum_at(counters: Counters, indices: Iterable[int]) -> dict[str, float]:
    return summed(counters[index] for index in indices)


def samples_in(counters: Mapping[str, float]) -> float:
    return sum(count for name, count in counters.items() if name.startswith(_STALL))


def name_at(kernel: DecodedKernel, index: int, lines: Lines) -> str:
    line = lines[index]
    return line.frame.name if line else f"{kernel.operations[index].instruction.address:#x}"


def name_of_region(kernel: DecodedKernel, loop: Loop | None, lines: Lines) -> str:
    if loop is None:
        return "outside the loops"
    return name_at(kernel, loop.test_index if lines[loop.test_index] else loop.header.indices.start, lines)


def source_of(kernel: DecodedKernel, frame: Frame) -> str:
    return shorten(" ".join(kernel.listing.source.get(frame.path, {}).get(frame.line, "").split()), LONGEST_TEXT)


def _text(kernel: DecodedKernel, indices: list[int], lines: Lines, waiters: Waiters) -> str:
    first, line = kernel.operations[indices[0]], lines[indices[0]]
    instructions = f"{len(indices):,} x {first.opcode}" if len(indices) > 1 else first.opcode
    if not first.opcode:
        return "code that the report does not hold, such as that of printf"
    if first.opcode == UNREADABLE:
        instructions = first.instruction.access
    if line is None:
        return instructions if len(indices) > 1 or first.opcode == UNREADABLE else first.instruction.text
    if line.stands_for:
        instructions = f"{instructions} of {line.stands_for.name}, called near here".lstrip()
    if (awaited := _awaited_at(indices, lines, waiters)) and awaited != line.frame:
        instructions += f", awaited at {awaited.name}"
    source = source_of(kernel, line.frame)
    return f"{source}  [{instructions}]" if source and instructions else source or instructions


def _awaited_at(indices: list[int], lines: Lines, waiters: Waiters) -> Frame | None:
    """Returns the line that waited longest for these instructions, which is where Nsight Compute shows the stall."""
    samples: dict[Frame, float] = defaultdict(float)
    for index in indices:
        for waiter, count in waiters.get(index, {}).items():
            if line := lines[waiter]:
                samples[line.frame] += count
    return max(samples, key=samples.__getitem__, default=None)
