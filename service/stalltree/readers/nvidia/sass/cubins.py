"""Finds the cubins (GPU binaries) in a report, and fills a listing from their disassembly.

NVIDIA's reader gives one source line for each address, often in a header. A cubin has the chain of inlined calls.
"""

import mmap
import os
import re
import struct
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from stalltree.readers.nvidia.sass.listing import Listing
from stalltree.readers.nvidia.sass.nvdisasm import Function, disassemble, find_nvdisasm

# A 64-bit ELF header whose machine is CUDA.
_CUBIN = re.compile(rb"\x7fELF\x02\x01.{12}\xbe\x00.{44}", re.DOTALL)
_TABLES = struct.Struct("<32xQQ6xHHHH")
_SECTION = re.compile(rb"\.text\.([^\0]+)")
# In a launch's protobuf message, the symbol is field 5 (a tag and a varint length), and field 6 follows.
_SYMBOL_FIELD, _NEXT_FIELD = re.compile(rb"\x2a([\x80-\xff]?[\x01-\x7f])(?=[A-Za-z_])"), b"\x32"
_MNEMONIC = re.compile(r"(?:@\S+\s+)?(\w*)")
# ncu counts by opcode and by address in different replay passes, and a spin loop runs longer in some passes.
_COUNTS_MAY_DIFFER = 0.02


class Cubins:
    """Disassembles a report's kernels in the background, since nvdisasm is the slowest step of reading a report."""

    def __init__(self, report: Path) -> None:
        with report.open("rb") as file:
            self._report = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self.nvdisasm, self._pool = find_nvdisasm(), ThreadPoolExecutor(os.cpu_count())
        self._jobs: dict[str, list[Future[dict[str, Function]]]] = {}  # By symbol, a job for each cubin that has it.

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._report.close()

    def guess_symbols(self) -> Iterator[str]:
        """Yields the likely symbols of sampled launches without waiting for NVIDIA's reader. A miss costs only time."""
        for field in _SYMBOL_FIELD.finditer(self._report) if self._report.find(b"smsp__pcsamp_") >= 0 else ():
            end = field.end() + (field[1][0] & 127) + 128 * sum(field[1][1:])
            if self._report[end : end + 1] == _NEXT_FIELD:
                yield self._report[field.end() : end].decode(errors="replace")

    def start(self, symbols: Iterable[str]) -> None:
        """Starts nvdisasm on the kernels with these symbols, unless it was started on them before."""
        new = set(symbols) - self._jobs.keys()
        self._jobs |= {symbol: [] for symbol in new}
        for cubin in dict.fromkeys(self._cubins()) if new else ():
            if self.nvdisasm and (held := new & {name.decode(errors="replace") for name in _SECTION.findall(cubin)}):
                job = self._pool.submit(disassemble, cubin, held, self.nvdisasm)
                self._jobs |= {symbol: [*self._jobs[symbol], job] for symbol in held}

    def fill(self, listing: Listing, symbol: str) -> None:
        """Gives the instructions their text and inlined calls, if nvdisasm could read the kernel that ran."""
        candidates = [job.result()[symbol] for job in self._jobs[symbol] if symbol in job.result()]
        if function := _function_that_ran(listing, candidates):
            for instruction in listing.instructions:
                offset = instruction.address - listing.entry
                instruction.text = function.text_at(offset, listing.entry)
                instruction.frames = function.chains.get(offset) or instruction.frames

    def _cubins(self) -> Iterator[bytes]:
        """A report holds its cubins unchanged. A cubin ends with the later of its two header tables."""
        for header in _CUBIN.finditer(self._report):
            segments_at, sections_at, segment_size, segments, section_size, sections = _TABLES.unpack_from(header[0])
            size = max(segments_at + segment_size * segments, sections_at + section_size * sections)
            yield self._report[header.start() : header.start() + min(size, len(self._report))]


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
        counts[_MNEMONIC.findall(opcode)[0]] += int(count)
    for instruction in listing.instructions:
        text = function.texts.get(instruction.address - listing.entry, "")
        counts[_MNEMONIC.findall(text)[0]] -= int(instruction.executed)
    return sum(map(abs, counts.values()))
