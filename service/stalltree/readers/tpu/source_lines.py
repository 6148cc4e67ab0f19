"""Finds the line of Python that each op of a kernel comes from, as far as the dump records it.

Mosaic gives most ops of a Pallas kernel a location. XLA gives a line only to each HLO instruction, so an op of a
fusion takes the line of the fused instructions that can compile to its opcode.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from stalltree.figures import listed
from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.readers.tpu.hlo import Frame, Hlo, Instruction
from stalltree.readers.tpu.listing import Listing, Op

_FRAME = re.compile(r'"([^"]+)":(\d{1,9})')
_VECTOR = re.compile(r"%v\w+")
_ALTERNATIVES_SHOWN = 3


class SourceLine(NamedTuple):
    name: str  # "file:line", or nothing.
    remark: str = ""
    is_users: bool = True  # Whether the file is the user's, and not a library's.


NO_LINE = SourceLine("", is_users=False)


class SourceLines:
    def __init__(self, listing: Listing, texts: Iterable[Hlo], catalogue: Catalogue) -> None:
        """Looks up the kernel's instruction in the first of the HLO texts that has it."""
        self._catalogue = catalogue
        self.instruction: Instruction | None = None
        self._call = NO_LINE
        self._fused: dict[str, list[SourceLine]] = defaultdict(list)  # By HLO opcode.
        if listing.hlo and (hlo := next((text for text in texts if listing.hlo in text.instructions), None)):
            self.instruction = hlo.instructions[listing.hlo]
            self._call = self._line_in(hlo.stack_of(self.instruction))
            for part in hlo.fused_in(self.instruction):
                if (line := self._line_in(hlo.stack_of(part))).name:
                    self._fused[part.signature.opcode].append(line)
        locations = dict.fromkeys(op.location for op in listing.ops if op.location)
        located = {location: self._line_in(_frames_in(location)) for location in locations}
        self._located = {location: line for location, line in located.items() if line.name}
        self._value_locations = {op.result: op.location for op in listing.ops if op.location in self._located}
        self.whole = self._line_of_whole(listing.hlo.opcode if listing.hlo else "")
        self.located_ops = len(self._value_locations)
        self._line_of_opcode = cache(self._line_of_producer)

    @property
    def owner(self) -> str:
        """Returns "user" or "library" for the code that the kernel was made from, or nothing if it has no lines."""
        if self._located:
            return "user" if any(line.is_users for line in self._located.values()) else "library"
        return ""

    @property
    def entry(self) -> SourceLine:
        """Returns the line that stands for the whole kernel: its call, or else the first line of its body."""
        body = [line._replace(remark="in the kernel") for line in self._located.values()]
        known = [line for line in (self.whole, *body) if line.name]
        return max(known, key=lambda line: line.is_users, default=NO_LINE)

    def of(self, op: Op) -> SourceLine:
        if self._located and (line := self._located.get(op.location or self._location_of_spilled(op))):
            # The user can change a library's kernel only where they call it.
            return SourceLine(self._call.name, f"in {line.name}") if self._call.is_users and not line.is_users else line
        return self._line_of_opcode(op.opcode)

    def _location_of_spilled(self, op: Op) -> str:
        """Returns the location of the value that a spill stores. The compiler adds spills, so they have no location."""
        value = _VECTOR.search(op.operands) if op.is_spill else None
        return self._value_locations.get(value[0], "") if value else ""

    def _line_of_producer(self, opcode: str) -> SourceLine:
        """Returns the line of the fused instructions that compile to this opcode, or else the kernel's line."""
        table = self._catalogue.tables["hlo_makers"]
        producers = next((str(table[word]).split() for word in opcode.split(".") if word in table), [])
        lines = list(dict.fromkeys(line for producer in producers for line in self._fused.get(producer, ())))
        if not lines:
            return self.whole
        first, *others = sorted(lines, key=lambda line: not line.is_users)
        alternatives = listed([line.name for line in others], _ALTERNATIVES_SHOWN)
        return first._replace(remark=f"or {alternatives}") if others else first

    def _line_of_whole(self, opcode: str) -> SourceLine:
        if not self._call.name:
            return NO_LINE
        names = {line.name for lines in self._fused.values() for line in lines}
        if opcode == "fusion" and names != {self._call.name}:
            return self._call._replace(remark="the fusion as a whole")
        return self._call._replace(remark="the kernel's call") if opcode == "custom-call" else self._call

    def _line_in(self, stack: Sequence[Frame]) -> SourceLine:
        """Returns the innermost frame in the user's code, or else in a library. Folders are cut, for privacy."""
        lines = []
        for frame in stack:
            path = frame.path.replace("\\", "/")
            is_users = self._catalogue.lookup("library_paths", f"/{path}") is None
            if frame.line:
                lines.append(SourceLine(f"{path.rpartition('/')[2]}:{frame.line}", is_users=is_users))
        return max(lines, key=lambda line: line.is_users, default=NO_LINE)


def _frames_in(location: str) -> list[Frame]:
    """Returns the frames of an MLIR location, in which a callee stands before its caller."""
    return [Frame(path, int(line)) for path, line in _FRAME.findall(location)]
