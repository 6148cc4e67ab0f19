"""Parses the HLO text in a dump, for the instructions of each kernel and their Python stack frames."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

_SIGNATURE = re.compile(r"\s*(?:ROOT )?%?([\w.\-]+) =.*? ([a-z][\w\-]*)\(([^)]*)")
_OPERAND = re.compile(r"%([\w.\-]+)")
_COMPUTATION = re.compile(r"\s*(?:ENTRY )?%([\w.\-]+) \(")
_CALLS = re.compile(r" calls=%([\w.\-]+)")
_TARGET = re.compile(r'custom_call_target="([^"]*)"')
_SOURCE = re.compile(r'source_file="([^"]+)" source_line=(\d{1,9})')
_FRAME_ID = re.compile(r"stack_frame_id=(\d{1,9})")
_BUNDLES = re.compile(r"\s*total scheduled bundles:\s+(\d{1,12})")
_BEFORE_INSTRUCTION = re.compile(r"\s*[\d.]+ scheduled bundles \([ \d.]+%\):")

_TABLES = ("FileNames", "FunctionNames", "FileLocations", "StackFrames")
_QUOTED = re.compile(r'\s*(\d{1,9}) "(.*)"')
_LOCATION = re.compile(r"\s*(\d{1,9}) \{file_name_id=(\d{1,9}) .*?\bline=(\d{1,9})")
_FRAME = re.compile(r"\s*(\d{1,9}) \{file_location_id=(\d{1,9}) parent_frame_id=(\d{1,9})")


class Frame(NamedTuple):
    path: str
    line: int


class Signature(NamedTuple):
    """Identifies an instruction by what a listing's comment gives. Other modules can use the same name."""

    name: str
    opcode: str
    operands: tuple[str, ...]


@dataclass
class Instruction:
    signature: Signature
    calls: str = ""  # The computation of a fusion.
    target: str = ""  # The target of a custom call.
    source: Frame | None = None
    frame_id: int = 0


@dataclass
class Hlo:
    """Holds a module's text, or the instructions that a schedule analysis quotes."""

    instructions: dict[Signature, Instruction] = field(default_factory=dict)
    computations: dict[str, list[Instruction]] = field(default_factory=dict)
    bundles: int | None = None  # The total of a schedule analysis.
    files: dict[int, str] = field(default_factory=dict)
    locations: dict[int, Frame] = field(default_factory=dict)
    frames: dict[int, tuple[int, int]] = field(default_factory=dict)  # By frame: its location and printed parent.

    def stack_of(self, instruction: Instruction) -> list[Frame]:
        """Returns the Python frames that made the instruction, innermost first."""
        stack, frame_id = [], instruction.frame_id
        # XLA prints each parent one too high. The first frame has no parent, so its printed parent is that offset.
        _, excess = self.frames.get(1, (0, 0))
        while frame_id in self.frames:
            location, parent = self.frames[frame_id]
            if location in self.locations:
                stack.append(self.locations[location])
            frame_id = parent - excess if parent - excess < frame_id else 0
        return stack or ([instruction.source] if instruction.source else [])

    def fused_in(self, fusion: Instruction) -> Iterator[Instruction]:
        """Yields the instructions of a fusion, and of the fusions inside it."""
        waiting, seen = [fusion.calls], {""}
        while waiting:
            if (name := waiting.pop()) not in seen:
                seen.add(name)
                for instruction in self.computations.get(name, ()):
                    waiting.append(instruction.calls)
                    yield instruction


def signature_of(text: str) -> Signature | None:
    match = _SIGNATURE.match(text)
    return Signature(match[1], match[2], tuple(_OPERAND.findall(match[3]))) if match else None


def parse_hlo(lines: Iterable[str]) -> Hlo:
    hlo, table, instruction = Hlo(), "", None
    computation: list[Instruction] = []
    for line in lines:
        quoted = _BEFORE_INSTRUCTION.match(line)
        if signature := signature_of(line[quoted.end() :] if quoted else line):
            instruction = hlo.instructions[signature] = Instruction(signature)
            computation.append(instruction)
        elif start := _COMPUTATION.match(line):
            computation = hlo.computations[start[1]] = []
        elif total := _BUNDLES.match(line):
            hlo.bundles = int(total[1])
        elif line.strip() in _TABLES:
            table = line.strip()
        else:
            _read_table_row(hlo, table, line)
        # An attribute can hold line breaks, so the metadata may come some lines below its instruction.
        if instruction and (signature or line.lstrip().startswith("}")):
            _read_attributes(instruction, line)
    return hlo


def _read_attributes(instruction: Instruction, line: str) -> None:
    if calls := _CALLS.search(line):
        instruction.calls = calls[1]
    if target := _TARGET.search(line):
        instruction.target = target[1]
    if source := _SOURCE.search(line):
        instruction.source = Frame(source[1], int(source[2]))
    if frame_id := _FRAME_ID.search(line):
        instruction.frame_id = int(frame_id[1])


def _read_table_row(hlo: Hlo, table: str, line: str) -> None:
    if table == "FileNames" and (file := _QUOTED.match(line)):
        hlo.files[int(file[1])] = file[2]
    elif (location := _LOCATION.match(line)) and int(location[2]) in hlo.files:
        hlo.locations[int(location[1])] = Frame(hlo.files[int(location[2])], int(location[3]))
    elif frame := _FRAME.match(line):
        hlo.frames[int(frame[1])] = int(frame[2]), int(frame[3])
