"""Builds the named numbers of a pack: its thresholds and assumptions."""

from stalltree.knowledge.faults import Faults
from stalltree.knowledge.packs.layers import Layers, Setting
from stalltree.knowledge.packs.model import Assumption, Threshold


def build_thresholds(layers: Layers) -> dict[str, Threshold]:
    thresholds = {}
    for name, fields in layers.section("thresholds").items():
        value, at = layers.settings.get(name, Setting(fields.get("value", 0.0), fields.at))
        thresholds[name] = Threshold(name, at, fields.text("doc"), fields.text("unit"), value)
    return thresholds


def build_assumptions(layers: Layers, faults: Faults) -> dict[str, Assumption]:
    """`set` gives an assumption's likely value, and its range widens to hold that."""
    assumptions = {}
    for name, fields in layers.section("assumptions").items():
        low, likely, high = (fields.get(key, 0.0) for key in ("low", "likely", "high"))
        if fields.keys() >= {"low", "likely", "high"} and not low <= likely <= high:
            faults.add(fields.at, "an assumption needs low <= likely <= high", name)
        likely, at = layers.settings.get(name, Setting(likely, fields.at))
        doc, unit, source = (fields.text(key) for key in ("doc", "unit", "source"))
        assumptions[name] = Assumption(name, at, doc, unit, min(low, likely), likely, max(high, likely), source)
    return assumptions
