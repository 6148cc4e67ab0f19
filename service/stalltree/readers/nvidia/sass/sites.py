"""Sums instructions up into the sites that rules read: lines, and the regions that loops divide the kernel into."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from stalltree.figures import shorten
from stalltree.readers.costliest_instructions import LONGEST_TEXT
from stalltree.readers.nvidia.sass.lines import UserLine
from stalltree.readers.nvidia.sass.listing import UNREADABLE, Frame
from stalltree.readers.nvidia.sass.loops import Loop
from stalltree.readers.nvidia.sass.program import Program
from stalltree.readers.nvidia.sites import Line, sites_of, summed
from stalltree.v1 import Site

_STALL = "stall."
_COPIES = {"ops.async_copy", "ops.bulk_copy"}
_MOST_LOOPS = 2_000  # A server takes only so many sites.
_STANDS_OUT = 0.1

Counters = Sequence[Mapping[str, float]]
Lines = Sequence[UserLine | None]
Groups = Sequence[list[int]]
Waiters = Mapping[int, Mapping[int, float]]


def groups_of(program: Program, counters: Counters, lines: Lines) -> Groups:
    """Returns the places of each opcode on a line, so that a finding shows the instructions that it is about.

    Without a line, the instructions of one opcode in one loop are one group, named after the one with most
    samples. One that stands out is a group of its own.
    """
    groups: dict[object, list[int]] = defaultdict(list)
    totals = summed(counters)
    for place, operation in enumerate(program.operations):
        if any(counters[place].values()):
            stands_out = any(value > _STANDS_OUT * totals[name] for name, value in counters[place].items() if value)
            without_line = program.loops[place] if program.is_traced and not stands_out else place
            groups[lines[place] or without_line, operation.opcode].append(place)
    return [sorted(places, key=lambda place: -samples_in(counters[place])) for places in groups.values()]


def line_sites(program: Program, counters: Counters, lines: Lines, groups: Groups, waiters: Waiters) -> list[Site]:
    return sites_of(
        Line(name_at(program, places[0], lines), _text(program, places, lines, waiters), _sum_at(counters, places))
        for places in groups
    )


def entry_site(program: Program, lines: Lines) -> list[Site]:
    """Returns the line at which the kernel starts, which is the site of advice on how it is launched."""
    for instruction, line in zip(program.listing.instructions, lines, strict=True):
        if line and instruction.address >= program.listing.entry:
            text = source_of(program, line.frame)
            return [Site(name=line.frame.name, kind="line", metrics={"code.entry": 1}, labels={"text": text})]
    return []


def region_sites(program: Program, counters: Counters, lines: Lines) -> list[Site]:
    """Returns a site for each loop without its inner loops, and one for the code outside them all."""
    places_in: dict[Loop | None, list[int]] = defaultdict(list)
    for place, loop in enumerate(program.loops):
        places_in[loop].append(place)
    sampled = [operation.instruction.counters for operation in program.operations]
    own = {loop: samples_in(_sum_at(sampled, places)) for loop, places in places_in.items()}
    if not any(places_in) or not (total := sum(own.values())) or len(places_in) > _MOST_LOOPS:
        return []
    within: dict[Loop, float] = defaultdict(float)
    for loop, samples in own.items():
        for holder in loop.with_parents() if loop else ():
            within[holder] += samples
    sites = []
    for copies in _copies_of_each_loop(program, places_in, lines):
        metrics = _sum_at(counters, (place for loop in copies for place in places_in[loop]))
        samples = sum(own[loop] for loop in copies)
        # A region that crowds a queue also holds up the warps elsewhere, and its tile copies go on beside all of them.
        reach = total if _COPIES & metrics.keys() else max(samples, samples_in(metrics))
        metrics |= {"region.time": samples / total, "region.reach": reach / total}
        if loops := [loop for loop in copies if loop]:
            longest = max(loops, key=within.__getitem__)
            metrics |= {"loop.time": sum(within[loop] for loop in loops) / total, "loop.trips": longest.trips}
        sites.append(Site(name=name_of_region(program, copies[0], lines), kind="region", metrics=metrics))
    return sites


def _copies_of_each_loop(program: Program, loops: Iterable[Loop | None], lines: Lines) -> list[list[Loop | None]]:
    """Groups the loops of one line and depth. Unrolling a loop leaves several copies of each loop inside it."""
    groups: dict[tuple[str, int], list[Loop | None]] = defaultdict(list)
    for loop in loops:
        depth = len(list(loop.with_parents())) if loop else 0
        groups[name_of_region(program, loop, lines), depth].append(loop)
    return list(groups.values())


def _sum_at(counters: Counters, places: Iterable[int]) -> dict[str, float]:
    return summed(counters[place] for place in places)


def samples_in(counters: Mapping[str, float]) -> float:
    return sum(count for name, count in counters.items() if name.startswith(_STALL))


def name_at(program: Program, place: int, lines: Lines) -> str:
    line = lines[place]
    return line.frame.name if line else f"{program.operations[place].instruction.address:#x}"


def name_of_region(program: Program, loop: Loop | None, lines: Lines) -> str:
    if loop is None:
        return "outside the loops"
    return name_at(program, loop.test_place if lines[loop.test_place] else loop.header.places.start, lines)


def source_of(program: Program, frame: Frame) -> str:
    return shorten(" ".join(program.listing.source.get(frame.path, {}).get(frame.line, "").split()), LONGEST_TEXT)


def _text(program: Program, places: list[int], lines: Lines, waiters: Waiters) -> str:
    first, line = program.operations[places[0]], lines[places[0]]
    instructions = f"{len(places):,} x {first.opcode}" if len(places) > 1 else first.opcode
    if not first.opcode:
        return "code that the report does not hold, such as that of printf"
    if first.opcode == UNREADABLE:
        instructions = first.instruction.access
    if line is None:
        return instructions if len(places) > 1 or first.opcode == UNREADABLE else first.instruction.text
    if line.stands_for:
        instructions = f"{instructions} of {line.stands_for.name}, called near here".lstrip()
    if (awaited := _awaited_at(places, lines, waiters)) and awaited != line.frame:
        instructions += f", awaited at {awaited.name}"
    source = source_of(program, line.frame)
    return f"{source}  [{instructions}]" if source and instructions else source or instructions


def _awaited_at(places: list[int], lines: Lines, waiters: Waiters) -> Frame | None:
    """Returns the line that waited longest for these instructions, which is where Nsight Compute shows the stall."""
    samples: dict[Frame, float] = defaultdict(float)
    for place in places:
        for waiter, count in waiters.get(place, {}).items():
            if line := lines[waiter]:
                samples[line.frame] += count
    return max(samples, key=samples.__getitem__, default=None)
