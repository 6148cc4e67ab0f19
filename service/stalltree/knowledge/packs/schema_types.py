"""Building blocks of a schema. Each checks a YAML value and describes itself as JSON Schema."""

import math
from collections.abc import Collection
from typing import Any, NamedTuple, Protocol

from stalltree.errors import names_that_fit
from stalltree.knowledge.faults import Faults
from stalltree.knowledge.packs.document import Items, Record, Text, YamlValue

_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Shape(Protocol):
    def read(self, value: YamlValue, faults: Faults, rule: str) -> Any:
        """Returns the value as its type, or None after a fault."""

    def schema(self) -> dict[str, Any]: ...


class String(NamedTuple):
    choices: Collection[str] = ()

    def read(self, value: YamlValue, faults: Faults, rule: str) -> Text | None:
        if not isinstance(value, Text):
            faults.add(value.at, "expected text (quote text that starts with '{' or '[', or holds ': ')", rule)
        elif self.choices and value not in self.choices:
            faults.add(value.at, f"'{value}' is not allowed here{names_that_fit(value, self.choices)}", rule)
        else:
            return value
        return None

    def schema(self) -> dict[str, Any]:
        return {"enum": list(self.choices)} if self.choices else {"type": ["string", "number", "boolean"]}


def number(text: str) -> float | None:
    """Returns the number that a scalar spells, where true is 1 and false is 0."""
    try:
        return float(text)
    except ValueError:
        flag = _FLAGS.get(text.lower())
        return None if flag is None else float(flag)


class Number:
    def read(self, value: YamlValue, faults: Faults, rule: str) -> float | None:
        result = number(value) if isinstance(value, Text) else None
        if result is None or not math.isfinite(result):
            faults.add(value.at, "expected a number, such as 0.25 or 1e6", rule)
            return None
        return result

    def schema(self) -> dict[str, Any]:
        # YAML 1.1 tools read 1e6 as a string.
        return {"type": ["number", "string"], "pattern": r"^[-+0-9.eE_]+$"}


class Flag:
    def read(self, value: YamlValue, faults: Faults, rule: str) -> bool | None:
        result = _FLAGS.get(value.lower()) if isinstance(value, Text) else None
        if result is None:
            faults.add(value.at, "expected true or false", rule)
        return result

    def schema(self) -> dict[str, Any]:
        return {"type": "boolean"}


class ListOf(NamedTuple):
    """A list. One item may stand without brackets."""

    item: Shape

    def read(self, value: YamlValue, faults: Faults, rule: str) -> list[Any]:
        items = value if isinstance(value, Items) else [value] if value else []
        return [result for item in items if (result := self.item.read(item, faults, rule)) is not None]

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [{"type": "array", "items": self.item.schema()}, self.item.schema()]}


class MapOf(NamedTuple):
    """Entries under names that the author chooses."""

    item: Shape

    def read(self, value: YamlValue, faults: Faults, rule: str) -> dict[str, Any] | None:
        if value == "":
            return {}
        if not isinstance(value, Record):
            faults.add(value.at, "expected `name: value` entries", rule)
            return None
        entries = ((name, self.item.read(item, faults, rule or name)) for name, item in value.items())
        return {name: item for name, item in entries if item is not None}

    def schema(self) -> dict[str, Any]:
        return {"type": "object", "additionalProperties": self.item.schema()}


class Fields(NamedTuple):
    """Fixed keys, each with a shape and a description. A bare value stands for the key `short`."""

    keys: dict[str, tuple[Shape, str]]
    required: tuple[str, ...] = ()
    short: str = ""

    def read(self, value: YamlValue, faults: Faults, rule: str) -> Record | None:
        result = Record()
        result.at = value.at
        given: Any = {self.short: value} if self.short and not isinstance(value, Record) else value
        if not isinstance(given, dict):
            faults.add(value.at, f"expected keys, such as {', '.join(list(self.keys)[:3])}", rule)
            return None
        if "id" in self.keys and isinstance(given.get("id"), Text):
            rule = given["id"]
        for key, item in given.items():
            if key not in self.keys:
                faults.add(key.at, f"unknown key '{key}'{names_that_fit(key, self.keys)}", rule)
            elif (read := self.keys[key][0].read(item, faults, rule)) is not None:
                result[key] = read
        for key in self.required:
            if key not in given:
                faults.add(value.at, f"the key '{key}' is missing", rule)
        return result

    def schema(self) -> dict[str, Any]:
        properties = {key: {**shape.schema(), "description": doc} for key, (shape, doc) in self.keys.items()}
        full = {
            "type": "object",
            "properties": properties,
            "required": list(self.required),
            "additionalProperties": False,
        }
        return {"anyOf": [full, self.keys[self.short][0].schema()]} if self.short else full
