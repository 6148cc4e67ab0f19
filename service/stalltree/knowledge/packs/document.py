"""YAML as plain containers that remember where they were written.

Every scalar stays text until the schema says what it is, so `1e6`, `no` and `010` cannot
turn into something that the author did not mean.
"""

from typing import Any, NoReturn, Self

import yaml
from yaml import AliasEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent

from stalltree.knowledge.faults import Fault, Faults, Position, RulesError
from stalltree.knowledge.snapshot import KnowledgeFile

MAX_DEPTH = 20
MAX_ALIASED_VALUES = 200_000


class Text(str):
    __slots__ = ("at",)
    at: Position

    @classmethod
    def of(cls, value: str, at: Position) -> Self:
        text = cls(value)
        text.at = at
        return text


class Items(list[Any]):
    __slots__ = ("at",)
    at: Position


class Record(dict[str, Any]):
    __slots__ = ("at",)
    at: Position

    @classmethod
    def of(cls, entries: dict[str, Any], at: Position) -> Self:
        record = cls(entries)
        record.at = at
        return record

    def text(self, key: str) -> str:
        """Returns a key's value as a plain string, which is empty if the key is absent."""
        return str(self.get(key, ""))


YamlValue = Text | Items | Record


def parse(file: KnowledgeFile, faults: Faults) -> list[YamlValue]:
    """Returns the documents of a file. A file that is not YAML gives a fault and no documents."""
    try:
        return _Parser(file, faults).documents()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        at = Position(file.name, mark.line + 1, mark.column + 1) if mark else Position(file.name)
        hint = "quote text that starts with '{' or holds ': ', and inside [...] any that holds a comma or a bracket"
        faults.add(at, f"not valid YAML: {error.problem} ({hint})")
    except yaml.YAMLError as error:
        faults.add(Position(file.name), f"not valid YAML: {str(error).splitlines()[0]}")
    except RulesError as error:
        faults += error.faults
    return []


class _Parser:
    def __init__(self, file: KnowledgeFile, faults: Faults) -> None:
        self._name = file.name
        self._faults = faults
        self._next: Any = yaml.CSafeLoader(file.text).get_event
        self._anchors: dict[str, tuple[YamlValue, int]] = {}
        self._count = 0
        self._aliased = 0

    def documents(self) -> list[YamlValue]:
        found = []
        while event := self._next():
            if isinstance(event, yaml.DocumentStartEvent):
                found.append(self._value(self._next(), 0))
        return [document for document in found if document != ""]

    def _value(self, event: Any, depth: int) -> YamlValue:
        mark = event.start_mark
        at = tuple.__new__(Position, (self._name, mark.line + 1, mark.column + 1))  # Thrice as fast as Position().
        kind, before = type(event), self._count
        if kind is AliasEvent:
            return self._alias(event.anchor, at)
        if event.tag:
            _refuse(at, f"YAML tags are not allowed: {event.tag}")
        if depth > MAX_DEPTH:
            _refuse(at, f"nested deeper than the limit of {MAX_DEPTH} levels")
        self._count += 1
        value: YamlValue
        if kind is ScalarEvent:
            value = Text(event.value)
        elif kind is MappingStartEvent:
            value = self._record(depth + 1)
        else:
            value = Items()
            while type(item := self._next()) is not SequenceEndEvent:
                value.append(self._value(item, depth + 1))
        value.at = at
        if event.anchor:
            self._anchors[event.anchor] = value, self._count - before
        return value

    def _record(self, depth: int) -> Record:
        record = Record()
        inherited: dict[str, YamlValue] = {}
        while type(event := self._next()) is not MappingEndEvent:
            key, value = self._value(event, depth), self._value(self._next(), depth)
            if not isinstance(key, Text):
                self._faults.add(key.at, "a key must be text (quote text that starts with '{')")
            elif key == "<<" and isinstance(value, Record):
                inherited.update(value)
            elif key in record:
                self._faults.add(key.at, f"duplicate key '{key}', first given on line {record[key].at.line}")
            else:
                record[key] = value
        for name, value in inherited.items():
            record.setdefault(name, value)
        return record

    def _alias(self, anchor: str, at: Position) -> YamlValue:
        if anchor not in self._anchors:
            _refuse(at, f"unknown alias *{anchor}")
        value, size = self._anchors[anchor]
        self._count += size
        self._aliased += size
        if self._aliased > MAX_ALIASED_VALUES:
            _refuse(at, f"aliases expand past the limit of {MAX_ALIASED_VALUES:,} values")
        return value


def _refuse(at: Position, message: str) -> NoReturn:
    raise RulesError([Fault(at, "", message)])
