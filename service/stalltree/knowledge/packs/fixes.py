"""Builds what a suggestion's fix changes."""

import re

from stalltree.errors import did_you_mean
from stalltree.knowledge.language.expression import Expression
from stalltree.knowledge.packs.document import Record, Text
from stalltree.knowledge.packs.kinds import Limits
from stalltree.knowledge.packs.layers import Layers
from stalltree.knowledge.packs.model import Fix
from stalltree.knowledge.packs.names import Names

_NOW = re.compile(r"(?<![\w.\"'])now(?![\w.\"'])")


class FixBuilder:
    def __init__(self, layers: Layers, names: Names, limits: Limits) -> None:
        self._names = names
        self._groups = {
            name: names.values(fields.get("names", ()), name) for name, fields in layers.section("groups").items()
        }
        self._usual_keys = ", ".join([*limits.loads_and_waits, *self._groups])

    def fix_of(self, rule: str, fields: Record) -> Fix | None:
        if "after" in fields and "speedup" in fields:
            self._names.faults.add(fields["speedup"].at, "give `after` or `speedup`, not both", rule)
        if "speedup" in fields:
            return Fix({}, self._names.expression(fields["speedup"], rule), sites=())
        if "after" not in fields:
            return None
        return Fix(self._after(rule, fields), speedup=None, sites=tuple(map(str, fields.get("sites", ()))))

    def _after(self, rule: str, fields: Record) -> dict[str, Expression]:
        after = {}
        for key, text in fields["after"].items():
            if key not in self._groups and key not in self._names.units:
                hint = did_you_mean(key, [*self._groups, *self._names.units])
                usual = f"; the kind's loads, waits and groups are {self._usual_keys or 'none'}"
                self._names.faults.add(key.at, f"unknown fact '{key}'{hint}{usual}", rule)
                continue
            for name in self._groups[key] if key in self._groups else self._names.values([key], rule):
                after[name] = self._names.expression(Text.of(_NOW.sub(name, text), text.at), rule)
        return after
