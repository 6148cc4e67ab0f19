"""Builds what a suggestion's fix changes."""

import re

from stalltree.figures import listed
from stalltree.knowledge.faults import Faults
from stalltree.knowledge.language.expression import Expression
from stalltree.knowledge.packs.document import Record, Text
from stalltree.knowledge.packs.layers import Layers
from stalltree.knowledge.packs.model import Fix, Pack
from stalltree.knowledge.packs.names import Names

_NOW = re.compile(r"(?<![\w.\"'])now(?![\w.\"'])")


class FixBuilder:
    def __init__(self, layers: Layers, names: Names) -> None:
        self._names = names
        self._groups = {
            name: names.values(fields.get("names", ()), name) for name, fields in layers.section("groups").items()
        }

    def fix_of(self, rule: str, fields: Record) -> Fix | None:
        if "after" in fields and "speedup" in fields:
            self._names.faults.add(fields["speedup"].at, "give `after` or `speedup`, not both", rule)
        if "speedup" in fields:
            return Fix({}, self._names.expression(fields["speedup"], rule))
        if "after" not in fields:
            return None
        return Fix(self._after(rule, fields), sites=tuple(map(str, fields.get("sites", ()))))

    def _after(self, rule: str, fields: Record) -> dict[str, Expression]:
        after = {}
        for key, text in fields["after"].items():
            changed = self._groups[key] if key in self._groups else self._names.values([key], rule)
            for name in changed:
                after[name] = self._names.expression(Text.of(_NOW.sub(name, text), text.at), rule)
        return after


def check_fixes(pack: Pack, faults: Faults) -> None:
    limits = pack.kind.limits
    can_gain = pack.with_inputs(limits.names)
    for rule in pack.suggestions:
        if rule.fix is None or rule.fix.speedup:
            continue
        if not limits.units and not limits.waits:
            faults.add(rule.at, "`after` needs the kind to declare `units`, or `waits` under `gains`", rule.id)
        elif can_gain.isdisjoint(rule.fix.after):
            loads = listed([*(unit.load for unit in limits.units), *limits.waits], 4)
            faults.add(rule.at, f"`after` changes no unit or wait, so there is no gain. They are {loads}", rule.id)
