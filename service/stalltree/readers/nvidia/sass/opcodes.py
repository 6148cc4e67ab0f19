"""Looks opcodes up in the tables of rules/nvidia/opcodes.yaml."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from stalltree.knowledge.counters.catalogue import Catalogue

OTHER = "other"

# The roles that code in this package names. The tables may have more.
GLOBAL_LOAD, SHARED_LOAD, SHARED_STORE = "global_load", "shared_load", "shared_store"
ASYNC_COPY, BULK_COPY, COPY_WAIT, MBARRIER_WAIT = "async_copy", "bulk_copy", "copy_wait", "mbarrier_wait"
LOCAL, MATRIX_WAIT = "local", "matrix_wait"
MATRIX = frozenset({"matrix", "async_matrix"})
ARITHMETIC = frozenset({"float", "fp64"})

_ARCHITECTURE = re.compile(r"\.sm(\d+)$")


class OpcodeTable:
    """Gives the key under which an opcode is listed.

    `HMMA.F32` lists every HMMA with that modifier. Of several entries that fit, the one with most modifiers counts.
    """

    def __init__(self, tables: list[Mapping[str, float | str]]) -> None:
        self._entries: dict[str, list[tuple[list[str], str]]] = defaultdict(list)
        for table in tables:
            for key, opcodes in table.items():
                for opcode in str(opcodes).split():
                    mnemonic, *modifiers = opcode.split(".")
                    self._entries[mnemonic].append((modifiers, key))
        self.key_of = cache(self._key_of)

    def _key_of(self, opcode: str) -> str:
        mnemonic, *modifiers = opcode.split(".")
        fitting = [entry for entry in self._entries.get(mnemonic, ()) if _in_order(entry[0], modifiers)]
        # A later architecture's entry wins a tie.
        return max(reversed(fitting), key=lambda entry: len(entry[0]))[1] if fitting else ""


class Opcodes:
    """The tables of one architecture, such as 86. Where that is unknown, those of all."""

    def __init__(self, catalogue: Catalogue, architecture: int | None) -> None:
        self._catalogue, self._architecture = catalogue, architecture
        roles = self._tables("opcodes.roles")
        self.all_roles = {role for table in roles for role in table}
        self.roles = OpcodeTable(roles)
        self.flow = OpcodeTable(self._tables("opcodes.flow"))
        self.results = OpcodeTable(self._tables("opcodes.results"))
        self.widths = OpcodeTable(self._tables("opcodes.widths"))
        self.counted = OpcodeTable(self._tables("opcodes.counted"))

    def role_of(self, opcode: str, access: str = "") -> str:
        return self.roles.key_of(opcode) or str(self._catalogue.tables["opcodes.by_access"].get(access, OTHER))

    def words(self, table: str) -> dict[str, list[str]]:
        """Returns a table whose values are lists of words."""
        return {key: str(words).split() for key, words in self._catalogue.tables[table].items()}

    def _tables(self, name: str) -> list[Mapping[str, float | str]]:
        """Returns the table of that name, and what each architecture up to this one adds to it."""
        found = []
        for full_name, table in self._catalogue.tables.items():
            since = int(match[1]) if (match := _ARCHITECTURE.search(full_name)) else 0
            if _ARCHITECTURE.sub("", full_name) == name and since <= (self._architecture or since):
                found.append((since, table))
        return [table for _, table in sorted(found, key=lambda entry: entry[0])]


def _in_order(wanted: list[str], modifiers: list[str]) -> bool:
    remaining = iter(modifiers)
    return all(modifier in remaining for modifier in wanted)
