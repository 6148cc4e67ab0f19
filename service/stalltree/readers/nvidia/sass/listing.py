"""A kernel's machine code as text, before any decoding, with the counters at each address."""

import ntpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

# What Nsight Compute prints for an instruction of a chip that it no longer disassembles.
UNREADABLE = "???"
EXECUTED = "instructions"


class Frame(NamedTuple):
    """One source line in the chain of inlined calls that an instruction comes from."""

    path: str
    line: int

    @property
    def name(self) -> str:
        # Windows paths allow both kinds of slash.
        return f"{ntpath.basename(self.path)}:{self.line}" if self.path else str(self.line)


@dataclass(slots=True)
class Instruction:
    address: int
    text: str
    counters: Mapping[str, float]
    # The chain of inlined calls, innermost first.
    frames: Sequence[Frame] = ()
    # The memory access as the profiler saw it, such as "global load". It is known even where the text is not.
    access: str = ""

    @property
    def executed(self) -> float:
        return self.counters.get(EXECUTED, 0.0)


@dataclass
class Listing:
    # In address order. Instructions that never ran may be left out.
    instructions: list[Instruction]
    # The address at which the kernel starts. A subroutine may lie at a lower address.
    entry: int
    # The text of the lines, by path and number.
    source: Mapping[str, Mapping[int, str]] = field(default_factory=dict)
    # How often each opcode ran, if the report has counts by opcode.
    opcode_counts: Mapping[str, float] = field(default_factory=dict)

    @property
    def is_readable(self) -> bool:
        return any(instruction.text not in ("", UNREADABLE) for instruction in self.instructions)

    @property
    def first_frames(self) -> Sequence[Frame]:
        """Returns the frames of the first instruction that has any. The last frame is in the kernel's own file."""
        return next((each.frames for each in self.instructions if each.address >= self.entry and each.frames), ())
