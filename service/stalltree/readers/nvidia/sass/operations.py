"""Decodes an instruction's text into its role, the registers that it reads and writes, and its control flow."""

import re
from functools import lru_cache
from itertools import chain, repeat
from typing import NamedTuple

from stalltree.readers.nvidia.sass.listing import Instruction
from stalltree.readers.nvidia.sass.opcodes import ARITHMETIC, OTHER, Opcodes

_TEXT = re.compile(r"\s*(?:@(!?U?P\w)\s+)?(\S*)\s*([^;]*)")
_REGISTER = re.compile(r"(?<![\w.])(U?[RP])(\d{1,3})(\.64)?")
_PREDICATE = re.compile(r"U?P[\dT]")
_NUMBER = re.compile(r"0x[0-9a-fA-F]{1,16}")
_REGISTERS_BY_SIZE = {"64": 2, "128": 4, "256": 8}


class Operation(NamedTuple):
    instruction: Instruction
    opcode: str
    role: str
    # The predicate under which it runs, such as "!P0", or nothing.
    guard: str
    # Registers and predicates, by name.
    reads: frozenset[str]
    writes: frozenset[str]
    # The key in the table `opcodes.flow`, or "" for an instruction that cannot branch.
    flow: str
    is_conditional: bool
    # The last operand, if it is a number: a branch's target, or the count of copies that a wait leaves in flight.
    number: int | None
    executed: float


def decode(instruction: Instruction, opcodes: Opcodes) -> Operation:
    match = _TEXT.match(instruction.text)
    assert match, "every part of the pattern is optional"
    guard, opcode = match[1] or "", match[2].rstrip(";")
    operands = list(filter(None, map(str.strip, match[3].split(","))))
    results = _count_results(opcodes.results.key_of(opcode), operands)
    named = _registers_of(operands, _widths(opcode, opcodes))
    reads = set(chain(*named[results:]))
    role = opcodes.role_of(opcode, instruction.access)
    # The compiler sets a register to a constant with HFMA2, and pads with loads that no thread runs.
    if (role in ARITHMETIC and not reads) or guard == "!PT":
        role = OTHER
    if guard and not guard.endswith("T"):
        reads.add(guard.lstrip("!"))
    last = operands[-1].split()[-1] if operands else ""
    return Operation(
        instruction,
        opcode,
        role,
        guard,
        frozenset(reads),
        frozenset(chain(*named[:results])),
        opcodes.flow.key_of(opcode),
        is_conditional=bool(guard) or len(operands) > 1,
        number=int(last, 16) if _NUMBER.fullmatch(last) else None,
        executed=instruction.executed,
    )


def _count_results(form: str, operands: list[str]) -> int:
    """Returns how many of the first operands are written."""
    if form == "none" or not operands or "[" in operands[0]:
        return 0
    starts_with_predicate = _PREDICATE.fullmatch(operands[0])
    if starts_with_predicate and form == "predicate_first":
        return 2
    # Predicates straight after the result are results too: carries, or a comparison's complement.
    count, most = 1, 2 if starts_with_predicate else 3
    while count < min(most, len(operands) - 1) and _PREDICATE.fullmatch(operands[count]):
        count += 1
    return count


def _widths(opcode: str, opcodes: Opcodes) -> list[int]:
    """Returns how many registers each operand spans, predicates aside. The last width holds for all later operands."""
    if listed := opcodes.widths.key_of(opcode):
        return [int(width) for width in listed.split()]
    sizes = (_REGISTERS_BY_SIZE[modifier] for modifier in opcode.split(".") if modifier in _REGISTERS_BY_SIZE)
    return [next(sizes, 1)]


def _registers_of(operands: list[str], widths: list[int]) -> list[tuple[str, ...]]:
    """Returns, for each operand, the names of all the registers that it spans."""
    remaining = chain(widths, repeat(widths[-1]))
    return [_names(each, 1 if _PREDICATE.fullmatch(each.lstrip("!")) else next(remaining)) for each in operands]


@lru_cache(4096)
def _names(operand: str, width: int) -> tuple[str, ...]:
    width = 1 if "[" in operand else width  # In an address, a register pair is marked with .64.
    return tuple(
        f"{file}{int(number) + offset}"
        for file, number, is_pair in _REGISTER.findall(operand)
        for offset in range(2 if is_pair else width)
    )
