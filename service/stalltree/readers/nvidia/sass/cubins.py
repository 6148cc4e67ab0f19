"""Finds the cubins (GPU binaries) in a report, and fills a listing from their disassembly.

NVIDIA's reader gives one source line for each address, often in a header. A cubin has the chain of inlined calls.
"""

import mmap
import re
import struct
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from stalltree.readers.nvidia.sass.listing import Listing
from stalltree.readers.nvidia.sass.nvdisasm import Function

# A 64-bit ELF header whose machine is CUDA.
_CUBIN = re.compile(rb"\x7fELF\x02\x01.{12}\xbe\x00.{44}", re.DOTALL)
_TABLES = struct.Struct("<32xQQ6xHHHH")
_MNEMONIC = re.compile(r"(?:@\S+\s+)?(\w*)")
# ncu counts by opcode and by address in different replay passes, and a spin loop runs longer in some passes.
_COUNTS_MAY_DIFFER = 0.02


def cubins_in(report: Path, symbols: Collection[str]) -> dict[bytes, list[str]]:
    """Returns each cubin that has code for some of the symbols, with those symbols."""
    found = {}
    with report.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        headers = [(match.start(), _TABLES.unpack_from(match[0])) for match in _CUBIN.finditer(content)]
        for start, (segments_at, sections_at, segment_size, segments, section_size, sections) in headers:
            # A cubin ends with the later of its two header tables.
            size = max(segments_at + segment_size * segments, sections_at + section_size * sections)
            cubin = content[start : start + min(size, len(content))]
            if held := [symbol for symbol in symbols if f".text.{symbol}\0".encode() in cubin]:
                found[cubin] = held
    return found


def fill_from_cubins(listing: Listing, symbol: str, cubins: Iterable[Mapping[str, Function]]) -> None:
    """Gives the instructions their text and inlined calls, if one of the disassembled cubins has the kernel."""
    candidates = [functions[symbol] for functions in cubins if symbol in functions]
    if function := _function_that_ran(listing, candidates):
        for instruction in listing.instructions:
            offset = instruction.address - listing.entry
            instruction.text = function.text_at(offset, listing.entry)
            instruction.frames = function.chains.get(offset) or instruction.frames


def _function_that_ran(listing: Listing, candidates: list[Function]) -> Function | None:
    """An autotuner builds many kernels with one name. The report's counts by opcode tell which one ran."""
    if len(candidates) == 1:
        return candidates[0]
    differences = [_difference(listing, function) for function in candidates]
    if differences and min(differences) < _COUNTS_MAY_DIFFER * sum(listing.opcode_counts.values()):
        return candidates[differences.index(min(differences))]
    return None


def _difference(listing: Listing, function: Function) -> float:
    """Returns by how many instructions this function's counts by opcode differ from the report's."""
    counts: Counter[str] = Counter()
    for opcode, count in listing.opcode_counts.items():
        counts[_mnemonic(opcode)] += int(count)
    for instruction in listing.instructions:
        counts[_mnemonic(function.texts.get(instruction.address - listing.entry, ""))] -= int(instruction.executed)
    return sum(map(abs, counts.values()))


def _mnemonic(text: str) -> str:
    return match[1] if (match := _MNEMONIC.match(text)) else ""
