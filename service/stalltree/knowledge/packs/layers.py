"""Lays rule files over one another: adds, replaces, disables, and sets thresholds."""

import keyword
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from stalltree.errors import did_you_mean
from stalltree.knowledge.faults import Faults, Position
from stalltree.knowledge.packs import document
from stalltree.knowledge.packs.document import Record, Text
from stalltree.knowledge.packs.schema import RULE_FILE
from stalltree.knowledge.snapshot import KnowledgeFile

# Sections in one namespace cannot share a name.
_NAMESPACES = {
    **dict.fromkeys(("facts", "labels", "thresholds", "tables", "derive"), "values"),
    **dict.fromkeys(("branches", "suggestions", "notices"), "rules"),
    **{section: section for section in ("kind", "causes", "counter_sets")},
}
_RESERVED = ("hw", "site", "sites", "true", "false", "unknown")


class Declaration(NamedTuple):
    section: str
    name: Text
    fields: Record


@lru_cache(maxsize=128)
def read_file(file: KnowledgeFile) -> tuple[list[Record], Faults]:
    """The documents of a rule file, checked against the schema."""
    faults = Faults()
    read = (RULE_FILE.read(value, faults, "") for value in document.parse(file, faults))
    return [record for record in read if record], faults


class Layers:
    """What the files say about one kind, after later ones have had their say."""

    def __init__(self, kind: str, documents: Iterable[Record], faults: Faults) -> None:
        self._faults = faults
        self._spaces: dict[str, dict[str, Declaration]] = defaultdict(dict)
        self.disabled: set[str] = set()
        self.settings: dict[str, tuple[float, Position]] = {}
        # Entries of `set` and `disable` in files about all kinds, which another kind may know.
        self.unmatched: list[Text] = []
        relevant = [record for record in documents if kind in record.get("subject", [kind])]
        for record in relevant:
            for declaration in _declarations(kind, record):
                self._declare(declaration)
        for record in relevant:
            self._adjust(record)

    def section(self, section: str) -> dict[str, Record]:
        declared = self._spaces[_NAMESPACES[section]].items()
        off = self.disabled if _NAMESPACES[section] == "rules" else ()
        return {name: d.fields for name, d in declared if d.section == section and name not in off}

    def _declare(self, new: Declaration) -> None:
        namespace = _NAMESPACES[new.section]
        space, name = self._spaces[namespace], new.name
        if not _is_valid(name) or (namespace == "values" and name.split(".")[0] in _RESERVED):
            self._faults.add(name.at, "a name is words joined by dots, and none may be a reserved word", name)
        elif name in space and not new.fields.get("replace"):
            how = "change it under `set`" if new.section == "thresholds" else "add `replace: true` to replace it"
            self._faults.add(name.at, f"duplicate id, first given at {space[name].name.at}; {how}", name)
        elif name not in space and new.fields.get("replace"):
            self._faults.add(name.at, f"there is nothing of this name to replace{did_you_mean(name, space)}", name)
        else:
            space[str(name)] = new

    def _adjust(self, record: Record) -> None:
        thresholds = self.section("thresholds")
        for name, value in record.get("set", {}).items():
            if self._exists(name, thresholds, record, "threshold"):
                self.settings[str(name)] = value, name.at
        for name in record.get("disable", []):
            if self._exists(name, self._spaces["rules"], record, "rule"):
                self.disabled.add(str(name))

    def _exists(self, name: Text, known: dict[str, Any], record: Record, noun: str) -> bool:
        if name not in known and "subject" not in record:
            self.unmatched.append(name)
        elif name not in known:
            self._faults.add(name.at, f"unknown {noun} '{name}'{did_you_mean(name, known)}")
        return name in known


def _declarations(kind: str, record: Record) -> Iterable[Declaration]:
    for section in _NAMESPACES:
        entries = record.get(section)
        if entries is None:
            continue
        if section == "kind":
            yield Declaration(section, Text.of(kind, entries.at), entries)
        elif isinstance(entries, list):
            yield from (Declaration(section, entry["id"], entry) for entry in entries if "id" in entry)
        else:
            yield from (Declaration(section, name, entry) for name, entry in entries.items())


def _is_valid(name: str) -> bool:
    words = name.split(".")
    plain = name.isascii() and "__" not in name
    return plain and all(word.isidentifier() and not keyword.iskeyword(word) for word in words)
