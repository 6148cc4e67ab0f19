"""Looks up what an opcode does on one generation, in the opcode tables and the hardware file."""

import re
from functools import cache
from typing import NamedTuple

from stalltree.knowledge.chips.chip import Chip
from stalltree.knowledge.counters.catalogue import Catalogue

_INSTANCE = re.compile(r"\.(?:mxu|xlu)\d{1,2}\b")


class OpcodeTraits(NamedTuple):
    role: str  # From the table `opcodes`; "unknown" if it is not there.
    mnemonic: str
    instance: str  # Such as ".mxu2".
    words: frozenset[str]
    packing: int  # Rows per sublane: 2 for 16-bit operands.
    cost: float  # Cycles for which it holds its unit.
    latency: float  # Cycles until its result can be used.


def role_of(opcode: str, catalogue: Catalogue) -> str:
    """Returns the opcode's role, which is the same on every generation."""
    roles, words = catalogue.tables["opcodes"], _words(opcode)
    # The longer prefix wins: `dma.done` before `dma`.
    role = str(roles.get(".".join(words[:2])) or roles.get(words[0], "unknown"))
    instance = _INSTANCE.search(opcode)
    names_xlu = instance and instance[0].startswith(".xlu")
    return "cross_lane" if names_xlu and role not in ("pop", "transpose", "unknown") else role


def _words(opcode: str) -> list[str]:
    return re.sub(r"\[\w*\]", "", opcode.lower()).split(".")


class Machine:
    def __init__(self, chip: Chip, catalogue: Catalogue) -> None:
        self._chip, self._catalogue, self._tables = chip, catalogue, catalogue.tables
        self.traits = cache(self._look_up)
        self.sublanes, self.lanes = self._geometry("sublanes"), self._geometry("lanes")

    def figure(self, key: str, default: float = 0.0) -> float:
        value = self._chip.values.get(f"hw.{key}")
        return value if isinstance(value, float) else default

    def _geometry(self, key: str) -> int:
        default = self._tables["default_geometry"].get(key)
        return max(1, int(self.figure(key, default if isinstance(default, float) else 1.0)))

    def _look_up(self, opcode: str) -> OpcodeTraits:
        role, words = role_of(opcode, self._catalogue), _words(opcode)
        instance = match[0] if (match := _INSTANCE.search(opcode)) else ""
        packing = int(max(float(self._tables["packing"].get(word, 1.0)) for word in words))
        cost = self.figure(f"cost.{role}_packed" if packing > 1 and role in ("matmul", "push") else f"cost.{role}")
        slow = self._tables["slow_results"]
        latency = self.figure(f"latency.{slow.get('.'.join(words[:2])) or slow.get(words[0], role)}")
        return OpcodeTraits(role, words[0], instance, frozenset(words), packing, cost, latency)
