"""Builds the derived values of a pack, and the aliases that keep earlier names readable."""

from collections.abc import Mapping
from dataclasses import replace

from stalltree.knowledge.language.expression import parse
from stalltree.knowledge.packs.document import Record
from stalltree.knowledge.packs.facts import label_of
from stalltree.knowledge.packs.layers import Layers
from stalltree.knowledge.packs.model import Derived, Fix, Limits
from stalltree.knowledge.packs.names import Names


def build_derived(layers: Layers, names: Names, fixes: Mapping[str, Fix], limits: Limits) -> dict[str, Derived]:
    derived = {name: _derived(name, fields, names) for name, fields in layers.section("derive").items()}
    for name, fields in layers.section("aliases").items():
        if fields.get("of") in fixes:
            derived[name] = _speedup(name, fields, fixes[fields["of"]], limits)
        elif meaning := names.one_among(fields.get("of"), names.units, "value or suggestion with `after`", name):
            doc = f"Another name for {meaning}."
            derived[name] = Derived(name, fields.at, doc, meaning, names.units[meaning], "measured", parse(meaning))
    return derived


def _derived(name: str, fields: Record, names: Names) -> Derived:
    value = names.derivation(fields["value"], name) if "value" in fields else parse("unknown")
    basis = fields.text("basis") or "measured"
    return Derived(name, fields.at, fields.text("doc"), label_of(name, fields), fields.text("unit"), basis, value)


def _speedup(name: str, fields: Record, fix: Fix, limits: Limits) -> Derived:
    inputs = [*limits.names, *(name for expression in fix.expressions for name in expression.names)]
    value = replace(parse("unknown"), text=f"the speedup of {fields['of']}", names=dict.fromkeys(inputs, 0))
    return Derived(name, fields.at, f"The speedup of {fields['of']}.", "Speedup", "factor", "modelled", value, fix)
