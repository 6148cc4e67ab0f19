"""Builds the named numbers of a pack: its thresholds and assumptions."""

from collections.abc import Iterable
from contextlib import suppress

from stalltree.knowledge.faults import Faults
from stalltree.knowledge.packs.layers import Layers, Override
from stalltree.knowledge.packs.model import Assumption, Threshold

# A measured share can pass 1 a little. A threshold above this is a percentage by mistake.
LARGEST_FRACTION = 1.5
# Units in which a value of the user's own may be negative.
_SIGNED = ("", "celsius")


def build_thresholds(layers: Layers) -> dict[str, Threshold]:
    thresholds = {}
    for name, fields in layers.section("thresholds").items():
        value, at = layers.overrides.get(name, Override(fields.get("value", 0.0), fields.at))
        thresholds[name] = Threshold(name, at, fields.text("doc"), fields.text("unit"), value)
    return thresholds


def check_thresholds(thresholds: Iterable[Threshold], faults: Faults) -> None:
    """Reports each fraction threshold that is written as a percentage, unless a comparison has reported it."""
    reported = {fault.at for fault in faults}
    for name, at, _, unit, value in thresholds:
        if unit == "fraction" and value > LARGEST_FRACTION and at not in reported:
            faults.add(at, _why_out_of_bounds(value, unit), name)


def build_assumptions(layers: Layers, faults: Faults) -> dict[str, Assumption]:
    """`set` gives an assumption's likely value, and its range widens to hold that."""
    assumptions = {}
    for name, fields in layers.section("assumptions").items():
        low, likely, high = (fields.get(key, 0.0) for key in ("low", "likely", "high"))
        if fields.keys() >= {"low", "likely", "high"} and not low <= likely <= high:
            faults.add(fields.at, "an assumption needs low <= likely <= high", name)
        doc, unit, source = (fields.text(key) for key in ("doc", "unit", "source"))
        if reason := next(filter(None, (_why_out_of_bounds(value, unit) for value in (likely, low, high))), ""):
            faults.add(fields.at, reason, name)
        likely, at = layers.overrides.get(name, Override(likely, fields.at))
        if name in layers.overrides and (reason := _why_out_of_bounds(likely, unit, may_be_zero=low <= 0)):
            faults.add(at, reason, name)
        assumptions[name] = Assumption(name, at, doc, unit, min(low, likely), likely, max(high, likely), source)
    _check_replacements(layers, faults)
    return assumptions


def _check_replacements(layers: Layers, faults: Faults) -> None:
    """Holds a threshold or a derived constant to the bounds of the assumption that it replaces."""
    for name, fields in (layers.section("thresholds") | layers.section("derive")).items():
        if name in layers.assumed:
            value, at = layers.overrides.get(name, Override(fields.get("value", 0.0), fields.at))
            with suppress(ValueError):  # A formula has no value yet.
                if reason := _why_out_of_bounds(float(value), fields.text("unit")):
                    faults.add(at, reason, name)


def _why_out_of_bounds(value: float, unit: str, *, may_be_zero: bool = True) -> str:
    if unit == "fraction":
        edit = f": write {value / 100:g}" if LARGEST_FRACTION < value <= 100 else ""
        return "" if 0 <= value <= 1 else f"it is a fraction from 0 to 1, and cannot be {value:g}{edit}"
    if unit in _SIGNED or value > 0 or (value == 0 and may_be_zero):
        return ""
    return f"it must be {'0 or more' if may_be_zero else 'more than 0'}, and cannot be {value:g}"
