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
Waiters = Mapping[int, Mapping[int, float]]


class Sites:
    """`counters` and `lines` have the same indices as the kernel's operations."""

    def __init__(self, kernel: DecodedKernel, counters: Counters, lines: Lines, waiters: Waiters) -> None:
        self.kernel, self.counters, self.lines, self._waiters = kernel, counters, lines, waiters
        self.groups = self._groups()

    def _groups(self) -> list[list[int]]:
        """Groups the instructions' indices by source line and opcode, with the most sampled instruction first.

        Instructions without a source line are grouped by loop and opcode, and an instruction that has a large share
        of any counter is a group of its own.
        """
        groups: dict[object, list[int]] = defaultdict(list)
        kernel, totals = self.kernel, summed(self.counters)
        for index, (operation, own) in enumerate(zip(kernel.operations, self.counters, strict=True)):
            if any(own.values()):
                large = (value > _LARGE_SHARE * totals[name] for name, value in own.items() if value)
                key = self.lines[index] or (kernel.loops[index] if kernel.is_traced and not any(large) else index)
                groups[key, operation.opcode].append(index)
        return [sorted(indices, key=lambda index: -samples_in(self.counters[index])) for indices in groups.values()]

    def line_sites(self) -> list[Site]:
        return sites_of(
            Line(self.name_at(indices[0]), self._text(indices), _sum_at(self.counters, indices))
            for indices in self.groups
        )

    def entry_site(self) -> list[Site]:
        """Returns the line at which the kernel starts, which is the site of advice on the launch configuration."""
        for instruction, line in zip(self.kernel.listing.instructions, self.lines, strict=True):
            if line and instruction.address >= self.kernel.listing.entry:
                text = self.source_of(line.frame)
                return [Site(name=line.frame.name, kind="line", metrics={"code.entry": 1}, labels={"text": text})]
        return []

    def region_sites(self) -> list[Site]:
        """Returns a site for each loop without its inner loops, and one for the code outside them all."""
        indices_in: dict[Loop | None, list[int]] = defaultdict(list)
        for index, loop in enumerate(self.kernel.loops):
            indices_in[loop].append(index)
        sampled = [operation.instruction.counters for operation in self.kernel.operations]
        own = {loop: samples_in(_sum_at(sampled, indices)) for loop, indices in indices_in.items()}
        if not any(indices_in) or not (total := sum(own.values())) or len(indices_in) > _MOST_LOOPS:
            return []
        within: dict[Loop, float] = defaultdict(float)
        for loop, samples in own.items():
            for holder in loop.with_parents() if loop else ():
                within[holder] += samples
        sites = []
        for copies in self._copies_of_each_loop(indices_in):
            metrics = _sum_at(self.counters, (index for loop in copies for index in indices_in[loop]))
            samples = sum(own[loop] for loop in copies)
            # A region that fills a queue also stalls warps in other regions. Asynchronous copies overlap all regions.
            reach = total if _COPIES & metrics.keys() else max(samples, samples_in(metrics))
            metrics |= {"region.time": samples / total, "region.reach": reach / total}
            if loops := [loop for loop in copies if loop]:
                longest = max(loops, key=within.__getitem__)
                metrics |= {"loop.time": sum(within[loop] for loop in loops) / total, "loop.trips": longest.trips}
            sites.append(Site(name=self.name_of_region(copies[0]), kind="region", metrics=metrics))
        return sites

    def _copies_of_each_loop(self, loops: Iterable[Loop | None]) -> list[list[Loop | None]]:
        """Groups the loops of one line and depth. Unrolling a loop leaves several copies of each loop inside it."""
        groups: dict[tuple[str, int], list[Loop | None]] = defaultdict(list)
        for loop in loops:
            depth = len(list(loop.with_parents())) if loop else 0
            groups[self.name_of_region(loop), depth].append(loop)
        return list(groups.values())

    def name_at(self, index: int) -> str:
        line = self.lines[index]
        return line.frame.name if line else f"{self.kernel.operations[index].instruction.address:#x}"

    def name_of_region(self, loop: Loop | None) -> str:
        if loop is None:
            return "outside the loops"
        return self.name_at(loop.test_index if self.lines[loop.test_index] else loop.header.indices.start)

    def source_of(self, frame: Frame) -> str:
        text = self.kernel.listing.source.get(frame.path, {}).get(frame.line, "")
        return shorten(" ".join(text.split()), LONGEST_TEXT)

    def _text(self, indices: list[int]) -> str:
        first, line = self.kernel.operations[indices[0]], self.lines[indices[0]]
        instructions = f"{len(indices):,} x {first.opcode}" if len(indices) > 1 else first.opcode
        if not first.opcode:
            return "code that the report does not hold, such as that of printf"
        if first.opcode == UNREADABLE:
            instructions = first.instruction.access
        if line is None:
            return instructions if len(indices) > 1 or first.opcode == UNREADABLE else first.instruction.text
        if line.stands_for:
            instructions = f"{instructions} of {line.stands_for.name}, called near here".lstrip()
        if (awaited := self._awaited_at(indices)) and awaited != line.frame:
            instructions += f", awaited at {awaited.name}"
        source = self.source_of(line.frame)
        return f"{source}  [{instructions}]" if source and instructions else source or instructions

    def _awaited_at(self, indices: list[int]) -> Frame | None:
        """Returns the line that waited longest for these instructions. Nsight Compute shows the stall there."""
        samples: dict[Frame, float] = defaultdict(float)
        for index in indices:
            for waiter, count in self._waiters.get(index, {}).items():
                if line := self.lines[waiter]:
                    samples[line.frame] += count
        return max(samples, key=samples.__getitem__, default=None)


def _sum_at(counters: Counters, indices: Iterable[int]) -> dict[str, float]:
    return summed(counters[index] for index in indices)


def samples_in(counters: Mapping[str, float]) -> float:
    return sum(count for name, count in counters.items() if name.startswith(_STALL))
